"""Jobs that are hard for one route or engine, each beside an easy job of its size."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import fasta
import sweep_inputs
from bench import Bench
from mercer_cli import HEADER_LABELS, PLAIN_GKM
from process import Timing, TooSlowError, Word, run
from report import BenchError

GENOME = "genome_dm3/chr2R.fa.gz"
# A fit is stopped after so many seconds.
LIMIT = 60


def compare(bench: Bench) -> None:
    for part in (_kernels, _costs, _long_records, _explaining, _tables, _caching):
        try:
            part(bench)
        except BenchError as error:
            bench.report.fail("cliffs", str(error))


def _kernels(bench: Bench) -> None:
    bench.report.heading("Cliffs: training with gkm")
    zzz3 = bench.unpack("fastsk_dna/ZZZ3.train.fa.gz")
    plain = _train(bench, zzz3, *PLAIN_GKM)
    for kernel, most in (("gkm:rbf=1", 40), ("gkm:l=14,k=6,d=4", 80)):
        own = _train(bench, zzz3, "--kernel", kernel, "-C", 1)
        _beside(bench, f"{kernel} on ZZZ3, over gkm", own, plain, most)
    few = _first(bench, "foxa1_large/train.fa.gz", 2000)
    own, plain = (
        _train(bench, few, "--kernel", kernel, "-C", 1)
        for kernel in ("gkm:l=12,k=8", "gkm")
    )
    _beside(bench, "gkm:l=12,k=8 on 2,000 sequences, over gkm", own, plain, 6)


def _costs(bench: Bench) -> None:
    bench.report.heading("Cliffs: a large C")
    rows = _generated(bench, "clouds.csv", sweep_inputs.table(5000, 300))
    own, plain = (_train(bench, rows, "--kernel", "linear", "-C", c) for c in (100, 1))
    _beside(bench, "linear on 5,000 x 300, C = 100 over 1", own, plain, 2)
    sites = _first(bench, "foxa1_large/train.fa.gz", 20_000)
    own, plain = (
        _train(bench, sites, "--kernel", "spectrum", "-C", c) for c in (1000, 10)
    )
    _beside(bench, "spectrum on 20,000 sequences, C = 1,000 over 10", own, plain, 6)


def _long_records(bench: Bench) -> None:
    bench.report.heading("Cliffs: long records")
    model, time = _model(bench), bench.mercer.time
    _train(bench, bench.unpack("fastsk_dna/CTCF.train.fa.gz"), *PLAIN_GKM)
    own, plain = (
        time("predict", model, _pieces(bench, length, 3_000_000 // length))
        for length in (10_000, 200)
    )
    _beside(bench, "predict on 3 Mb, pieces of 10 kb over 200", own, plain, 3)
    own, plain = (
        time("explain", model, _pieces(bench, length, 1), "--mode", "ism")
        for length in (4000, 1000)
    )
    _beside(bench, "mutagenesis of 4 kb over 1 kb", own, plain, 4)
    long = _generated(bench, "long.fa", sweep_inputs.dna(200, 10_000))
    fit = _train(bench, long, *PLAIN_GKM)
    own = time("report", model, long, *HEADER_LABELS, "-o", bench.work / "cliff.html")
    _beside(bench, "report on 200 records of 10 kb, over the fit", own, fit, 1)


def _explaining(bench: Bench) -> None:
    bench.report.heading("Cliffs: explain")
    out = bench.work / "cliff.txt"

    def explain(file: Path, kernel: str) -> Timing:
        _train(bench, file, "--kernel", kernel, "-C", 1)
        return bench.mercer.time("explain", _model(bench), file, "-o", out)

    ten = explain(_generated(bench, "ten.fa", sweep_inputs.dna(2000, 200, 10)), "gkm")
    bench.report.note(f"ten classes: {ten}")
    bench.report.at_most("explain with ten classes, memory", ten.peak_mb, 250, " MB")
    sites = _first(bench, "foxa1_large/train.fa.gz", 2000)
    own, plain = (explain(sites, f"gkm:l={l},k={l - 4}") for l in (13, 12))
    _beside(bench, "explain, l = 13 over 12", own, plain, 4)


def _tables(bench: Bench) -> None:
    bench.report.heading("Cliffs: tables")
    model, time = _model(bench), bench.mercer.time
    rows = _generated(bench, "classes.csv", sweep_inputs.table(5000, 20, 1000))

    def predict(*options: Word) -> Timing:
        _train(bench, rows, *options)
        return time("predict", model, rows)

    own, plain = predict(), predict("--multiclass", "ovr")
    _beside(bench, "predict with 1,000 classes, over one-vs-rest", own, plain, 5)
    noisy = _generated(bench, "noisy.csv", sweep_inputs.table(35_000, 20, noise=2.5))
    fit = _train(bench, noisy)
    own = time("reduce", model, "-o", bench.work / "reduced.model")
    bench.report.note(" ".join(own.stdout.split()))
    _beside(bench, "reduce, over the fit", own, fit, 2)
    own, plain = (
        _train(bench, _generated(bench, "wide.csv", sweep_inputs.table(6, width)))
        for width in (200_000, 50_000)
    )
    _beside(bench, "six rows, 200,000 columns over 50,000", own, plain, 4)


def _caching(bench: Bench) -> None:
    bench.report.heading("Cliffs: cache-bench")
    few = _first(bench, "foxa1_large/train.fa.gz", 200)
    own = bench.mercer.time("cache-bench", few, *HEADER_LABELS)
    _beside(
        bench, "cache-bench on 200 sequences, over a fit", own, _train(bench, few), 40
    )


def _beside(bench: Bench, what: str, own: Timing, plain: Timing, most: float) -> None:
    bench.report.note(f"{own}, beside {plain}")
    bench.report.at_most(what, own.seconds / plain.seconds, most)


def _model(bench: Bench) -> Path:
    return bench.work / "cliff.model"


def _train(bench: Bench, file: Path, *options: Word) -> Timing:
    labels = HEADER_LABELS if file.suffix == ".fa" else ()
    words = ("train", file, *labels, *options, "-o", _model(bench), "--threads", 1)
    try:
        timing = run(bench.mercer.binary, *words, runs=bench.mercer.runs, limit=LIMIT)
    except TooSlowError:
        bench.report.note(f"stopped after {LIMIT} s, and counted as that")
        return Timing(LIMIT, float("nan"), "", "")
    bench.mercer.objective(_model(bench))  # It fails unless the fit converged.
    return timing


def _first(bench: Bench, name: str, count: int) -> Path:
    return fasta.write(bench.work / "first.fa", islice(bench.records(name), count))


def _pieces(bench: Bench, length: int, count: int) -> Path:
    pieces = islice(fasta.windows(bench.data / GENOME, length), count)
    return fasta.write_numbered(bench.work / "pieces.fa", pieces)


def _generated(bench: Bench, name: str, lines: Iterable[str]) -> Path:
    return sweep_inputs.write(bench.work / name, lines)
