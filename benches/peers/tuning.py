"""Cross-validated searches, against single fits and scikit-learn."""

import json
from itertools import islice
from pathlib import Path

import fasta
import machine
from bench import Bench
from mercer_cli import HEADER_LABELS
from process import Word, run, run_script

THREADS = 2
FOLDS = 5
ROWS = 8000
NARROW_COSTS = "0.1,0.3,1,3,10"
COSTS = "0.01,0.1,1,10,100"
GAMMAS = "0.001,0.003,0.01,0.03,0.1"

# A record whose score is within the solvers' tolerance of zero may fall on either side.
RECORDS_IN_DOUBT = 4
AUROC_TOLERANCE = 1e-4


def compare(bench: Bench) -> None:
    _sequences(bench)
    _vectors(bench)


def _sequences(bench: Bench) -> None:
    report, mercer = bench.report, bench.mercer
    report.heading("Search: gkm on ZZZ3, five folds by five values of C")
    train = bench.unpack("fastsk_dna/ZZZ3.train.fa.gz")
    data: tuple[Word, ...] = (train, *HEADER_LABELS, "--kernel", "gkm")
    judging = ("--folds", FOLDS, "--metric", "auroc", "--json")
    one = mercer.time("train", *data, "-o", bench.work / "zzz3.model", threads=THREADS)
    report.note(f"one fit: {one}")
    for costs in (NARROW_COSTS, COSTS):
        grid = ("--grid", f"C={costs}")
        search = mercer.time("tune", *data, *judging, *grid, threads=THREADS)
        report.note(f"C = {costs}: {search}")
        for trial in json.loads(search.stdout)["trials"]:
            alone = run(mercer.binary, "cv", *data, *judging, "-C", trial["c"])
            difference = abs(trial["mean"] - json.loads(alone.stdout)["auroc"])
            what = f"AUROC at C = {trial['c']:g}, against that C alone"
            report.check(what, difference, AUROC_TOLERANCE)
        what = f"ZZZ3, 25 fits at C = {costs}, time over one fit's"
        if costs == NARROW_COSTS:
            report.at_most(what, search.seconds / one.seconds, 8)
            serial = mercer.time("tune", *data, *judging, *grid)
            report.note(f"the same on one thread: {serial}")
            gain = serial.seconds / search.seconds
            report.at_least("ZZZ3, tune, two threads against one", gain, 1.75)
        else:
            report.ratio(what, search.seconds / one.seconds)


def _vectors(bench: Bench) -> None:
    report, mercer = bench.report, bench.mercer
    report.heading("Search: rbf on a9a, five folds of a 5 x 5 grid")
    count = min(ROWS, bench.limit or ROWS)
    rows, folds = _write_rows(bench, count)
    grid = ("--kernel", "rbf", "--grid", f"C={COSTS}", "--grid", f"gamma={GAMMAS}")
    judging = ("--folds", folds, "--metric", "accuracy", "--json")
    ours = mercer.time("tune", rows, *grid, *judging, threads=THREADS)
    report.note(f"Mercer: {ours}")
    what = "a9a, grid search, against GridSearchCV"
    if machine.package_version("scikit-learn") is None:
        report.skip(what, "scikit-learn")
        return
    theirs = run_script("sklearn_grid.py", rows, folds, COSTS, GAMMAS)
    report.note(f"GridSearchCV: {theirs}")

    # Mercer lists the best first.
    trials = json.loads(ours.stdout)["trials"]
    means = {(t["c"], t["values"]["gamma"]): t["mean"] for t in trials}
    expected = {(c, gamma): mean for c, gamma, mean in json.loads(theirs.stdout)}
    worst = max(abs(means[point] - mean) for point, mean in expected.items())
    report.check(f"{len(expected)} mean accuracies", worst, RECORDS_IN_DOUBT / count)
    winner = next(iter(means))
    shortfall = max(expected.values()) - expected[winner]
    report.check(f"the winner {winner}, against the peer's best", shortfall, 1e-12)
    report.at_least(what, theirs.seconds / ours.seconds, 20)


def _write_rows(bench: Bench, count: int) -> tuple[Path, Path]:
    """The first rows of a9a, and a table that deals them to the folds in turn."""
    rows, folds = bench.work / "a9a.libsvm", bench.work / "a9a.folds.tsv"
    lines = islice(fasta.lines(bench.data / "a9a/a9a.gz"), count)
    rows.write_text("".join(f"{line}\n" for line in lines))
    folds.write_text("".join(f"{i + 1}\tfold{i % FOLDS}\n" for i in range(count)))
    return rows, folds
