"""The gkm kernel on DNA: training, prediction and growth."""

import os
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice
from pathlib import Path
from statistics import geometric_mean

import fasta
import gkm_peers
import machine
from bench import Bench
from mercer_cli import HEADER_LABELS, Mercer, first_release, read_scores
from process import Timing
from report import BenchError

SETS = ("NFE2", "CTCF", "TP53", "EP300_47848")

# LS-GKM reads N as A.
KERNEL = ("--kernel", "gkm:unknown=A", "-C", "1")

# How many sequences the peers score where all of them would take too long.
PEER_SAMPLE = 300


@dataclass(frozen=True)
class Task:
    positive: Path
    negative: Path
    test: Path
    model: Path


@cache
def _task(bench: Bench, name: str) -> Task:
    """The set as one plain file a class, which all three programs are given."""
    if name == "NFE2":
        files = ("train.pos", "train.neg", "test.pos", "test.neg")
        positive, negative, *tests = (bench.records(f"nfe2/{f}.fa.gz") for f in files)
    else:
        train = f"fastsk_dna/{name}.train.fa.gz"
        positive = (r for r in bench.records(train) if r.label == "1")
        negative = (r for r in bench.records(train) if r.label == "0")
        tests = [bench.records(f"fastsk_dna/{name}.test.fa.gz")]
    parts = {"pos": positive, "neg": negative, "test": chain(*tests)}
    paths = [
        fasta.write_numbered(bench.work / f"{name}.{part}.fa", fasta.sequences(records))
        for part, records in parts.items()
    ]
    return Task(paths[0], paths[1], paths[2], bench.work / f"{name}.model")


@cache
def _train_mercer(bench: Bench, task: Task) -> Timing:
    classes = ("--positive", task.positive, "--negative", task.negative)
    return bench.mercer.time("train", *classes, *KERNEL, "-o", task.model)


@cache
def _train_lsgkm(task: Task) -> gkm_peers.Trained:
    prefix = task.model.with_suffix(".lsgkm")
    return gkm_peers.lsgkm_train(task.positive, task.negative, prefix)


def nfe2_model(bench: Bench) -> Path:
    task = _task(bench, "NFE2")
    _train_mercer(bench, task)
    return task.model


def nfe2_lsgkm_model(bench: Bench) -> Path:
    return _train_lsgkm(_task(bench, "NFE2")).model


def training(bench: Bench) -> None:
    report = bench.report
    mean_target, each_target = (800, 500) if machine.has_avx512() else (500, 300)
    ratios = []
    for name in SETS:
        report.heading(f"Training: {name}")
        task = _task(bench, name)
        ours = _train_mercer(bench, task)
        scores = bench.mercer.scores(task.model, task.test)
        report.note(f"Mercer: {ours}")
        what = f"training {name}, against LS-GKM"
        if gkm_peers.has_lsgkm():
            peer = _train_lsgkm(task)
            report.note(f"LS-GKM: {peer.timing}")
            report.check_objective(bench.mercer.objective(task.model), peer.objective)
            report.check_scores(
                scores, gkm_peers.lsgkm_predict(peer.model, task.test)[0]
            )
            ratios.append(peer.timing.seconds / ours.seconds)
            report.at_least(what, ratios[-1], each_target)
        else:
            report.skip(what, "LS-GKM")
        if name in bench.lite_sets:
            _against_lite(bench, name, scores[:PEER_SAMPLE])
    if ratios:
        what = "training against LS-GKM, geometric mean"
        report.at_least(what, geometric_mean(ratios), mean_target)


def against_first_release(bench: Bench) -> None:
    report, ratios = bench.report, []
    report.heading("Training: the same four sets, against release 0.1.0")
    what = "training against 0.1.0, geometric mean"
    old = first_release()
    if old is None:
        report.skip(what, "MERCER_0_1")
        return
    both = [Mercer(binary, runs=1) for binary in (bench.mercer.binary, old)]
    model = bench.work / "release.model"
    for name in SETS:
        task = _task(bench, name)
        words = ("--positive", task.positive, "--negative", task.negative, *KERNEL)
        seconds, objectives = [float("inf")] * 2, [0.0] * 2
        # The runs are so short that a slow spell could fall on one side, so they take turns.
        for _ in range(3 * bench.mercer.runs):
            for side, mercer in enumerate(both):
                timing = mercer.time("train", *words, "-o", model)
                seconds[side] = min(seconds[side], timing.seconds)
                objectives[side] = mercer.objective(model)
        report.note(f"{name}: {seconds[0]:.3f} s, beside {seconds[1]:.3f} s")
        report.check_objective(objectives[0], objectives[1])
        ratios.append(seconds[1] / seconds[0])
    report.at_least(what, geometric_mean(ratios), 2)


