"""What an NFE2 model has learnt: importances, motifs, and the way to TF-MoDISco."""

import re
import shutil
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import fasta
from bench import Bench
from process import run
from report import BenchError

REFERENCE = "nfe2/ref/l11k7.model.txt.gz"

# How many sequences gkmexplain explains, and how closely.
PEER_SAMPLE = 100
TOLERANCE = 1e-5

# Three in five of these peaks hold this E-box, and only one in fifteen NFE2's own TGASTCA.
SITE = re.compile("CACGTGAC|GTCACGTG")
# The middle of each peak, which TF-MoDISco is given.
# As in the manual. With half of it, TF-MoDISco finds too few seqlets to cluster.
WIDTH = 200


def compare(bench: Bench) -> None:
    _importances(bench)
    _modisco(bench, _motifs(bench))


def _values(table: Path) -> Iterator[float]:
    """The scores and the importances in GkmExplain's text."""
    for line in fasta.lines(table):
        yield from map(float, re.split("[\t,;]", line)[1:])


def _importances(bench: Bench) -> None:
    report, count = bench.report, bench.limit or 10_000
    report.heading(f"Explaining: LS-GKM's NFE2 model on {count:,} fly sequences")
    # gkmexplain refuses the line `norc`, which later versions of gkmtrain write.
    model = bench.work / "nfe2.model.txt"
    lines = fasta.lines(bench.data / REFERENCE)
    model.write_text("".join(f"{line}\n" for line in lines if line != "norc 0"))

    def pieces(count: int) -> Path:
        windows = fasta.windows(bench.data / "genome_dm3/chr2R.fa.gz", 200)
        path = bench.work / f"explained-{count}.fa"
        return fasta.write_numbered(path, islice(windows, count))

    ours, theirs = bench.work / "mercer.txt", bench.work / "gkmexplain.txt"
    sample = min(count, PEER_SAMPLE)
    for mode, number in (("observed", 0), ("hypothetical", 2)):
        options = ("--mode", mode, "--to", "gkmexplain", "-o", ours)
        timing = bench.mercer.time("explain", model, pieces(count), *options)
        if sum(1 for _ in fasta.lines(ours)) != count:
            raise BenchError(f"Mercer did not explain {count} sequences")
        rate = count / timing.seconds
        report.note(f"Mercer, {mode}: {timing}; {rate:,.0f} a second")
        what = f"{mode} importances, rate against gkmexplain"
        if shutil.which("gkmexplain") is None:
            report.skip(what, "gkmexplain")
            continue
        peer = ("gkmexplain", "-v", 0, "-m", number)
        loading = run(*peer, pieces(1), model, theirs)
        whole = run(*peer, pieces(sample), model, theirs)
        peer_rate = (sample - 1) / (whole.seconds - loading.seconds)
        report.note(f"gkmexplain on {sample}: {whole}; {peer_rate:.2f} a second loaded")
        expected = list(_values(theirs))
        found = islice(_values(ours), len(expected))
        worst = max(abs(a - b) for a, b in zip(found, expected, strict=True))
        report.check(f"{len(expected):,} values", worst, TOLERANCE)
        report.at_least(what, rate / peer_rate, 1000)


def _motifs(bench: Bench) -> Path:
    """Gives the model that it trained."""
    report, model = bench.report, bench.work / "motifs.model"
    report.heading("Motifs: NFE2")
    positive, negative = (bench.unpack(f"nfe2/train.{s}.fa.gz") for s in ("pos", "neg"))
    classes = ("--positive", positive, "--negative", negative)
    fit = bench.mercer.time("train", *classes, "-o", model)
    meme = bench.work / "nfe2.meme"
    motifs = bench.mercer.time("motifs", model, "-o", meme)
    report.note(f"train: {fit}")
    report.note(f"motifs: {motifs}")
    _check_first(bench, "Mercer", re.findall(r"MOTIF \S+ (\S+)", meme.read_text()))
    report.at_most("motifs, over one fit", motifs.seconds / fit.seconds, 10)
    return model


def _modisco(bench: Bench, model: Path) -> None:
    report = bench.report
    report.heading(f"TF-MoDISco on the middle {WIDTH} nt of NFE2's peaks")
    beside_python = shutil.which("modisco", path=Path(sys.executable).parent)
    program = shutil.which("modisco") or beside_python
    if program is None:
        report.skip("motifs from Mercer's importances", "modisco")
        return
    peaks = fasta.sequences(bench.records("nfe2/train.pos.fa.gz"))
    middles = (s[(len(s) - WIDTH) // 2 :][:WIDTH] for s in peaks if len(s) >= WIDTH)
    sequences = fasta.write_numbered(bench.work / "middles.fa", middles)
    scores, one_hot = bench.work / "scores.npz", bench.work / "scores.onehot.npz"
    report.note(
        f"Mercer: {bench.mercer.time('explain', model, sequences, '-o', scores)}"
    )
    patterns, meme = bench.work / "modisco.h5", bench.work / "modisco.meme"
    options = ("-s", one_hot, "-a", scores, "-n", 2000, "-w", WIDTH, "-o", patterns)
    report.note(f"modisco: {run(program, 'motifs', *options)}")
    run(program, "meme", "-i", patterns, "-t", "PFM", "-o", meme)
    matrices = meme.read_text().split("MOTIF")[1:]
    _check_first(bench, "modisco", [_consensus(matrix) for matrix in matrices])


def _consensus(matrix: str) -> str:
    rows = re.findall(
        r"^\s*([\d.]+)\s+([\d.]+)\s+([\d.]+)\s+([\d.]+)", matrix, re.MULTILINE
    )
    return "".join(max(zip(map(float, row), "ACGT", strict=True))[1] for row in rows)


def _check_first(bench: Bench, who: str, motifs: list[str]) -> None:
    first = motifs[0] if motifs else "none"
    bench.report.note(f"{who}'s first motif: {first}")
    if bench.limit is None and not SITE.search(first.upper()):
        raise BenchError(f"{who}'s first motif does not hold {SITE.pattern}")
