"""Classifying 16S genes by genus, against SINTAX."""

import shutil
from itertools import islice
from pathlib import Path

import fasta
from bench import Bench
from mercer_cli import HEADER_LABELS
from process import Timing, run

# Summed over the 1,078 genera, from scikit-learn's SVC on the exact Gram matrix.
REFERENCE_OBJECTIVE = -10717.321

TRIAL_GENERA = (" Lactobacillus", " Pseudomonas", " Streptomyces", " Vibrio")


def compare(bench: Bench) -> None:
    report, mercer = bench.report, bench.mercer
    report.heading("Taxonomy: rrna16s, training and classifying")
    train, test = _unpack(bench, "train"), _unpack(bench, "test")
    model = bench.work / "genus.model"
    settings = ("--kernel", "spectrum:k=8,strands=1", "-C", 10)
    training = mercer.time("train", train, *HEADER_LABELS, *settings, "-o", model)
    predicting = mercer.time("predict", model, test, "-o", bench.work / "genus.tsv")
    report.note(f"Mercer, training: {training}")
    report.note(f"Mercer, classifying: {predicting}")
    objective = mercer.objective(model)
    if bench.limit is None:
        report.check_objective(objective, REFERENCE_OBJECTIVE)
    accuracy = mercer.metric(
        "known_accuracy" if bench.limit is None else "accuracy", model, test
    )
    report.note(f"Mercer's accuracy on known genera: {accuracy:.4f}")
    peak_mb = max(training.peak_mb, predicting.peak_mb)
    report.at_most("taxonomy, peak memory", peak_mb, 1000, " MB")
    what = "taxonomy, time over SINTAX's"
    if shutil.which("vsearch") is None:
        report.skip(what, "vsearch")
        return
    theirs, accuracy = _sintax(bench, train, test)
    report.note(f"SINTAX: {theirs}")
    report.note(f"SINTAX's accuracy on known genera: {accuracy:.4f}")
    report.at_most(what, (training.seconds + predicting.seconds) / theirs.seconds, 1.5)


def _unpack(bench: Bench, part: str) -> Path:
    records = fasta.read(bench.data / f"rrna16s/{part}.fa.gz")
    if bench.limit is not None:
        # Evenly spaced records would each be of another genus.
        few = (r for r in records if r.label.endswith(TRIAL_GENERA))
        records = islice(few, bench.limit)
    # vsearch masks lower-case letters, which would cost SINTAX a third of its accuracy.
    upper = (fasta.Record(r.header, r.sequence.upper()) for r in records)
    return fasta.write(bench.work / f"rrna16s.{part}.fa", upper)


def _sintax(bench: Bench, train: Path, test: Path) -> tuple[Timing, float]:
    """Its time, and its accuracy with no cut-off on the genera that it was given."""
    # Genera go by number, as their names hold characters that SINTAX's headers reserve.
    labels = dict.fromkeys(record.label for record in fasta.read(train))
    genera = {label: f"g:{number}" for number, label in enumerate(labels)}
    database = fasta.write(
        bench.work / "sintax.db.fa",
        (
            fasta.Record(f"s{i};tax={genera[record.label]};", record.sequence)
            for i, record in enumerate(fasta.read(train))
        ),
    )
    table = bench.work / "sintax.tsv"
    files = ("--sintax", test, "--db", database, "--tabbedout", table)
    timing = run("vsearch", *files, "--threads", 1, "--quiet", runs=bench.mercer.runs)
    hits = [
        f"\t{genera[record.label]}(" in row
        for record, row in zip(fasta.read(test), fasta.lines(table), strict=True)
        if record.label in genera
    ]
    return timing, sum(hits) / len(hits)
