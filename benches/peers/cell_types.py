"""Ten files of peaks in one run, against a run for each."""

import random
from collections.abc import Sequence
from pathlib import Path
from statistics import correlation

import fasta
from bench import Bench
from process import Word, run

FOLDER = "genome_dm3"
LABELS = 10


def compare(bench: Bench) -> None:
    rng = random.Random(0)
    sets = [
        list(fasta.lines(bench.data / FOLDER / f"{name}.bed.gz"))
        for name in ("SuHw", "BEAF", "CTCF")
    ]
    real = [peak for own in sets for peak in own]
    tiles = [f"chr2R\t{start}\t{start + 300}" for start in range(0, 21_000_000, 1300)]
    shared = [
        {*rng.sample(sets[at % 3], 300), *rng.sample(real, 300)} for at in range(LABELS)
    ]
    time(bench, "550 real peaks, mostly shared", [sorted(own) for own in shared])
    time(bench, "160 real peaks, its own", [real[at::LABELS] for at in range(LABELS)])
    size = bench.limit or 5000
    time(
        bench,
        f"{size} places at random",
        [rng.sample(tiles, size) for _ in range(LABELS)],
    )


def time(bench: Bench, what: str, peaks: Sequence[Sequence[str]]) -> None:
    report, mercer = bench.report, bench.mercer
    report.heading(f"Ten labels, each with {what}")
    cut: list[Word] = ["--genome", bench.data / FOLDER / "chr2R.fa.gz", "--width", 300]
    # By default each run would learn a kernel of its own.
    options = [*cut, "--kernel", "gkm"]
    files = [bench.work / f"type{at}.bed" for at in range(LABELS)]
    for file, own in zip(files, peaks, strict=True):
        file.write_text("".join(f"{peak.strip()}\n" for peak in own))
    joint, alone = bench.work / "types.model", bench.work / "type.model"
    together = mercer.time("train", *files, *options, "-o", joint)
    apart = sum(
        mercer.time("train", file, *options, "-o", alone).seconds for file in files
    )
    report.note(f"one run: {together}; ten runs: {apart:.2f} s")

    def scores(model: Path, column: str) -> list[float]:
        table = run(mercer.binary, "predict", model, *files[-2:], *cut).stdout
        header, *rows = (row.split("\t") for row in table.splitlines())
        return [float(row[header.index(column)]) for row in rows]

    # The two runs draw other negatives, so their scores are alike and not equal.
    likeness = correlation(scores(joint, files[-1].stem), scores(alone, "score"))
    report.check("a label's scores against its own model's, 1 - r", 1 - likeness, 0.2)
    report.at_most(
        f"ten labels of {what}, against ten runs", together.seconds / apart, 0.5
    )
