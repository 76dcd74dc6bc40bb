"""The linear kernel against LIBLINEAR, each run to the same error in its objective."""

import re
import shutil
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import fasta
import timer
from bench import Bench
from process import run
from report import BenchError

ERRORS = (1e-3, 1e-5)
TOLERANCES = ("1", "0.5", "0.2", "0.1", "0.05", "0.02", "0.01", "0.003", "0.001")
TIGHT = "1e-6"

# Seconds, and the relative error of the dual objective.
Trial = tuple[float, float]


def compare(bench: Bench) -> None:
    for name in ("a9a", "w8a"):
        bench.report.heading(f"Vectors: {name}, linear, C = 1, one thread")
        if shutil.which("liblinear-train") is None:
            bench.report.skip(f"{name}, linear", "liblinear-train")
            continue
        ours, theirs = _ladder(_mercer(bench, name)), _ladder(_liblinear(bench, name))
        for error in ERRORS:
            (seconds, found), (peer, reached) = (
                _first(ours, error),
                _first(theirs, error),
            )
            bench.report.check(f"Mercer's objective in {seconds:.3f} s", found, error)
            bench.report.note(f"LIBLINEAR's in {peer:.3f} s: off by {reached:.1e}")
            what = f"{name}, linear, to an error of {error:.0e}, against LIBLINEAR"
            bench.report.at_least(what, peer / seconds, 1)


def _ladder(trial: Callable[[str], Trial]) -> list[Trial]:
    trials = []
    for tolerance in TOLERANCES:
        trials.append(trial(tolerance))
        if trials[-1][1] <= min(ERRORS):
            break
    return trials


def _first(trials: list[Trial], error: float) -> Trial:
    """The loosest tolerance that is enough, or else the tightest."""
    return next((trial for trial in trials if trial[1] <= error), trials[-1])


def _mercer(bench: Bench, name: str) -> Callable[[str], Trial]:
    folder = timer.prepare(bench, name)
    best = timer.time(bench, folder, "--c", 1, "--tolerance", TIGHT).objective

    def trial(tolerance: str) -> Trial:
        fit = timer.time(bench, folder, "--c", 1, "--tolerance", tolerance)
        return fit.fit, abs(fit.objective / best - 1)

    return trial


def _liblinear(bench: Bench, name: str) -> Callable[[str], Trial]:
    rows, best = _write_rows(bench, name)

    def train(tolerance: str) -> tuple[float, float]:
        words = ("-s", 3, "-B", 1, "-e", tolerance, rows, rows.with_suffix(".model"))
        done = run("liblinear-train", *words, runs=bench.mercer.runs)
        found = re.search(r"Objective value = (\S+)", done.stdout)
        if found is None:
            raise BenchError(f"LIBLINEAR printed no objective: {done.stdout[-500:]}")
        return done.seconds, float(found[1])

    # At this tolerance it reads, takes one pass and writes. None of that is counted.
    reading, _ = train("1e9")

    def trial(tolerance: str) -> Trial:
        seconds, objective = train(tolerance)
        return max(0.0, seconds - reading), abs(objective / best - 1)

    return trial


def _write_rows(bench: Bench, name: str) -> tuple[Path, float]:
    """The rows, and LIBLINEAR's optimum: its bias is the weight of a constant."""
    source = bench.data / name / f"{name}.gz"
    step = max(1, sum(1 for _ in fasta.lines(source)) // (bench.limit or 10**9))
    rows, extended = bench.work / f"{name}.rows", bench.work / f"{name}.extended"
    for path, end in ((rows, "\n"), (extended, " 301:1\n")):
        with path.open("w") as out:
            lines = islice(fasta.lines(source), 0, None, step)
            out.writelines(line.rstrip() + end for line in lines)
    model = extended.with_suffix(".mercer")
    settings = ("--kernel", "linear", "-C", 1, "--no-bias", "--tolerance", TIGHT)
    run(bench.mercer.binary, "train", extended, *settings, "-o", model)
    return rows, bench.mercer.objective(model)
