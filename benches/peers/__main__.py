"""Time Mercer beside its peers, after checking that they give the same answers."""

import argparse
import os
import platform
import sys
import tempfile
from pathlib import Path

import accuracy
import auto
import bindings
import cache
import cell_types
import cliffs
import dna
import explaining
import families
import genome
import homology
import lineages
import machine
import million
import motifs
import protein
import reducing
import reuters
import scan
import sums
import sweep
import taxonomy
import text
import text_sets
import tuning
import vectors
from bench import Bench
from mercer_cli import ROOT, Mercer, build
from report import BenchError, Report

PARTS = {
    "training": dna.training,
    "release": dna.against_first_release,
    "prediction": dna.prediction,
    "growth": dna.growth,
    "explain": explaining.compare,
    "motifs": motifs.compare,
    "million": million.growth,
    "auto": auto.compare,
    "accuracy": accuracy.figures,
    "fastsk": accuracy.fastsk,
    "homology": homology.tasks,
    "remote": homology.by_default,
    "families": families.compare,
    "neighbours": families.neighbours,
    "proteome": families.growth,
    "genome": genome.compare,
    "scan": scan.compare,
    "sums": sums.compare,
    "labels": cell_types.compare,
    "protein": protein.compare,
    "taxonomy": taxonomy.compare,
    "lineages": lineages.compare,
    "reuters": reuters.table,
    "text": text.compare,
    "recipe": text_sets.compare,
    "reduce": reducing.compare,
    "cache": cache.compare,
    "select": tuning.compare,
    "vectors": vectors.compare,
    "python": bindings.compare,
    "cliffs": cliffs.compare,
    "sweep": sweep.everything,
}


def names(text: str) -> list[str]:
    return [name for name in text.split(",") if name not in ("", "none")]


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benches/peers", description=__doc__)
    parser.add_argument(
        "data",
        nargs="?",
        type=Path,
        default=ROOT.parent / "shared" / "data",
        help="the folder of data sets (default: ../shared/data)",
    )
    parser.add_argument(
        "--only",
        type=names,
        default=list(PARTS),
        metavar="PARTS",
        help=f"some of {','.join(PARTS)}",
    )
    parser.add_argument(
        "--mercer", type=Path, metavar="PATH", help="a binary, instead of building one"
    )
    parser.add_argument(
        "--timer", type=Path, metavar="PATH", help="the same for mercer-timer"
    )
    parser.add_argument(
        "--problems",
        type=names,
        default=vectors.PROBLEMS,
        metavar="NAMES",
        help=f"what the part vectors runs: some of {','.join(vectors.PROBLEMS)}",
    )
    parser.add_argument(
        "--lite",
        type=names,
        default=["CTCF"],
        metavar="SETS",
        help=f"where gkmsvm-lite runs: some of {','.join(dna.SETS)}, or none "
        "(default: CTCF)",
    )
    parser.add_argument(
        "--runs", type=int, default=5, help="runs of each quick command (default: 5)"
    )
    parser.add_argument(
        "--limit",
        type=int,
        metavar="N",
        help="try the benchmark out on about N sequences a file; no target is judged",
    )
    args = parser.parse_args()
    for name in {*args.only}.difference(PARTS) | {*args.lite}.difference(dna.SETS):
        parser.error(f"unknown part or set: {name}")
    for name in {*args.problems}.difference(vectors.PROBLEMS):
        parser.error(f"unknown problem: {name}")
    if args.runs < 1 or (args.limit is not None and args.limit < 20):
        parser.error("--runs must be at least 1, and --limit at least 20")
    if not args.data.is_dir():
        parser.error(f"{args.data} is not a folder; see benches/peers/README.md")
    return args


def main() -> int:
    args = arguments()
    report = Report(judge=args.limit is None)
    mercer = Mercer(args.mercer.resolve() if args.mercer else build(), args.runs)
    report.heading("Machine")
    report.note(f"{machine.cpu()}, {os.cpu_count()} cores, {platform.system()}")
    report.note(f"AVX-512: {'yes' if machine.has_avx512() else 'no'}")
    report.note(mercer.version())
    for peer, version in machine.peer_versions().items():
        report.note(f"{peer}: {version or 'not found'}")
    with tempfile.TemporaryDirectory(prefix="mercer-peers-") as work:
        choices = (frozenset(args.lite), args.problems, args.timer)
        bench = Bench(args.data, Path(work), mercer, report, args.limit, *choices)
        for part in args.only:
            try:
                PARTS[part](bench)
            except (BenchError, OSError) as error:
                report.fail(part, str(error))
    return report.finish()


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (BenchError, OSError) as error:
        sys.exit(f"error: {error}")
