"""The RBF kernel on vectors in memory, against oneDAL and scikit-learn."""

import json
import os
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import liblinear
import machine
import timer
from bench import Bench
from process import Word, run, run_script
from report import BenchError
from timer import CACHE_MB, Fit


@dataclass(frozen=True)
class Problem:
    data: str
    c: float
    gamma: float
    # Summed over the pairs of classes. Generated data has none on record.
    objective: float | None = None

    def words(self) -> tuple[Word, ...]:
        return ("--c", str(self.c), "--gamma", str(self.gamma))


RBF = {
    "a9a": Problem("a9a", 1, 1 / 123, -11596.356),
    "a9a-hard": Problem("a9a", 100, 0.5, -294310.709),
    "letter": Problem("letter", 16, 4, -22902.290),
    "w8a": Problem("w8a", 10, 0.05, -9521.054),
    "fashion10k": Problem("fashion10k", 10, 0.0101773, -19953.792),
    "fashion": Problem("fashion", 10, 0.0102347, -116184.586),
    "generated": Problem("generated", 1, 0.02),
}
LARGE = Problem("large", 1, 0.02)
PROBLEMS = [*RBF, "linear", "memory"]

THREADS = (1, 2)
PIXELS = 784
# Records whose scores are within the solvers' tolerance of zero fall on either side.
ACCURACY_TOLERANCE = 2e-3
NO_LIMIT = 86400.0
# Beyond this many seconds, scikit-learn is first tried on a third of the rows. All of
# them are taken to need at least THIRD times as long; quadratic growth would be 9.
LONG, THIRD = 15.0, 5.0

# For each number of threads, and with bits and bytes or not: each problem's ratio.
Ratios = defaultdict[tuple[int, bool], list[float]]


def compare(bench: Bench) -> None:
    ratios: Ratios = defaultdict(list)
    for name in bench.problems:
        try:
            if name == "linear":
                liblinear.compare(bench)
            elif name == "memory":
                _large(bench)
            elif name.startswith("fashion") and not timer.FASHION.is_dir():
                bench.report.skip(name, str(timer.FASHION))
            else:
                _rbf(bench, name, ratios)
        except BenchError as error:
            bench.report.fail(name, str(error))
    bench.report.heading("Vectors: geometric means")
    targets = (5, 15) if machine.has_avx512() else (3, 6)
    for (threads, integers), values in sorted(ratios.items()):
        what = f"training, {_setting(threads, integers)}, mean of {len(values)}"
        if len(values) == len(RBF) - integers:
            bench.report.at_least(what, geometric_mean(values), targets[integers])
        else:
            bench.report.ratio(what, geometric_mean(values))


def _setting(threads: int, integers: bool) -> str:
    paths = "as shipped" if integers else "no bits or bytes"
    return f"{threads} thread{'s' * (threads > 1)}, {paths}"


def _rbf(bench: Bench, name: str, ratios: Ratios) -> None:
    report, problem = bench.report, RBF[name]
    report.heading(f"Vectors: {name}, C = {problem.c}, gamma = {problem.gamma:.6g}")
    folder, ours = timer.prepare(bench, problem.data), {}
    for threads in THREADS:
        for integers in (False, True) if problem.objective else (False,):
            paths = () if integers else ("--no-integers",)
            words = (*problem.words(), *paths, "--threads", threads)
            fit = ours[threads, integers] = timer.time(bench, folder, *words)
            report.note(f"Mercer, {_setting(threads, integers)}: {fit}")
            if problem.objective and bench.limit is None:
                report.check_objective(fit.objective, problem.objective)
    report.note(fit.note)
    peak_mb = max(fit.peak_mb for fit in ours.values())
    _check_memory(bench, name, peak_mb, timer.data_mb(folder), CACHE_MB)
    if name == "fashion":
        for threads in THREADS:
            _gemm_share(bench, ours[threads, False], threads)

    peers = _peers(bench, problem, folder)
    if not peers:
        report.skip(name, "scikit-learn")
        return
    for (threads, integers), fit in ours.items():
        worst = max(abs(fit.accuracy - peer.accuracy) for peer in peers[threads])
        tolerance = max(ACCURACY_TOLERANCE, 2 / (bench.limit or 10**9))
        report.check("accuracy, against the peers'", worst, tolerance)
        training = min(peer.fit for peer in peers[threads]) / fit.fit
        predicting = min(peer.predict for peer in peers[threads]) / fit.predict
        ratios[threads, integers].append(training)
        for job, ratio in (("training", training), ("prediction", predicting)):
            what = f"{name}, {job}, {_setting(threads, integers)}"
            if integers:
                report.ratio(what, ratio)
            else:
                report.at_least(what, ratio, 2.5)


