"""How training grows from 100,000 simulated sequences to a million."""

import random
from collections.abc import Iterator
from itertools import islice

import fasta
from bench import Bench
from mercer_cli import HEADER_LABELS, PLAIN_GKM
from process import Timing
from report import BenchError

SEQUENCES = 1_000_000
LENGTH = 200
# The sites of AP-1, GATA1, MYC, SP1, CTCF and FOXA1.
MOTIFS = ("TGACTCAT", "AGATAAGA", "CCACGTGG", "GGGGCGGGG", "CCACCAGGGGGC", "TGTTTACTT")
SITES = 2
MUTATION = 0.1
BASES = b"ACGT" * 64


def simulate(seed: int) -> Iterator[fasta.Record]:
    """Random bases. Every other sequence is positive, and holds imperfect sites."""
    dice, number = random.Random(seed), 0
    while True:
        bases = bytearray(dice.randbytes(LENGTH).translate(BASES))
        label = number % 2
        for motif in dice.choices(MOTIFS, k=SITES * label):
            start = dice.randrange(LENGTH - len(motif) + 1)
            for at, base in enumerate(motif.encode(), start):
                if dice.random() >= MUTATION:
                    bases[at] = base
        yield fasta.Record(f"s{number} {label}", bases.decode())
        number += 1


def growth(bench: Bench) -> None:
    report, mercer = bench.report, bench.mercer
    report.heading("A million simulated sequences")
    count = SEQUENCES if bench.limit is None else 10 * bench.limit
    test = fasta.write(bench.work / "planted.test.fa", islice(simulate(0), 10_000))

    def train(size: int) -> tuple[Timing, float]:
        path = fasta.write(bench.work / "planted.fa", islice(simulate(1), size))
        model = bench.work / "planted.model"
        timing = mercer.time("train", path, *HEADER_LABELS, *PLAIN_GKM, "-o", model)
        objective, auroc = mercer.objective(model), mercer.metric("auroc", model, test)
        report.note(f"{size:,}: {timing}")
        report.note(f"  objective {objective:.3f}, test AUROC {auroc:.4f}")
        path.unlink()
        return timing, auroc

    small, small_auroc = train(count // 10)
    large, large_auroc = train(count)
    if bench.limit is None and large_auroc < small_auroc:
        raise BenchError("ten times the sequences gave a worse model")
    report.at_most("a million, time over 100,000's", large.seconds / small.seconds, 12)
    report.at_most("a million, peak memory", large.peak_mb, 1700, " MB")
