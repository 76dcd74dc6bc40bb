"""Variants on a chromosome arm, with the NFE2 model."""

import csv
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

import dna
import fasta
import gkm_peers
from bench import Bench
from process import Timing, run
from report import BenchError

GENOME = "genome_dm3/chr2R.fa.gz"
PEAKS = "genome_dm3/CTCF.bed.gz"
WIDTH = 200

# The variants whose two windows the peer scores.
PEER_SAMPLE = 150

# Each scores one variant, with its default background, within so many seconds.
KERNELS = (
    "gkm",
    "gkm:rbf=1",
    "gkm:l=14",
    "gkm:centre=50,rbf=1",
    "mismatch:k=8,m=2",
    "gappy",
    "degree",
    "subsequence",
    "gkm+gappy",
)
AT_ONCE = 2

TRANSITIONS = {"A": "G", "G": "A", "C": "T", "T": "C"}


def compare(bench: Bench) -> None:
    _variants(bench)
    _one_variant(bench)


def _snvs(bench: Bench) -> Iterator[str]:
    """A transition at every 20th base, after the first window."""
    pieces = zip(count(1, 20), fasta.windows(bench.data / GENOME, 20))
    for position, piece in pieces:
        if position > WIDTH and piece[0] in TRANSITIONS:
            alleles = f"{piece[0]}\t{TRANSITIONS[piece[0]]}"
            yield f"chr2R\t{position}\t.\t{alleles}\t.\t.\t.\n"


def write_vcf(bench: Bench, size: int) -> Path:
    vcf = bench.work / "snvs.vcf"
    with vcf.open("w") as file:
        file.write("##fileformat=VCFv4.3\n")
        file.write("#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n")
        file.writelines(islice(_snvs(bench), size))
    return vcf


def _time_variants(bench: Bench, size: int, table: Path) -> Timing:
    vcf = write_vcf(bench, size)
    options = ("--genome", bench.data / GENOME, "--width", WIDTH, "-o", table)
    timing = bench.mercer.time("variants", dna.nfe2_model(bench), vcf, *options)
    rows = sum(1 for _ in fasta.lines(table)) - 1
    if rows != size:
        raise BenchError(f"Mercer gave {rows} rows for {size} variants")
    rate = size / timing.seconds
    bench.report.note(f"Mercer on {size:,}: {timing}; {rate:,.0f} a second")
    return timing


def _start_of_genome(bench: Bench, length: int) -> str:
    return next(fasta.windows(bench.data / GENOME, length))


def _windows(row: dict[str, str], bases: str) -> list[str]:
    at = int(row["pos"]) - 1
    left, right = bases[at - WIDTH // 2 : at], bases[at + 1 : at + WIDTH // 2]
    return [left + row["ref"] + right, left + row["alt"] + right]


def _variants(bench: Bench) -> None:
    report, size = bench.report, bench.limit or 1_000_000
    report.heading(f"Variants: the NFE2 model on {size:,} SNVs of fly chr2R")
    table = bench.work / "effects.tsv"
    tenth = _time_variants(bench, size // 10, table)
    ours = _time_variants(bench, size, table)
    growth = ours.peak_mb / tenth.peak_mb
    report.at_most("variants, peak memory of all over a tenth", growth, 1.1)

    what = "variant rate, against LS-GKM"
    if not gkm_peers.has_lsgkm():
        report.skip(what, "LS-GKM")
        return
    with table.open() as file:
        rows = list(islice(csv.DictReader(file, delimiter="\t"), PEER_SAMPLE))
    bases = _start_of_genome(bench, int(rows[-1]["pos"]) + WIDTH)
    windows, scores = [], []
    for row in rows:
        windows += _windows(row, bases)
        scores += [float(row["ref_score"]), float(row["alt_score"])]
    model = dna.nfe2_lsgkm_model(bench)
    first = fasta.write_numbered(bench.work / "one-variant.fa", windows[:2])
    _, loading = gkm_peers.lsgkm_predict(model, first, bench.mercer.runs)
    sample = fasta.write_numbered(bench.work / "variants.fa", windows)
    peer_scores, theirs = gkm_peers.lsgkm_predict(model, sample)
    peer_rate = (len(rows) - 1) / (theirs.seconds - loading.seconds)
    report.note(f"LS-GKM on one variant: {loading}")
    report.note(
        f"LS-GKM on {len(rows)}: {theirs}; {peer_rate:.1f} a second once loaded"
    )
    report.check_scores(scores, peer_scores)
    report.at_least(what, size / ours.seconds / peer_rate, 2000)


def _one_variant(bench: Bench) -> None:
    report, mercer, genome = bench.report, bench.mercer, bench.data / GENOME
    report.heading("One variant: models of CTCF's peaks, with the genome read whole")
    vcf, model = write_vcf(bench, 1), bench.work / "ctcf.model"
    peaks = (bench.data / PEAKS, "--genome", genome, "--width", WIDTH)
    table = bench.work / "effect.tsv"
    for kernel in KERNELS:
        run(mercer.binary, "train", *peaks, "--kernel", kernel, "-C", 1, "-o", model)
        ours = mercer.time("variants", model, vcf, "--genome", genome, "-o", table)
        with table.open() as file:
            (row,) = csv.DictReader(file, delimiter="\t")
        if row["percentile"] == "NA":
            raise BenchError(f"{kernel} gave no percentile")
        windows = _windows(row, _start_of_genome(bench, int(row["pos"]) + WIDTH))
        listed = fasta.write_numbered(bench.work / "one-variant.fa", windows)
        gap = abs(float(row["alt_score"]) - mercer.scores(model, listed)[1])
        report.check(f"{kernel}, against predict", gap, 1e-9)
        report.at_most(f"one variant, {kernel}", ours.seconds, AT_ONCE, " s")
