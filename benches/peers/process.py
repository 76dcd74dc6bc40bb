"""Timing whole processes."""

import multiprocessing
import os
import shlex
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from report import BenchError

Word = str | int | Path

ONE_THREAD = {
    f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")
}

# A command is not run again once its runs have taken this many seconds.
PATIENCE = 20.0


@dataclass(frozen=True)
class Timing:
    seconds: float
    # An upper bound, never under the 20 MB or so of the launcher.
    peak_mb: float
    stdout: str
    stderr: str
    runs: int = 1

    def __str__(self) -> str:
        runs = "1 run" if self.runs == 1 else f"median of {self.runs}"
        return f"{self.seconds:.3f} s, at most {self.peak_mb:.0f} MB ({runs})"


class TooSlowError(BenchError):
    """A command was stopped at its limit of time."""


def run(*words: Word, runs: int = 1, limit: int = 0) -> Timing:
    """The median wall-clock time and the largest peak memory of up to `runs` runs.

    Each may take `limit` seconds, unless that is 0.
    """
    command = [str(word) for word in words]
    done = [_launcher().submit(_run_once, command, limit).result()]
    while len(done) < runs and sum(t.seconds for t in done) < PATIENCE:
        done.append(_launcher().submit(_run_once, command, limit).result())
    seconds = statistics.median(t.seconds for t in done)
    peak_mb = max(t.peak_mb for t in done)
    return Timing(seconds, peak_mb, done[-1].stdout, done[-1].stderr, len(done))


def run_script(name: str, *words: Word, runs: int = 1) -> Timing:
    """Runs one of this folder's scripts in a new interpreter."""
    return run(sys.executable, Path(__file__).with_name(name), *words, runs=runs)


@cache
def _launcher() -> ProcessPoolExecutor:
    """A process that stays small: Linux counts a parent's peak into its child's."""
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def _run_once(command: list[str], limit: int) -> Timing:
    environment = os.environ | ONE_THREAD
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        start = time.perf_counter()
        child = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=out, stderr=err, env=environment
        )
        signal.signal(signal.SIGALRM, lambda *_: os.kill(child.pid, signal.SIGALRM))
        signal.alarm(limit)
        _, status, usage = os.wait4(child.pid, 0)
        signal.alarm(0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        stdout, stderr = out.read(), err.read()
    if child.returncode == -signal.SIGALRM:
        raise TooSlowError(f"{shlex.join(command)} took over {limit} s")
    if child.returncode != 0:
        raise BenchError(
            f"{shlex.join(command)} ended with status {child.returncode}:\n"
            + (stderr or stdout)[-2000:]
        )
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Timing(seconds, peak_bytes / 1e6, stdout, stderr)
