"""Remote homology on SCOP40, by the recipe of Liao and Noble (2003)."""

import json
import os
import statistics
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import fasta
import machine
from bench import Bench
from mercer_cli import HEADER_LABELS
from process import run, run_script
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
TRIAL_STEP = 8

# A domain's side and label in a task, if it is in it.
Role = tuple[str, int] | None


def tasks(bench: Bench) -> None:
    report, (domains, all_roles) = bench.report, _read(bench)
    report.heading(f"Remote homology: {len(all_roles)} families of scop40")
    settings = [("--kernel", kernel, "-C", "1") for kernel in REFERENCE]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        found = list(pool.map(partial(_task, bench, domains, settings), all_roles))
    for place, (kernel, expected) in enumerate(REFERENCE.items()):
        means = [statistics.mean(task[place][i] for task in found) for i in (0, 1)]
        report.note(f"{kernel}: mean ROC {means[0]:.4f}, ROC50 {means[1]:.4f}")
        if bench.limit is None:
            worst = max(abs(a - b) for a, b in zip(means, expected, strict=True))
            report.check(f"  against {expected[0]} and {expected[1]}", worst, TOLERANCE)


def by_default(bench: Bench) -> None:
    """Aligning the domains anew for each task would take hours, so the tasks share one
    matrix. Mercer with no options must give the same figures on the first."""
    report, (domains, all_roles) = bench.report, _read(bench)
    report.heading(f"Remote homology with no options: {len(all_roles)} families")
    if machine.package_version("scikit-learn") is None:
        report.skip("remote homology with no options", "scikit-learn")
        return
    step = 1 if bench.limit is None else TRIAL_STEP
    domains, all_roles = domains[::step], [roles[::step] for roles in all_roles]
    gram, listed = bench.work / "scop40.npy", bench.work / "tasks.json"
    listed.write_text(json.dumps(all_roles))
    whole = fasta.write(bench.work / "scop40.fa", domains)
    run(bench.mercer.binary, "gram", whole, "--kernel", "alignment", "-o", gram)
    found = json.loads(run_script("sklearn_homology.py", gram, listed).stdout)
    gram.unlink()
    (ours,) = _task(bench, domains, [()], all_roles[0])
    worst = max(abs(a - b) for a, b in zip(ours, found[0], strict=True))
    report.check("the first task, with no options", worst, TOLERANCE)
    for i, (name, target) in enumerate((("ROC", 96), ("ROC50", 72))):
        mean = statistics.mean(task[i] for task in found)
        report.at_least(f"remote homology, mean {name}", 100 * mean, target, "%")


def _read(bench: Bench) -> tuple[list[fasta.Record], list[list[Role]]]:
    """The domains, and their roles in each task."""
    folder = bench.data / "scop40"
    domains = list(fasta.read(folder / "all.fa.gz"))
    lines = fasta.lines(folder / "negative_side.tsv.gz")
    sides = {family: side for family, side in map(str.split, lines)}
    _, *rows = map(str.split, fasta.lines(folder / "remote_homology_tasks.tsv"))
    kinds, all_roles = (("train", 1), ("test", 1), ("train", 0), ("test", 0)), []
    for family, *sizes in rows if bench.limit is None else rows[:TRIAL_TASKS]:
        all_roles.append([_role(domain.label, family, sides) for domain in domains])
        if [str(all_roles[-1].count(kind)) for kind in kinds] != sizes:
            raise BenchError(f"{family} does not have the sizes that the table gives")
    return domains, all_roles


def _role(own: str, family: str, sides: dict[str, str]) -> Role:
    """A family is `class.fold.superfamily.family`."""
    ranks, targets = own.split("."), family.split(".")
    if ranks[:3] == targets[:3]:
        return "test" if own == family else "train", 1
    return None if ranks[:2] == targets[:2] else (sides[own], 0)


def _task(
    bench: Bench,
    domains: list[fasta.Record],
    settings: Sequence[Sequence[str]],
    roles: list[Role],
) -> list[tuple[float, float]]:
    """The ROC and ROC50 on one family, under each of the settings."""
    with tempfile.TemporaryDirectory(dir=bench.work) as folder:
        train, test = (
            fasta.write(
                Path(folder, f"{side}.fa"),
                (
                    fasta.Record(f"d{i} {role[1]}", domains[i].sequence)
                    for i, role in enumerate(roles)
                    if role and role[0] == side
                ),
            )
            for side in ("train", "test")
        )
        model, binary = Path(folder, "task.model"), bench.mercer.binary
        options, figures = (*HEADER_LABELS, "--threads", 1), []
        for own in settings:
            run(binary, "train", train, *options, *own, "-o", model)
            done = run(binary, "eval", model, test, *options, "--json")
            found = json.loads(done.stdout)
            figures.append((found["auroc"], found["roc50"]))
    return figures
