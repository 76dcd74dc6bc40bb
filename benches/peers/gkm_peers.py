"""LS-GKM and gkmsvm-lite, at the defaults that they share with Mercer."""

import re
import shutil
import sys
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import fasta
from mercer_cli import read_scores
from process import Timing, run
from report import BenchError

LITE = (sys.executable, "-c", "from gkmsvm.cli import main; main()")


@dataclass(frozen=True)
class Trained:
    model: Path
    objective: float
    timing: Timing


def has_lsgkm() -> bool:
    return all(map(shutil.which, ("gkmtrain", "gkmpredict")))


def lsgkm_train(positive: Path, negative: Path, prefix: Path) -> Trained:
    timing = run("gkmtrain", "-m", 4000, "-T", 1, positive, negative, prefix)
    found = re.search(r"obj = (\S+),", timing.stdout + timing.stderr)
    if found is None:
        raise BenchError("gkmtrain printed no objective")
    return Trained(Path(f"{prefix}.model.txt"), float(found[1]), timing)


def lsgkm_predict(
    model: Path, sequences: Path, runs: int = 1
) -> tuple[list[float], Timing]:
    table = model.with_suffix(".tsv")
    timing = run("gkmpredict", "-v", 0, "-T", 1, sequences, model, table, runs=runs)
    return [float(row.split()[-1]) for row in fasta.lines(table)], timing


def lite_can_read(*files: Path) -> bool:
    """gkmsvm-lite takes only sequences of one length."""
    return len({len(r.sequence) for file in files for r in fasta.read(file)}) == 1


def lite_train(positive: Path, negative: Path, model: Path) -> Timing:
    def train(count: int | None) -> Timing:
        files = ("-p", _for_lite(positive, count), "-n", _for_lite(negative, count))
        return run(*LITE, "train", *files, "-o", model, "--device", "cpu")

    # A first small run fills Numba's cache of compiled code.
    train(10)
    return train(None)


def lite_scores(model: Path, sequences: Path, count: int) -> list[float]:
    table = model.with_suffix(".tsv")
    files = ("-m", model, "-i", _for_lite(sequences, count), "-o", table)
    run(*LITE, "predict", *files, "--device", "cpu")
    return read_scores(table)


def _for_lite(path: Path, count: int | None) -> Path:
    """gkmsvm-lite refuses N, so it gets the A that the other two read there."""
    sequences = islice(fasta.sequences(fasta.read(path)), count)
    plain = (sequence.upper().replace("N", "A") for sequence in sequences)
    return fasta.write_numbered(path.with_suffix(f".lite-{count}.fa"), plain)