def _against_lite(bench: Bench, name: str, scores: list[float]) -> None:
    report, task = bench.report, _task(bench, name)
    what = f"training {name}, against gkmsvm-lite"
    if machine.package_version("gkmsvm-lite") is None:
        report.skip(what, "gkmsvm-lite")
    elif not gkm_peers.lite_can_read(task.positive, task.negative, task.test):
        report.note("gkmsvm-lite cannot run: it needs sequences of one length")
    else:
        model = bench.work / f"{name}.lite.npz"
        theirs = gkm_peers.lite_train(task.positive, task.negative, model)
        report.note(f"gkmsvm-lite: {theirs}")
        report.check_scores(
            scores, gkm_peers.lite_scores(model, task.test, len(scores))
        )
        report.ratio(what, theirs.seconds / _train_mercer(bench, task).seconds)


def prediction(bench: Bench) -> None:
    report, task = bench.report, _task(bench, "NFE2")
    count = bench.limit or 100_000
    report.heading(f"Prediction: the NFE2 model on {count:,} fly sequences of 200 nt")

    def pieces(count: int) -> Path:
        windows = fasta.windows(bench.data / "genome_dm3/chr2R.fa.gz", 200)
        path = bench.work / f"fly-{count}.fa"
        return fasta.write_numbered(path, islice(windows, count))

    _train_mercer(bench, task)
    table = bench.work / "fly.tsv"
    ours = bench.mercer.time("predict", task.model, pieces(count), "-o", table)
    scores = read_scores(table)
    if len(scores) != count:
        raise BenchError(f"Mercer gave {len(scores)} scores for {count} sequences")
    rate = count / ours.seconds
    report.note(f"Mercer: {ours}; {rate:,.0f} a second")
    what = "prediction rate, against LS-GKM"
    if not gkm_peers.has_lsgkm():
        report.skip(what, "LS-GKM")
        return
    model, sample = _train_lsgkm(task).model, min(count, PEER_SAMPLE)
    _, loading = gkm_peers.lsgkm_predict(model, pieces(1), bench.mercer.runs)
    peer_scores, theirs = gkm_peers.lsgkm_predict(model, pieces(sample))
    peer_rate = (sample - 1) / (theirs.seconds - loading.seconds)
    report.note(f"LS-GKM on one sequence: {loading}")
    report.note(f"LS-GKM on {sample}: {theirs}; {peer_rate:,.1f} a second once loaded")
    report.check_scores(scores[:sample], peer_scores)
    report.at_least(what, rate / peer_rate, 3000)


def growth(bench: Bench) -> None:
    report = bench.report
    report.heading("Growth: foxa1_large")
    whole = bench.unpack("foxa1_large/train.fa.gz")
    count = sum(1 for _ in fasta.read(whole))
    tenth = fasta.write(bench.work / "tenth.fa", islice(fasta.read(whole), count // 10))

    def train(what: str, sequences: Path, threads: int) -> tuple[Timing, float]:
        model = bench.work / "foxa1.model"
        words = ("train", sequences, *HEADER_LABELS, *KERNEL, "-o", model)
        timing = bench.mercer.time(*words, threads=threads)
        report.note(f"{what}: {timing}")
        return timing, bench.mercer.objective(model)

    small, _ = train(f"the first {count // 10:,}", tenth, 1)
    large, objective = train(f"all {count:,}", whole, 1)
    report.at_most("growth, all over a tenth", large.seconds / small.seconds, 18)
    report.at_most("growth, peak memory", large.peak_mb, 500, " MB")
    what = "growth, two threads against one"
    if (os.cpu_count() or 1) < 2:
        report.skip(what, "a second core")
        return
    parallel, parallel_objective = train("all, on two threads", whole, 2)
    report.check("objective on two threads", abs(parallel_objective - objective), 0)
    report.at_least(what, large.seconds / parallel.seconds, 1.75)
