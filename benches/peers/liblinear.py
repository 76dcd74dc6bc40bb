"""The linear kernel against LIBLINEAR, each run to the same error in its objective."""

import json
import math
import random
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate, islice
from pathlib import Path

import fasta
from bench import Bench
from process import PATIENCE, Word, run
from report import BenchError

ERRORS = (1e-3, 1e-5)
TOLERANCES = ("1", "0.5", "0.2", "0.1", "0.05", "0.02", "0.01", "0.003", "0.001")
TIGHT = "1e-6"
GENERATED = 50_000
LINEAR = ("--kernel", "linear", "-C", 1)
HINGE = ("-s", 3, "-B", 1)


@dataclass(frozen=True)
class Trial:
    seconds: float
    objective: float
    # Whether it ran out of iterations, as it would at any tighter tolerance.
    gave_up: bool = False


Trainer = Callable[[str], Trial]


def compare(bench: Bench) -> None:
    for name in ("a9a", "w8a", "dense", "wide"):
        bench.report.heading(f"Vectors: {name}, linear, C = 1, one thread")
        if shutil.which("liblinear-train") is None:
            bench.report.skip(f"{name}, linear", "liblinear-train")
            continue
        rows = bench.work / f"{name}.rows"
        rows.write_text("".join(line.rstrip() + "\n" for line in _lines(bench, name)))
        _compare_times(bench, rows)
        _compare_memory(bench, rows)


def _compare_times(bench: Bench, rows: Path) -> None:
    def mercer(tolerance: str) -> Trial:
        done = run(bench.timer(), rows, "--c", 1, "--tolerance", tolerance)
        facts = json.loads(done.stdout)
        if not facts["converged"]:
            raise BenchError(f"{rows.stem} did not converge: {facts['note']}")
        return Trial(facts["fit"], facts["objective"])

    def liblinear(tolerance: str) -> Trial:
        model = rows.with_suffix(".model")
        done = run("liblinear-train", *HINGE, "-e", tolerance, rows, model)
        found = re.search(r"Objective value = (\S+)", done.stdout)
        if found is None:
            raise BenchError(f"LIBLINEAR printed no objective: {done.stdout[-500:]}")
        return Trial(done.seconds, float(found[1]), "reaching max" in done.stdout)

    ours = _loosest(mercer, mercer(TIGHT).objective)
    theirs = _loosest(liblinear, _peers_optimum(bench, rows))
    for error, (own, found), (other, reached) in zip(ERRORS, ours, theirs, strict=True):
        # At the last tolerance it reads, takes one pass and writes. That is not counted.
        jobs = ((mercer, own), (liblinear, other), (liblinear, "1e9"))
        seconds, whole, reading = _fastest(jobs, 2 * bench.mercer.runs)
        peer = whole - reading
        bench.report.check(f"Mercer's objective in {seconds:.3f} s", found, error)
        bench.report.note(
            f"LIBLINEAR's in {peer:.3f} s, after {reading:.3f} s: off by {reached:.1e}"
        )
        what = f"{rows.stem}, linear, to an error of {error:.0e}, against LIBLINEAR"
        bench.report.at_least(what, peer / seconds, 2)


def _loosest(train: Trainer, best: float) -> list[tuple[str, float]]:
    """For each error, the loosest tolerance that is enough, or else the last one tried.

    Each comes with the relative error of its dual objective.
    """
    tried = []
    for tolerance in TOLERANCES:
        trial = train(tolerance)
        tried.append((tolerance, abs(trial.objective / best - 1)))
        if tried[-1][1] <= min(ERRORS) or trial.gave_up:
            break
    return [next((t for t in tried if t[1] <= error), tried[-1]) for error in ERRORS]


def _fastest(jobs: tuple[tuple[Trainer, str], ...], turns: int) -> list[float]:
    """The least time of each job. They take turns, so that a slow spell meets all."""
    times: list[list[float]] = []
    while len(times) < 2 or (len(times) < turns and sum(map(sum, times)) < PATIENCE):
        times.append([train(tolerance).seconds for train, tolerance in jobs])
    return [min(own) for own in zip(*times, strict=True)]


def _peers_optimum(bench: Bench, rows: Path) -> float:
    """LIBLINEAR's bias is the weight of a constant feature, and so is penalised."""
    extended, model = rows.with_suffix(".extended"), rows.with_suffix(".mercer")
    extended.write_text(rows.read_text().replace("\n", " 1000000:1\n"))
    settings = (*LINEAR, "--no-bias", "--tolerance", TIGHT)
    run(bench.mercer.binary, "train", extended, *settings, "-o", model)
    return bench.mercer.objective(model)


def _compare_memory(bench: Bench, rows: Path) -> None:
    what, model = f"{rows.stem}, linear, memory", rows.with_suffix(".model")
    if sys.platform != "linux" or shutil.which("time") is None:
        bench.report.skip(what, "GNU time")
        return
    train = (bench.mercer.binary, "train", rows, *LINEAR, "--threads", 1, "-o", model)
    # LIBLINEAR's peak is the same at any tolerance.
    ours = _peak_mb(*train)
    theirs = _peak_mb("liblinear-train", *HINGE, "-e", "1e9", rows, model)
    bench.report.note(f"the whole commands: {ours:.0f} MB against {theirs:.0f} MB")
    bench.report.at_most(f"{what}, over LIBLINEAR's", ours / theirs, 1.5)


def _peak_mb(*words: Word) -> float:
    """GNU time is smaller than the launcher, whose own peak would hide LIBLINEAR's."""
    return int(run("time", "-f", "%M", *words).stderr.split()[-1]) * 1024 / 1e6


def _lines(bench: Bench, name: str) -> Iterator[str]:
    if name in ("dense", "wide"):
        endless = _dense() if name == "dense" else _wide()
        return islice(endless, bench.limit or GENERATED)
    source = bench.data / name / f"{name}.gz"
    step = max(1, sum(1 for _ in fasta.lines(source)) // (bench.limit or 10**9))
    return islice(fasta.lines(source), 0, None, step)


def _dense() -> Iterator[str]:
    """Twenty overlapping normal clouds in 100 dimensions, of about unit length."""
    dice = random.Random(0)
    centres = [[dice.gauss(0, 0.03) for _ in range(100)] for _ in range(20)]
    while True:
        cloud = dice.randrange(20)
        values = (dice.gauss(mean, 0.1) for mean in centres[cloud])
        yield _row(cloud % 2 == 1, dict(enumerate(values, 1)))


def _wide() -> Iterator[str]:
    """Documents of 80 draws from 100,000 words, by Zipf's law, weighted by rarity."""
    dice, words = random.Random(0), range(1, 100_001)
    totals = list(accumulate(1 / (word + 10) for word in words))
    leanings = {word: dice.gauss(0, 1) for word in words}
    while True:
        own = sorted(set(dice.choices(words, cum_weights=totals, k=80)))
        rarity = {word: math.log(word + 10) for word in own}
        score = sum(leanings[word] / rarity[word] for word in own) + dice.gauss(0, 0.5)
        length = math.hypot(*rarity.values())
        yield _row(score > 0, {word: rarity[word] / length for word in own})


def _row(is_positive: bool, values: dict[int, float]) -> str:
    pairs = " ".join(f"{feature}:{value:.4f}" for feature, value in values.items())
    return f"{1 if is_positive else -1} {pairs}"
