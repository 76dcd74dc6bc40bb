"""Scans of a chromosome arm, with the NFE2 model."""

import shutil
from pathlib import Path

import dna
import fasta
from bench import Bench
from mercer_cli import first_release
from process import run
from report import BenchError

GENOME = "genome_dm3/chr2R.fa.gz"
WIDTH = 200

# The width and the step of each scan that is timed against release 0.1.0.
WINDOWS = [(200, 50), (200, 10), (200, 1), (300, 50), (500, 50), (1000, 50)]

# The bases on which the slow, exact scan of that release is checked.
CHECKED = 100_000


def compare(bench: Bench) -> None:
    _against_gzip(bench)
    _against_summed_weights(bench)


def _against_gzip(bench: Bench) -> None:
    report, genome, model = bench.report, bench.data / GENOME, dna.nfe2_model(bench)
    report.heading(f"Scan: the NFE2 model along chr2R, {WIDTH} bases every 50")
    track = bench.work / "chr2R.bedGraph"
    ours = bench.mercer.time("scan", model, genome, "--width", WIDTH, "-o", track)
    report.note(f"Mercer: {ours}")

    window = next(fasta.windows(genome, WIDTH))
    listed = fasta.write_numbered(bench.work / "window.fa", [window])
    (expected,) = bench.mercer.scores(model, listed)
    found = float(next(fasta.lines(track)).split()[3])
    report.check("the first window, against predict", abs(found - expected), 1e-9)

    what = "scan, against decompressing"
    if shutil.which("gzip") is None:
        report.skip(what, "gzip")
        return
    # Testing an archive unpacks all of it, and writes nothing.
    theirs = run("gzip", "-t", genome, runs=bench.mercer.runs)
    report.note(f"gzip -t: {theirs}")
    report.at_most(what, ours.seconds / theirs.seconds, 10)


def _against_summed_weights(bench: Bench) -> None:
    """Release 0.1.0 left out each window's norm, unless it was given --exact."""
    report, model = bench.report, dna.nfe2_model(bench)
    report.heading("Scan: the same model, against the summed weights of 0.1.0")
    old = first_release()
    if old is None:
        report.skip("scan, against summed weights", "MERCER_0_1")
        return
    genome, track = bench.unpack(GENOME), bench.work / "track.bedGraph"
    start = [next(fasta.windows(genome, CHECKED))]
    start_file = fasta.write_numbered(bench.work / "start.fa", start)
    for width, step in WINDOWS:
        options = ("--width", width, "--step", step, "-o", track)
        run(bench.mercer.binary, "scan", model, start_file, *options)
        found = _scores(track)
        run(old, "scan", model, start_file, *options, "--exact")
        expected = _scores(track)
        if found.keys() != expected.keys():
            raise BenchError("the two scans have other windows")
        worst = max(abs(found[place] - expected[place]) for place in found)
        report.check(f"{len(found):,} windows, against --exact", worst, 1e-9)

        ours = bench.mercer.time("scan", model, genome, *options)
        words = ("scan", model, genome, *options, "--threads", 1)
        theirs = run(old, *words, runs=bench.mercer.runs)
        report.note(f"Mercer: {ours}; 0.1.0: {theirs}")
        what = f"scan of {width} bases every {step}, against summed weights"
        report.at_most(what, ours.seconds / theirs.seconds, 2)


def _scores(track: Path) -> dict[str, float]:
    rows = (line.rsplit("\t", 1) for line in fasta.lines(track))
    return {place: float(score) for place, score in rows}
