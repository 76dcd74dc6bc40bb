"""Classifying documents, against scikit-learn and kernlab."""

import gzip
import json
import random
from pathlib import Path

import corpus
import machine
import reuters
from bench import Bench
from process import Word, run, run_script

THREADS = 2
# The terms and the loss that the peers have here.
PLAIN = ("--recipe", "plain")
# Each job's kernel for Mercer, its other options, and its target.
JOBS: dict[str, tuple[str, tuple[str, ...], int]] = {
    "linear": ("linear", (), 4),
    "linear-stems": ("linear", ("--language", "english"), 4),
    "rbf": ("rbf:gamma=1", (), 50),
}

# The two programs split words and weigh terms a little differently.
BREAK_EVEN_TOLERANCE = 0.01

KERNLAB = """
suppressMessages(library(kernlab))
files <- commandArgs(trailingOnly = TRUE)
texts <- as.list(readLines(files[1]))
kernel <- stringdot(type = "sequence", length = 5, lambda = 0.5, normalized = TRUE)
cat(system.time(gram <- kernelMatrix(kernel, texts))[["elapsed"]])
write(sprintf("%.17g", gram), files[2])
"""


def compare(bench: Bench) -> None:
    train, test = reuters.files(bench)
    for job in JOBS:
        _classify(bench, job, train, test)
    _growth(bench, train)
    _subsequence(bench)


def _classify(bench: Bench, job: str, train: Path, test: Path) -> None:
    report, mercer = bench.report, bench.mercer
    kernel, options, target = JOBS[job]
    report.heading(f"Text: Reuters-21578, {job}, from the files to predictions")
    what = f"Reuters, {job}, against scikit-learn"
    for package in ["scikit-learn", *["PyStemmer"] * bool(options)]:
        if machine.package_version(package) is None:
            report.skip(what, package)
            return
    model, table = bench.work / "text.model", bench.work / "text.tsv"
    settings: list[Word] = ["--kernel", kernel, *PLAIN, *options, "-o", model]
    training = mercer.time("train", train, *settings, threads=THREADS)
    predicting = mercer.time("predict", model, test, "-o", table, threads=THREADS)
    report.note(f"Mercer, training: {training}")
    report.note(f"Mercer, predicting: {predicting}")
    mercer.objective(model)
    _check_scores(bench, job, model, train, test)

    ours = json.loads(run(mercer.binary, "eval", model, test, "--json").stdout)
    timing = run_script("sklearn_text.py", job, train, test, runs=mercer.runs)
    theirs = json.loads(timing.stdout)
    report.note(f"scikit-learn: {timing}; {theirs['seconds']:.3f} s without start-up")
    if bench.limit is None:
        a, b = ours["break_even"], theirs["break_even"]
        figures = f"break-even {a:.4f} against {b:.4f}"
        report.check(figures, abs(a - b), BREAK_EVEN_TOLERANCE)
    seconds = training.seconds + predicting.seconds
    report.at_least(what, theirs["seconds"] / seconds, target)


def _check_scores(bench: Bench, job: str, model: Path, train: Path, test: Path) -> None:
    """On Mercer's own vectors, scikit-learn's SVC must give Mercer's scores."""
    mercer, category = bench.mercer.binary, "grain"
    linear, vectors = bench.work / "terms.model", bench.work / "terms.svm"
    run(mercer, "train", train, *PLAIN, *JOBS[job][1], "-o", linear)
    run(mercer, "features", train, test, "--model", linear, "-o", vectors)
    rows = run(mercer, "predict", model, test, "--all-scores").stdout.splitlines()
    column = rows[0].split("\t").index(category)
    ours = [float(row.split("\t")[column]) for row in rows[1:]]
    theirs = run_script("sklearn_text.py", job, train, vectors, category)
    bench.report.check_scores(ours, json.loads(theirs.stdout))


def _growth(bench: Bench, train: Path) -> None:
    report = bench.report
    report.heading("Text: ten times the documents, linear")
    documents, rng = corpus.read(train), random.Random(1)
    words = [word for document in documents for word in document.text.split()]

    def vary(document: corpus.Document) -> corpus.Document:
        own = document.text.split()
        mixed = (rng.choice(words) if rng.random() < 0.2 else word for word in own)
        return document._replace(text=" ".join(mixed))

    many = [vary(document) for _ in range(10) for document in documents]
    sets = {
        "Reuters and its first tenth": (documents[: len(documents) // 10], documents),
        "ten varied copies and one": (many[: len(documents)], many),
    }
    for name, parts in sets.items():
        seconds = []
        for part in parts:
            path = corpus.write(bench.work / "growth.jsonl.gz", part)
            model = bench.work / "growth.model"
            timing = bench.mercer.time("train", path, "-o", model, threads=THREADS)
            bench.mercer.objective(model)
            report.note(f"{len(part):,} documents: {timing}")
            seconds.append(timing.seconds)
        report.at_most(f"text growth, {name}", seconds[1] / seconds[0], 18)


def _subsequence(bench: Bench) -> None:
    report, what = bench.report, "subsequence kernel, against kernlab"
    report.heading("Text: the subsequence kernel's matrix for 200 SMS messages")
    if machine.kernlab_version() is None:
        report.skip(what, "kernlab")
        return
    # kernlab reads bytes as they stand, so both get text that is already normalised.
    with gzip.open(bench.data / "sms_spam/sms.tsv.gz", "rt", encoding="utf-8") as rows:
        texts = [" ".join(row.lower().split()[1:]) for row in rows]
    texts = [text for text in texts if text.isascii() and len(text) >= 5][:200]
    lines, matrix = bench.work / "sms.txt", bench.work / "kernlab.txt"
    lines.write_text("\n".join(texts[: bench.limit]) + "\n")
    settings = ("--format", "lines", "--kernel", "subsequence:k=5,lambda=0.5")
    ours = bench.mercer.time("gram", lines, *settings, threads=THREADS)
    theirs = run("Rscript", "-e", KERNLAB.strip().replace("\n", ";"), lines, matrix)
    report.note(f"Mercer: {ours}")
    report.note(f"kernlab: {theirs}; {theirs.stdout} s without start-up")
    entries = zip(ours.stdout.split(), matrix.read_text().split(), strict=True)
    report.check("entries", max(abs(float(a) - float(b)) for a, b in entries), 1e-6)
    report.at_least(what, float(theirs.stdout) / ours.seconds, 20)
