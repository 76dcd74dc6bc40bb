"""Whole lineages for V4 reads of 16S genes, against SINTAX; and a large simulated reference."""

import json
import random
import re
import shutil
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import fasta
from bench import Bench
from process import Timing, run

PRIMERS = "GTGYCAGCMGCCGCGGTAA,GGACTACNVGGGTWTCTAAT"
MARKS = "dpcofg"
# The cut-offs that each program's manual gives.
OUR_CUT, THEIR_CUT = 0.7, 0.8
COPIES = 20
# For each rank under the domain: the taxa in their parent, and the bases changed from it.
TREE = ((10, 120), (2, 90), (4, 70), (5, 50), (10, 40))
GENES_IN_A_GENUS, CHANGES_IN_A_GENE, GENE_LENGTH = 25, 15, 1500


class Call(NamedTuple):
    """A read's likeliest genus."""

    confidence: float
    is_right: bool
    is_known: bool


def compare(bench: Bench) -> None:
    report, mercer = bench.report, bench.mercer
    report.heading("Lineages: V4 reads of rrna16s")
    genes, cut, reads = (
        _unpack(bench, part) for part in ("train", "train.v4", "test.v4")
    )
    model = bench.work / "v4.model"
    report.note(
        f"Mercer, training: {mercer.time('train', cut, '--lineage', '-o', model)}"
    )
    calls = _ours(bench, model, cut, reads)
    right, wrong, named = _shares(calls, OUR_CUT)
    report.at_least("lineages, known genera right", right, 78, "%")
    report.at_most("lineages, known genera wrong", wrong, 3, "%")
    report.at_most("lineages, novel genera named", named, 18, "%")
    report.at_most(
        "lineages, largest error of a confidence", _miscalibration(calls), 0.05, ""
    )
    for what, options in (
        ("cut by --primers", ("--primers", PRIMERS)),
        ("left whole", ()),
    ):
        other = bench.work / "genes.model"
        timing = mercer.time("train", genes, "--lineage", *options, "-o", other)
        done = run(mercer.binary, "eval", other, reads, "--json")
        report.note(
            f"genes {what}: {timing}; {json.loads(done.stdout)['ranks']['genus']}"
        )
    if shutil.which("vsearch") is None:
        report.skip("lineages, beside SINTAX", "vsearch")
    else:
        _beside_sintax(bench, model, cut, reads)
    _scale(bench)


def _beside_sintax(bench: Bench, model: Path, reference: Path, reads: Path) -> None:
    report, draws = bench.report, random.Random(1)
    clean = list(fasta.read(reads))
    shares = _shares(_sintax(bench, reference, reads)[1], THEIR_CUT)
    report.note(
        "SINTAX: {:.1f}% right, {:.1f}% wrong, {:.1f}% of novel named".format(*shares)
    )

    noisy = bench.work / "noisy.fa"
    fasta.write(
        noisy,
        (r._replace(sequence=_with_errors(r.sequence, draws)) for r in clean * COPIES),
    )
    their_time, theirs = _sintax(bench, reference, noisy)
    ours = _ours(bench, model, reference, noisy)
    for cut in (THEIR_CUT, 0.5):
        right, wrong, _ = _shares(theirs, cut)
        what = (
            f"lineages, right with 1% of bases changed, at SINTAX's {wrong:.1f}% wrong"
        )
        report.at_least(what, _right_at(ours, wrong), round(right, 1), "%")
    our_time = bench.mercer.time(
        "predict", model, noisy, "-o", bench.work / "calls.tsv"
    )
    report.note(f"{len(ours):,} reads: Mercer {our_time}; SINTAX {their_time}")
    report.at_least(
        "lineages, rate over SINTAX's", their_time.seconds / our_time.seconds, 10
    )


