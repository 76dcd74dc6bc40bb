"""Mercer, driven through its command line."""

import json
import os
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from process import Timing, Word, run
from report import BenchError

ROOT = Path(__file__).resolve().parents[2]
PLAIN_GKM = ("--kernel", "gkm", "-C", 1)
HEADER_LABELS = ("--label-from", "header")


@cache
def build(name: str = "mercer") -> Path:
    """Builds a release binary, and returns where cargo put it."""
    command = ["cargo", "build", "--release", "--bin", name]
    command.append("--message-format=json-render-diagnostics")
    done = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=False)
    for message in map(json.loads, done.stdout.splitlines()):
        if done.returncode == 0 and message.get("executable"):
            return Path(message["executable"])
    raise BenchError("cargo did not build the binary")


def first_release() -> Path | None:
    """The binary of release 0.1.0, if `MERCER_0_1` names it."""
    path = os.environ.get("MERCER_0_1")
    return Path(path) if path else None


def read_scores(table: Path) -> list[float]:
    """The `score` column of a table of predictions."""
    with table.open() as rows:
        column = next(rows).split().index("score")
        return [float(row.split("\t")[column]) for row in rows]


@dataclass(frozen=True)
class Mercer:
    binary: Path
    runs: int

    def version(self) -> str:
        return run(self.binary, "--version").stdout.strip()

    def time(self, *words: Word, threads: int = 1) -> Timing:
        return run(self.binary, *words, "--threads", threads, runs=self.runs)

    def objective(self, model: Path) -> float:
        facts = json.loads(run(self.binary, "inspect", model, "--json").stdout)
        if not facts["converged"]:
            raise BenchError(f"{model.name} did not converge")
        return float(facts["objective"])

    def scores(self, model: Path, sequences: Path) -> list[float]:
        table = model.with_suffix(".tsv")
        run(self.binary, "predict", model, sequences, "-o", table)
        return read_scores(table)

    def metric(self, name: str, model: Path, labelled: Path) -> float:
        done = run(self.binary, "eval", model, labelled, *HEADER_LABELS, "--json")
        return float(json.loads(done.stdout)[name])
