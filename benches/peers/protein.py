"""Protein kernels, against SciPy with scikit-learn, and against FastSK."""

import json

import fasta
import machine
from bench import Bench
from mercer_cli import HEADER_LABELS
from process import run_script


def compare(bench: Bench) -> None:
    _mismatch(bench)
    _gapped_words(bench)


def _mismatch(bench: Bench) -> None:
    report = bench.report
    report.heading("Protein: training mismatch (5,1) on fastsk_scop 2.1")
    train = bench.unpack("fastsk_scop/2.1.train.fa.gz")
    test = bench.unpack("fastsk_scop/2.1.test.fa.gz")
    model, peer_model = bench.work / "scop.model", bench.work / "scop.npz"
    kernel = ("--kernel", "mismatch:k=5,m=1", "-C", "1")
    ours = bench.mercer.time("train", train, *HEADER_LABELS, *kernel, "-o", model)
    report.note(f"Mercer: {ours}")
    what = "mismatch training, against SciPy and scikit-learn"
    if not all(map(machine.package_version, ("scipy", "scikit-learn"))):
        report.skip(what, "SciPy or scikit-learn")
        return
    runs = bench.mercer.runs
    theirs = run_script("scipy_svc.py", "train", train, peer_model, runs=runs)
    facts = json.loads(theirs.stdout)
    report.note(
        f"SciPy and scikit-learn: {theirs}; {facts['seconds']:.2f} s of it work"
    )
    report.check_objective(bench.mercer.objective(model), facts["objective"])
    scores = run_script("scipy_svc.py", "predict", test, peer_model).stdout
    report.check_scores(bench.mercer.scores(model, test), json.loads(scores))
    report.at_least(what, theirs.seconds / ours.seconds, 10)


def _gapped_words(bench: Bench) -> None:
    report = bench.report
    report.heading("Protein: the Gram matrix of gkm (l=8, k=4) on fastsk_scop 1.1")
    train = bench.unpack("fastsk_scop/1.1.train.fa.gz")
    gram, peer_gram = bench.work / "mercer.npy", bench.work / "fastsk.npy"
    # FastSK takes every letter that occurs as a symbol, B, X and Z included.
    letters = {c for record in fasta.read(train) for c in record.sequence.upper()}
    alphabet = ("--alphabet", "".join(sorted(letters)))
    kernel = ("--kernel", "gkm:l=8,k=4,d=4,filter=none")
    ours = bench.mercer.time("gram", train, *alphabet, *kernel, "-o", gram)
    report.note(f"Mercer: {ours}")
    what = "gkm Gram matrix, against FastSK"
    if machine.package_version("fastsk") is None:
        report.skip(what, "FastSK")
        return
    theirs = run_script("fastsk_gram.py", train, peer_gram, runs=bench.mercer.runs)
    report.note(
        f"FastSK: {theirs}; {float(theirs.stderr.split()[-1]):.2f} s of it work"
    )
    difference = float(run_script("npy_difference.py", gram, peer_gram).stdout)
    report.check("every entry", difference, 1e-6)
    report.at_least(what, theirs.seconds / ours.seconds, 10)