def _scale(bench: Bench) -> None:
    report, timings = bench.report, []
    draws = random.Random(1)
    genes = _simulate(draws, "".join(draws.choices("ACGT", k=GENE_LENGTH)), "D0", 0)
    whole = fasta.write(
        bench.work / "simulated.fa", islice(genes, bench.limit and 10 * bench.limit)
    )
    count = sum(1 for _ in fasta.read(whole))
    # The first tenth has a tenth of the genera too, which makes it the quickest tenth.
    tenth = fasta.write(bench.work / "tenth.fa", islice(fasta.read(whole), count // 10))
    for path in (tenth, whole):
        timings.append(
            bench.mercer.time("train", path, "--lineage", "-o", bench.work / "s.model")
        )
        report.note(f"training on {path.name}: {timings[-1]}")
    what = f"lineages, {count:,} simulated genes"
    report.at_most(
        f"{what}, time over a tenth's", timings[1].seconds / timings[0].seconds, 20
    )
    report.at_most(f"{what}, peak memory", timings[1].peak_mb, 4000, " MB")


def _simulate(
    draws: random.Random, gene: str, lineage: str, rank: int
) -> Iterator[fasta.Record]:
    if rank == len(TREE):
        for _ in range(GENES_IN_A_GENUS):
            own = _change(
                gene, draws.sample(range(len(gene)), CHANGES_IN_A_GENE), draws
            )
            yield fasta.Record(f"s{draws.getrandbits(60)} {lineage}", own)
        return
    taxa, changes = TREE[rank]
    for taxon in range(taxa):
        own = _change(gene, draws.sample(range(len(gene)), changes), draws)
        yield from _simulate(
            draws, own, f"{lineage};{MARKS[rank + 1].upper()}{taxon}", rank + 1
        )


def _with_errors(read: str, draws: random.Random) -> str:
    return _change(
        read, [at for at in range(len(read)) if draws.random() < 0.01], draws
    )


def _change(sequence: str, places: Iterable[int], draws: random.Random) -> str:
    letters = list(sequence)
    for at in places:
        letters[at] = draws.choice("ACGT".replace(letters[at], ""))
    return "".join(letters)


def _unpack(bench: Bench, part: str) -> Path:
    # vsearch masks lower-case letters, which would cost SINTAX a third of its accuracy.
    records = bench.records(f"rrna16s/{part}.fa.gz")
    upper = (r._replace(sequence=r.sequence.upper()) for r in records)
    return fasta.write(bench.work / f"lineages.{part}.fa", upper)


def _ours(bench: Bench, model: Path, reference: Path, reads: Path) -> list[Call]:
    known = {record.label for record in fasta.read(reference)}
    done = run(bench.mercer.binary, "predict", model, reads, "--confidence", 0)
    rows = (row.split("\t") for row in done.stdout.splitlines()[1:])
    return [
        Call(
            float(confidence),
            label == read.label.replace("; ", ";"),
            read.label in known,
        )
        for read, (_, label, confidence) in zip(fasta.read(reads), rows, strict=True)
    ]


def _sintax(bench: Bench, reference: Path, reads: Path) -> tuple[Timing, list[Call]]:
    # Taxa go by number, as their names hold characters that SINTAX's headers reserve.
    numbers: dict[tuple[str, ...], int] = {}

    def spell(label: str) -> str:
        names = tuple(label.split("; "))
        taxa = (
            numbers.setdefault(names[: rank + 1], len(numbers))
            for rank in range(len(names))
        )
        return ",".join(
            f"{mark}:{taxon}" for mark, taxon in zip(MARKS, taxa, strict=True)
        )

    records = enumerate(fasta.read(reference))
    spelt = (
        fasta.Record(f"s{i};tax={spell(r.label)};", r.sequence) for i, r in records
    )
    database, table = (
        fasta.write(bench.work / "sintax.db.fa", spelt),
        bench.work / "sintax.tsv",
    )
    files = ("--sintax", reads, "--db", database, "--tabbedout", table)
    timing = run("vsearch", *files, "--threads", 1, "--quiet", runs=bench.mercer.runs)
    calls = []
    for read, row in zip(fasta.read(reads), fasta.lines(table), strict=True):
        truth = numbers.get(tuple(read.label.split("; ")))
        genus = re.search(r"g:(\d+)\(([\d.]+)\)", row)
        confidence, is_right = (
            (float(genus[2]), int(genus[1]) == truth) if genus else (0.0, False)
        )
        calls.append(Call(confidence, is_right, truth is not None))
    return timing, calls


def _shares(calls: list[Call], cut: float) -> tuple[float, float, float]:
    """The percent of known genera that are right and wrong, and of novel ones that are named."""
    known = sum(call.is_known for call in calls)
    given = [call for call in calls if call.confidence >= cut]
    right, named = (
        sum(call.is_right for call in given),
        sum(not call.is_known for call in given),
    )
    novel, wrong = len(calls) - known, len(given) - right - named
    return (
        100 * right / max(known, 1),
        100 * wrong / max(known, 1),
        100 * named / max(novel, 1),
    )


def _right_at(calls: list[Call], most_wrong: float) -> float:
    shares = (_shares(calls, cut / 200) for cut in range(201))
    return max(
        (right for right, wrong, _ in shares if wrong <= most_wrong), default=0.0
    )


def _miscalibration(calls: list[Call]) -> float:
    """The largest gap between the mean confidence and the share right, over fifths of the calls."""
    ordered, size = sorted(calls, key=lambda call: call.confidence), -(-len(calls) // 5)
    fifths = (ordered[start : start + size] for start in range(0, len(calls), size))
    return max(
        abs(sum(c.confidence - c.is_right for c in own)) / len(own) for own in fifths
    )
