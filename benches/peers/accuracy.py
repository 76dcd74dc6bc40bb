"""Test figures on sets of DNA and RNA, with any choice made on training data alone."""

import json
import statistics
import zlib
from pathlib import Path

import fasta
from bench import Bench
from mercer_cli import HEADER_LABELS
from process import Word, run

# The test AUROC of FastSK's exact kernel, tuned for each set (Blakely et al. 2020).
FASTSK = {
    "CTCF": 0.970,
    "EP300": 0.991,
    "RAD21": 0.974,
    "TP53": 0.824,
    "EP300_47848": 0.953,
    "ZZZ3": 0.963,
    "Pbde": 0.835,
}
# Weighted degree 6 on the acceptors, from a separate implementation in C.
ACCEPTOR_OBJECTIVE = -23145.06

RANKING = ("auroc", "auprc")
CLASSES = ("accuracy", "macro_f1")
VALUES = ("pearson", "spearman", "rmse")
SVR = ("--task", "svr")


def figures(bench: Bench) -> None:
    bench.report.heading("Accuracy on DNA and RNA")
    _show(bench, "splice_uci", _uci_parts(bench), CLASSES, "tune")
    acceptors = _parts(bench, "splice_celegans/acceptor.")
    degree = ("train", "--kernel", "degree:d=6", "-C", 1)
    _show(bench, "splice_celegans", acceptors, RANKING, *degree)
    if bench.limit is None:
        objective = bench.mercer.objective(_model(bench))
        bench.report.check_objective(objective, ACCEPTOR_OBJECTIVE)
    fixed = (
        ("clip_pum2", RANKING, "gkm:strands=1", ()),
        ("clip_pum2", RANKING, "gkm:strands=1,centre=50,peak=50", ()),
        ("tf_multiclass", CLASSES, "gkm", ()),
        ("mpra_hepg2", VALUES, "gkm", SVR),
        ("mpsa_splice", VALUES, "degree", SVR),
    )
    for name, metrics, kernel, task in fixed:
        parts = _parts(bench, f"{name}/")
        _show(bench, name, parts, metrics, "train", "--kernel", kernel, *task)


def fastsk(bench: Bench) -> None:
    bench.report.heading("FastSK's sets of DNA, after `mercer tune`")
    found = []
    for name, published in FASTSK.items():
        parts = _parts(bench, f"fastsk_dna/{name}.")
        title = f"{name} (FastSK {published:.3f})"
        found += _show(bench, title, parts, ("auroc",), "tune")
    target = round(100 * statistics.mean(FASTSK.values()), 2)
    what = "FastSK's sets, mean test AUROC"
    bench.report.at_least(what, 100 * statistics.mean(found), target, "%")


def _model(bench: Bench) -> Path:
    return bench.work / "accuracy.model"


def _parts(bench: Bench, prefix: str) -> tuple[Path, Path]:
    return bench.unpack(f"{prefix}train.fa.gz"), bench.unpack(f"{prefix}test.fa.gz")


def _uci_parts(bench: Bench) -> tuple[Path, Path]:
    """It has no official split. A checksum holds out a quarter, copies together."""

    def part(name: str, held_out: bool) -> Path:
        records = bench.records("splice_uci/all.fa.gz")
        chosen = (r for r in records if _is_held_out(r) == held_out)
        return fasta.write(bench.work / f"splice_uci.{name}.fa", chosen)

    return part("train", held_out=False), part("test", held_out=True)


def _is_held_out(record: fasta.Record) -> bool:
    return zlib.crc32(record.sequence.encode()) % 4 == 0


def _show(
    bench: Bench,
    title: str,
    parts: tuple[Path, Path],
    metrics: tuple[str, ...],
    *command: Word,
) -> list[float]:
    """Fits a model by `command`, and prints and returns its test figures."""
    (train, test), model, binary = parts, _model(bench), bench.mercer.binary
    timing = run(binary, *command, train, *HEADER_LABELS, "-o", model)
    facts = json.loads(run(binary, "inspect", model, "--json").stdout)
    found = json.loads(
        run(binary, "eval", model, test, *HEADER_LABELS, "--json").stdout
    )
    shown = ", ".join(f"{metric} {found[metric]:.4f}" for metric in metrics)
    bench.report.note(f"{title}: {shown}")
    settings = f"{facts['kernel']}, C = {facts['c']:g}"
    bench.report.note(f"  {settings}; {command[0]} took {timing.seconds:.1f} s")
    return [float(found[metric]) for metric in metrics]