def _peers(bench: Bench, problem: Problem, folder: Path) -> dict[int, list[Fit]]:
    """For each number of threads, the peers that may be the fastest."""

    def ask(peer: str, threads: int, step: int, limit: float) -> Any:
        numbers = map(str, (problem.c, problem.gamma, CACHE_MB, step, limit))
        done = run_script("sklearn_vectors.py", threads, peer, folder, *numbers)
        return json.loads(done.stdout)

    peers: dict[int, list[Fit]] = defaultdict(list)
    if machine.package_version("scikit-learn") is None:
        return peers
    if machine.package_version("scikit-learn-intelex") is None:
        bench.report.skip(f"{problem.data}, the faster peer", "oneDAL")
    else:
        for threads in THREADS:
            done = Fit(**ask("oneDAL", threads, 1, NO_LIMIT))
            bench.report.note(f"oneDAL, n_jobs={threads}: {done}")
            peers[threads].append(done)
    # scikit-learn has one thread, so it counts only if it beats oneDAL's one.
    limit = max((done[0].fit for done in peers.values()), default=NO_LIMIT)
    is_long = bool(peers) and limit > LONG
    is_hopeless = is_long and not ask("scikit-learn", 1, 3, limit / THIRD)
    if not is_hopeless and (facts := ask("scikit-learn", 1, 1, limit)):
        done = Fit(**facts)
        bench.report.note(f"scikit-learn: {done}")
        for threads in THREADS:
            peers[threads].append(done)
    else:
        bench.report.note(f"scikit-learn: stopped, as slower than {limit:.1f} s")
    return peers


def _gemm_share(bench: Bench, fit: Fit, threads: int) -> None:
    if machine.package_version("scikit-learn") is None:
        bench.report.skip("the rate of GEMM", "scikit-learn")
        return
    if machine.has_avx512():
        # OpenBLAS falls back on AVX2 for a processor that it does not know.
        os.environ.setdefault("OPENBLAS_CORETYPE", "SkylakeX")
    limit = float(run_script("sklearn_vectors.py", threads, "gemm").stdout)
    rate = 2e-9 * PIXELS * fit.kernel_values() / fit.fit
    what = f"fashion, {_setting(threads, False)}, {rate:.0f} GFLOP/s"
    bench.report.ratio(f"{what} over GEMM's {limit:.0f}", rate / limit)


def _large(bench: Bench) -> None:
    bench.report.heading("Vectors: 500,000 generated rows of 50")
    folder, cache_mb = timer.prepare(bench, LARGE.data), 200
    fit = timer.time(bench, folder, *LARGE.words(), "--threads", 2, cache_mb=cache_mb)
    bench.report.note(f"Mercer: {fit}")
    data_mb = timer.data_mb(folder)
    _check_memory(bench, "500,000 rows", fit.peak_mb, data_mb, cache_mb)

    done = run(
        bench.mercer.binary,
        *("train", folder / "train.npy", "--labels", folder / "labels.npy"),
        *("--kernel", f"rbf:gamma={LARGE.gamma}", "-C", str(LARGE.c)),
        *("--scale", "none", "--cache-size", f"{cache_mb}MB", "--threads", 2),
        *("-o", folder / "model"),
    )
    bench.report.note(f"mercer train: {done}")
    bench.report.check_objective(
        bench.mercer.objective(folder / "model"), fit.objective
    )
    # The command holds the values in double precision.
    _check_memory(bench, "the same by command", done.peak_mb, 2 * data_mb, cache_mb)


def _check_memory(
    bench: Bench, name: str, peak_mb: float, data_mb: float, cache_mb: int
) -> None:
    what = f"{peak_mb:.0f} MB over {data_mb:.0f} of data and {cache_mb} of cache"
    bench.report.at_most(
        f"{name}, peak of {what}", peak_mb / (data_mb + cache_mb), 1.25
    )
