"""Remote homology on SCOP40, by the recipe of Liao and Noble (2003)."""

import json
import os
import statistics
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import fasta
from bench import Bench
from mercer_cli import HEADER_LABELS
from process import run
from report import BenchError

# Mean ROC and ROC50 at C = 1, from scikit-learn's SVC on the exact Gram matrix.
REFERENCE = {
    "spectrum:k=3": (0.843, 0.200),
    "mismatch:k=5,m=1": (0.895, 0.350),
    "window:k=4,score=blosum62,beta=0.25": (0.919, 0.386),
}
# They have three decimals, and come from another solver's stopping point.
TOLERANCE = 1e-3
TRIAL_TASKS = 2


def tasks(bench: Bench) -> None:
    report, folder = bench.report, bench.data / "scop40"
    rows = [row.split() for row in fasta.lines(folder / "remote_homology_tasks.tsv")][
        1:
    ]
    rows = rows if bench.limit is None else rows[:TRIAL_TASKS]
    report.heading(f"Remote homology: {len(rows)} families of scop40")
    domains = list(fasta.read(folder / "all.fa.gz"))
    lines = fasta.lines(folder / "negative_side.tsv.gz")
    sides = {family: side for family, side in map(str.split, lines)}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        found = list(pool.map(partial(_task, bench, domains, sides), rows))
    for kernel, expected in REFERENCE.items():
        means = [statistics.mean(task[kernel][i] for task in found) for i in (0, 1)]
        report.note(f"{kernel}: mean ROC {means[0]:.4f}, ROC50 {means[1]:.4f}")
        if bench.limit is None:
            worst = max(abs(a - b) for a, b in zip(means, expected, strict=True))
            report.check(f"  against {expected[0]} and {expected[1]}", worst, TOLERANCE)


def _role(own: str, family: str, sides: dict[str, str]) -> tuple[str, int] | None:
    """A domain's side and label. A family is `class.fold.superfamily.family`."""
    ranks, targets = own.split("."), family.split(".")
    if ranks[:3] == targets[:3]:
        return "test" if own == family else "train", 1
    return None if ranks[:2] == targets[:2] else (sides[own], 0)


def _task(
    bench: Bench, domains: list[fasta.Record], sides: dict[str, str], row: list[str]
) -> dict[str, tuple[float, float]]:
    """Each kernel's ROC and ROC50 on one family."""
    family, *sizes = row
    roles = [_role(domain.label, family, sides) for domain in domains]
    kinds = (("train", 1), ("test", 1), ("train", 0), ("test", 0))
    if [str(roles.count(kind)) for kind in kinds] != sizes:
        raise BenchError(f"{family} does not have the sizes that the table gives")
    train, test = (
        fasta.write(
            bench.work / f"{family}.{side}.fa",
            (
                fasta.Record(f"d{i} {role[1]}", domains[i].sequence)
                for i, role in enumerate(roles)
                if role and role[0] == side
            ),
        )
        for side in ("train", "test")
    )
    model, binary = bench.work / f"{family}.model", bench.mercer.binary
    options = (*HEADER_LABELS, "--threads", 1)
    figures = {}
    for kernel in REFERENCE:
        run(binary, "train", train, *options, "--kernel", kernel, "-C", 1, "-o", model)
        found = json.loads(run(binary, "eval", model, test, *options, "--json").stdout)
        figures[kernel] = (found["auroc"], found["roc50"])
    for path in (train, test, model):
        path.unlink()
    return figures
