"""What `mercer reduce` costs in accuracy, and gains in speed."""

import json

from bench import Bench
from process import run


def compare(bench: Bench) -> None:
    report, mercer = bench.report, bench.mercer
    report.heading("A tenth of the support vectors of a9a")
    train, test = (bench.data / "a9a" / name for name in ("a9a.gz", "a9a.t.gz"))
    full, small = bench.work / "full.model", bench.work / "small.model"
    sample = () if bench.limit is None else ("--sample", bench.limit)
    run(mercer.binary, "train", train, *sample, "-o", full)
    reducing = run(mercer.binary, "reduce", full, test, "-o", small, "--json")
    report.note(f"reducing on all cores: {reducing}; {reducing.stdout.strip()}")

    points = []
    for model in (full, small):
        judged = mercer.time("eval", model, test, "--json")
        points.append(100 * float(json.loads(judged.stdout)["accuracy"]))
        report.note(f"{model.name}: {points[-1]:.2f}% right, in {judged}")
    report.at_most("a9a, accuracy lost", points[0] - points[1], 0.3, " points")
