"""Mercer's library on vectors in memory, through the program in benches/timer.rs."""

import json
import re
import statistics
from dataclasses import dataclass, replace
from pathlib import Path

from bench import Bench
from process import Word, run, run_script
from report import BenchError

FASHION = Path("/usr/share/datasets/fashion-mnist")
CACHE_MB = 1000

# A fit is not repeated once its runs have taken this many seconds.
PATIENCE = 3.0


@dataclass(frozen=True)
class Fit:
    fit: float
    predict: float
    support: int
    accuracy: float
    objective: float = 0.0
    note: str = ""
    peak_mb: float = 0.0

    def __str__(self) -> str:
        times = f"fit {self.fit:.3f} s, predict {self.predict:.3f} s"
        return f"{times}, {self.support:,} support vectors, {self.accuracy:.2%} right"

    def kernel_values(self) -> int:
        found = re.search(r"(\d+) kernel values", self.note)
        return int(found[1]) if found else 0


def prepare(bench: Bench, name: str) -> Path:
    """The folder of a set's arrays."""
    folder = bench.work / f"vectors-{name}"
    if not folder.exists():
        folder.mkdir()
        source = FASHION if name.startswith("fashion") else bench.data / name
        run_script("vector_sets.py", name, source, folder, bench.limit or 10**9)
    return folder


def data_mb(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.glob("*.f32")) / 1e6


def time(bench: Bench, folder: Path, *words: Word, cache_mb: int = CACHE_MB) -> Fit:
    """The median times and the largest peak memory of a few runs."""
    fits: list[Fit] = []
    while len(fits) < bench.mercer.runs and sum(f.fit for f in fits) < PATIENCE:
        done = run(bench.timer(), folder, "--cache-bytes", cache_mb * 10**6, *words)
        facts = json.loads(done.stdout)
        if not facts.pop("converged"):
            raise BenchError(f"{folder.name} did not converge: {facts['note']}")
        fits.append(Fit(**facts, peak_mb=done.peak_mb))
    return replace(
        fits[0],
        fit=statistics.median(f.fit for f in fits),
        predict=statistics.median(f.predict for f in fits),
        peak_mb=max(f.peak_mb for f in fits),
    )
