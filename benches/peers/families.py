"""Sorting proteins into families with no options, against blastp and phmmer."""

import json
import random
import shutil
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import fasta
from bench import Bench
from mercer_cli import HEADER_LABELS
from process import Timing, Word, run

# Each peer as it comes, and with the looser filters at which it is most often right.
PEERS = {
    "blastp": ((), ("-evalue", "100")),
    "phmmer": ((), ("--F1", "0.2", "--F2", "0.1", "--F3", "0.05")),
}
PROTEINS, FAMILIES, LENGTH = 50_000, 100, 350
RESIDUES = "ACDEFGHIKLMNPQRSTVWY"
REPLACED, DELETED, INSERTED = 0.4, 0.02, 0.02


def compare(bench: Bench) -> None:
    report = bench.report
    report.heading("Proteins: the 20 largest superfamilies of scop40")
    train = bench.unpack("scop40/superfamily20.train.fa.gz")
    test = bench.unpack("scop40/superfamily20.test.fa.gz")
    seconds, figures = _mercer(bench, train, test)
    report.at_least("superfamily20, accuracy", 100 * figures["accuracy"], 92, "%")
    for peer, (usual, loose) in PEERS.items():
        what = f"superfamily20, time over that of {peer}"
        if shutil.which(peer) is None:
            report.skip(what, peer)
            continue
        theirs = _best_hits(bench, peer, usual, train, test)[0].seconds
        report.ratio(f"{what} as it comes", seconds / theirs)
        theirs = _best_hits(bench, peer, loose, train, test)[0].seconds
        report.at_most(f"{what}, loosened", seconds / theirs, 0.25)

    report.heading("Peptides: amp_scanner2")
    train = bench.unpack("peptides/amp_scanner2/train.fa.gz")
    figures = _mercer(bench, train, bench.unpack("peptides/amp_scanner2/test.fa.gz"))[1]
    report.at_least("amp_scanner2, accuracy", 100 * figures["accuracy"], 92, "%")
    report.at_least("amp_scanner2, AUROC", 100 * figures["auroc"], 97.5, "%")


def neighbours(bench: Bench) -> None:
    report = bench.report
    report.heading("Proteins: the superfamilies of scop40 with ten or more members")
    domains = [
        fasta.Record(record.header.rsplit(".", 1)[0], record.sequence)
        for record in fasta.read(bench.data / "scop40/all.fa.gz")
    ]
    sizes = Counter(domain.label for domain in domains)
    domains = [domain for domain in domains if sizes[domain.label] >= 10]
    domains = domains[: bench.limit]
    random.Random(1).shuffle(domains)
    cut = len(domains) * 3 // 4
    train = fasta.write(bench.work / "ten.train.fa", domains[:cut])
    test = fasta.write(bench.work / "ten.test.fa", domains[cut:])
    exact = _mercer(bench, train, test)[1]["accuracy"]
    settings = ("--kernel", "neighbours+composition:weight=0.3", "-C", 10)
    cheap = _mercer(bench, train, test, *settings)[1]["accuracy"]
    report.at_most("neighbours, behind alignment", 100 * (exact - cheap), 2, " points")
    what = "neighbours, ahead of blastp"
    if shutil.which("blastp") is None:
        report.skip(what, "blastp")
        return
    theirs = _best_hits(bench, "blastp", (), train, test)[1]
    report.at_least(what, 100 * (cheap - theirs), 0, " points")


def growth(bench: Bench) -> None:
    report = bench.report
    report.heading(f"Simulated proteins in {FAMILIES} families")
    count = PROTEINS if bench.limit is None else 10 * bench.limit
    test = fasta.write(bench.work / "families.test.fa", islice(simulate(2), 500))
    model, times = bench.work / "families.model", []
    for size in (count // 10, count):
        train = fasta.write(bench.work / "families.fa", islice(simulate(1), size))
        times.append(bench.mercer.time("train", train, *HEADER_LABELS, "-o", model))
        accuracy = bench.mercer.metric("accuracy", model, test)
        report.note(f"{size:,} proteins: {times[-1]}")
        report.check("  accuracy against 1", 1 - accuracy, 0.01)
    tenth, whole = times
    report.at_most("ten times the proteins, time", whole.seconds / tenth.seconds, 15)
    report.at_most("ten times the proteins, peak memory", whole.peak_mb, 4000, " MB")


def simulate(seed: int) -> Iterator[fasta.Record]:
    """Descendants of the same ancestors. Two of a family are about 38% identical."""
    dice = random.Random(0)
    ancestors = [dice.choices(RESIDUES, k=LENGTH) for _ in range(FAMILIES)]
    dice, number = random.Random(seed), 0
    while True:
        family, residues = number % FAMILIES, []
        for residue in ancestors[family]:
            if dice.random() < INSERTED:
                residues.append(dice.choice(RESIDUES))
            if dice.random() >= DELETED:
                is_replaced = dice.random() < REPLACED
                residues.append(dice.choice(RESIDUES) if is_replaced else residue)
        yield fasta.Record(f"p{number} f{family}", "".join(residues))
        number += 1


def _mercer(
    bench: Bench, train: Path, test: Path, *settings: Word
) -> tuple[float, dict[str, float]]:
    """The seconds to train and to classify, and the figures on the test set."""
    model, mercer = bench.work / "families.model", bench.mercer
    training = mercer.time("train", train, *HEADER_LABELS, *settings, "-o", model)
    testing = mercer.time("eval", model, test, *HEADER_LABELS, "--json")
    figures = json.loads(testing.stdout)
    name = " ".join(map(str, ("Mercer", *settings)))
    bench.report.note(f"{name}, training: {training}")
    bench.report.note(
        f"{name}, classifying: {testing}; {figures['accuracy']:.4f} right"
    )
    return training.seconds + testing.seconds, figures


def _best_hits(
    bench: Bench, peer: str, options: tuple[str, ...], train: Path, test: Path
) -> tuple[Timing, float]:
    """A search's time, and the share of queries whose best hit has their label."""
    table = bench.work / "hits.tsv"
    if peer == "blastp":
        run("makeblastdb", "-in", train, "-dbtype", "prot")
        files: tuple[Word, ...] = (
            "-query",
            test,
            "-db",
            train,
            "-outfmt",
            6,
            "-out",
            table,
        )
        timing, columns = run(peer, *options, *files), (0, 1)
    else:
        files = ("-o", "/dev/null", "--noali", "--tblout", table, test, train)
        timing, columns = run(peer, "--cpu", 0, *options, *files), (2, 0)
    best: dict[str, str] = {}
    for row in map(str.split, fasta.lines(table)):
        if not row[0].startswith("#"):
            best.setdefault(row[columns[0]], row[columns[1]])
    known, asked = (
        {record.header.split()[0]: record.label for record in fasta.read(path)}
        for path in (train, test)
    )
    right = sum(known[hit] == asked[query] for query, hit in best.items()) / len(asked)
    bench.report.note(f"{' '.join((peer, *options))}: {timing}; {right:.4f} right")
    return timing, right
