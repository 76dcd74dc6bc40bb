"""What the Python package adds to a fit, and what a second Dask worker saves."""

import importlib.util
import json
import time
from collections.abc import Callable
from typing import Any

import timer
from bench import Bench
from mercer_cli import HEADER_LABELS
from process import Word, run, run_script
from vectors import RBF

OVERHEAD, SPEED_UP = 1.05, 1.7
# A virtual machine takes back memory that has been free for a moment, and touching it
# again is slow. So Rust waits about as long as Python needs to start.
PAUSE = 2.0


def compare(bench: Bench) -> None:
    bench.report.heading("Python")
    if importlib.util.find_spec("mercer") is None:
        bench.report.skip("python", "the package mercer")
        return
    for name in ("a9a", "letter", "generated"):
        _vectors(bench, name)
    _sequences(bench)
    if importlib.util.find_spec("distributed") is None:
        bench.report.skip("two workers", "Dask")
        return
    file = bench.unpack("foxa1_large/train.fa.gz")
    _workers(bench, "four models", "models", file)
    _workers(bench, "a frame of four partitions", "frame")


def _workers(bench: Bench, name: str, *words: Word) -> None:
    facts = _python(*words, bench.mercer.runs)
    bench.report.check(f"{name}, results that differ", facts.pop("unequal"), 0)
    for setting, seconds in facts.items():
        bench.report.note(f"{name}, {setting}: {seconds:.2f} s")
    ratio = facts["1 worker"] / facts["2 workers"]
    bench.report.at_least(f"{name}, two workers against one", ratio, SPEED_UP)


def _python(*words: Word) -> Any:
    return json.loads(run_script("python_fits.py", *words).stdout)


def _in_turns(
    bench: Bench, name: str, rust: Callable[[], float], python: Callable[[], float]
) -> None:
    """The fastest run of each counts, as the noise is far larger than the target."""
    turns = []
    for _ in range(3 * bench.mercer.runs):
        time.sleep(PAUSE)
        turns.append((rust(), python()))
    theirs, ours = map(min, zip(*turns, strict=True))
    bench.report.note(f"{name}: Rust {theirs:.3f} s, Python {ours:.3f} s")
    bench.report.at_most(f"{name}, Python against Rust", ours / theirs, OVERHEAD)


def _vectors(bench: Bench, name: str) -> None:
    problem, folder = RBF[name], timer.prepare(bench, RBF[name].data)
    settings = (str(problem.c), str(problem.gamma), timer.CACHE_MB)

    def rust() -> Any:
        return json.loads(
            run(bench.timer(), folder, *problem.words(), "--trainer").stdout
        )

    def python() -> Any:
        return _python("vectors", folder, *settings)

    pairs = zip(rust()["biases"], python()["biases"], strict=True)
    bench.report.check(f"{name}, biases", max(abs(a - b) for a, b in pairs), 0)
    _in_turns(bench, name, lambda: rust()["fit"], lambda: python()["fit"])


def _sequences(bench: Bench) -> None:
    file = bench.unpack("foxa1_large/train.fa.gz")
    ours, theirs = bench.work / "python.model", bench.work / "command.model"

    def rust() -> float:
        words = ("train", file, *HEADER_LABELS, "-o", theirs, "--threads", 1)
        return run(bench.mercer.binary, *words).seconds

    def python() -> float:
        return float(_python("sequences", file, ours))

    rust(), python()
    bench.report.check_objective(*map(bench.mercer.objective, (ours, theirs)))
    _in_turns(bench, "FOXA1", rust, python)
