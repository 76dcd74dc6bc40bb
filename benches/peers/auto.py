"""The default for DNA and RNA, beside plain gkm and the figures of language models."""

import json
import math
import statistics
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import fasta
import million
from accuracy import FASTSK, SVR
from bench import Bench
from mercer_cli import HEADER_LABELS, PLAIN_GKM
from process import Timing, Word, run

# Test MCC x 100 of DNABERT-2 (Zhou et al. 2024) and of iDNA-ABF (Jin et al. 2022).
GUE = {
    "core_all": 69.37,
    "core_notata": 68.04,
    "core_tata": 74.17,
    "prom300_tata": 71.59,
    "tf0": 71.99,
    "tf1": 76.06,
    "tf2": 66.52,
    "tf3": 58.54,
    "tf4": 77.43,
    "mouse0": 56.76,
    "mouse2": 79.32,
    "mouse3": 66.47,
    "mouse4": 52.66,
}
METHYLATION = {
    "4mC_Fvesca": 70.3,
    "4mC_Scerevisiae": 44.2,
    "5hmC_Hsapiens": 90.2,
    "6mA_Celegans": 82.0,
    "6mA_Dmelanogaster": 84.2,
    "6mA_Scerevisiae": 66.1,
}
GROWTH_FROM = 20_000


@dataclass(frozen=True)
class Outcome:
    mcc: float
    training: Timing
    prediction: Timing


def compare(bench: Bench) -> None:
    report = bench.report
    report.heading("`auto` on the tasks of language models: test MCC x 100")
    pairs: list[tuple[Outcome, Outcome]] = []
    for folder, tasks in (("gue", GUE), ("methylation", METHYLATION)):
        found = [_task(bench, f"{folder}/{name}", own) for name, own in tasks.items()]
        mean = statistics.mean(auto.mcc for auto, _ in found)
        report.at_least(f"{folder}, mean MCC", mean, 73, "")
        pairs += found
    worst = max(plain.mcc - auto.mcc for auto, plain in pairs)
    report.at_most("the largest loss to gkm, in MCC", worst, 2, "")
    for step in ("training", "prediction"):
        both = [[getattr(own, step) for own in pair] for pair in pairs]
        auto, plain = (sum(pair[side].seconds for pair in both) for side in (0, 1))
        report.at_most(f"{step}, {auto:.2f} s over {plain:.2f} s", auto / plain, 5)
        auto, plain = (sum(pair[side].peak_mb for pair in both) for side in (0, 1))
        report.at_most(f"{step}, the summed peaks of memory", auto / plain, 2)
        peaks = (auto.peak_mb / plain.peak_mb for auto, plain in both)
        report.ratio(f"{step}, the largest ratio of memory", max(peaks))
    _growth(bench)
    _other_sets(bench)
    _binding_sets(bench)


def _task(bench: Bench, name: str, published: float) -> tuple[Outcome, Outcome]:
    train, test = (bench.unpack(f"{name}/{part}.fa.gz") for part in ("train", "test"))
    mercer, model = bench.mercer, bench.work / "auto.model"

    def fit(*options: Word) -> Outcome:
        training = mercer.time("train", train, *HEADER_LABELS, *options, "-o", model)
        prediction = mercer.time("predict", model, test, "-o", bench.work / "auto.tsv")
        return Outcome(100 * mercer.metric("mcc", model, test), training, prediction)

    auto, plain = fit(), fit(*PLAIN_GKM)
    bench.report.note(
        f"{name}: {auto.mcc:.1f} in {auto.training}; "
        f"gkm {plain.mcc:.1f} in {plain.training}; published {published:.1f}"
    )
    return auto, plain


def _growth(bench: Bench) -> None:
    def train(size: int) -> float:
        path = fasta.write(bench.work / "planted.fa", islice(million.simulate(1), size))
        words = ("train", path, *HEADER_LABELS, "-o", bench.work / "auto.model")
        return bench.mercer.time(*words).seconds

    size = bench.limit or GROWTH_FROM
    small, large = train(size), train(10 * size)
    what = (
        f"{10 * size:,} simulated sequences, {large:.1f} s over a tenth's {small:.2f} s"
    )
    bench.report.at_most(what, large / small, 15)


def _other_sets(bench: Bench) -> None:
    junctions = bench.unpack("splice_uci/all.fa.gz")
    words = ("cv", junctions, *HEADER_LABELS, "--metric", "accuracy", "--json")
    accuracy = json.loads(run(bench.mercer.binary, *words).stdout)["accuracy"]
    bench.report.at_least("splice_uci, accuracy in folds", 100 * accuracy, 96, "%")
    for name, metric, least, task in (
        ("clip_pum2", "auroc", 95, ()),
        ("mpsa_splice", "pearson", 79, SVR),
        ("mpra_hepg2", "pearson", 57, SVR),
    ):
        parts = [bench.unpack(f"{name}/{part}.fa.gz") for part in ("train", "test")]
        found = _metric(bench, metric, parts, *task)
        bench.report.at_least(f"{name}, {metric}", 100 * found, least, "%")


def _binding_sets(bench: Bench) -> None:
    sets = {
        name: [
            bench.unpack(f"fastsk_dna/{name}.{part}.fa.gz")
            for part in ("train", "test")
        ]
        for name in FASTSK
    }
    sets["NFE2"] = [_nfe2(bench, part) for part in ("train", "test")]
    worst = -math.inf
    for name, parts in sets.items():
        auto, plain = (_metric(bench, "auroc", parts, *own) for own in ((), PLAIN_GKM))
        bench.report.note(f"{name}: test AUROC {auto:.4f}; gkm {plain:.4f}")
        worst = max(worst, plain - auto)
    bench.report.at_most("the largest loss to gkm, in AUROC", 100 * worst, 0.5, "%")


def _nfe2(bench: Bench, part: str) -> Path:
    records = (
        fasta.Record(label, record.sequence)
        for label, side in (("1", "pos"), ("0", "neg"))
        for record in bench.records(f"nfe2/{part}.{side}.fa.gz")
    )
    return fasta.write(bench.work / f"nfe2.{part}.fa", records)


def _metric(bench: Bench, name: str, parts: list[Path], *options: Word) -> float:
    (train, test), model = parts, bench.work / "auto.model"
    run(bench.mercer.binary, "train", train, *HEADER_LABELS, *options, "-o", model)
    return bench.mercer.metric(name, model, test)
