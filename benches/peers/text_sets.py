"""The default for documents on six sets, beside scikit-learn's usual recipe and fastText."""

import json
import math
from statistics import fmean

import machine
from bench import Bench
from process import run, run_script

SETS = ["trec6", "sst2", "tweet_emotion", "banking77", "ohsumed", "wisesight"]
PEERS = {"sklearn": "scikit-learn", "fasttext": "fasttext"}


def compare(bench: Bench) -> None:
    report = bench.report
    accuracies: dict[str, list[float]] = {}
    seconds: dict[str, float] = {}
    for name in SETS:
        report.heading(f"Text: {name}, from the files to predictions, on one thread")
        for who, (accuracy, time) in _one_set(bench, name).items():
            report.note(f"{who}: {accuracy:.1f}% right, in {time:.2f} s")
            accuracies.setdefault(who, []).append(accuracy)
            seconds[who] = seconds.get(who, 0) + time
    report.heading("Text: the six sets")
    for who, own in accuracies.items():
        report.note(f"{who}: {fmean(own):.2f}% right, in {seconds[who]:.1f} s")
    ours = fmean(accuracies["Mercer"])
    report.at_least("text sets, mean accuracy", ours, 80, "%")
    if "sklearn" in seconds:
        ratio = seconds["sklearn"] / seconds["Mercer"]
        report.at_least("text sets, speed against scikit-learn", ratio, 5)
    if "fasttext" in seconds:
        lead = ours - fmean(accuracies["fasttext"])
        report.at_least("text sets, lead over fastText", lead, 0, " points")


def _one_set(bench: Bench, name: str) -> dict[str, tuple[float, float]]:
    """Each program's percentage of right labels, and its seconds."""
    report, mercer, model = bench.report, bench.mercer, bench.work / "text.model"
    folder = bench.data / "text_sets" / name
    train, test = folder / "train.jsonl.gz", folder / "test.jsonl.gz"
    results, errors = {}, {}
    for who, options in [("plain recipe", ["--recipe", "plain"]), ("Mercer", [])]:
        training = mercer.time("train", train, *options, "-o", model)
        predicting = mercer.time("predict", model, test, "-o", bench.work / "text.tsv")
        figures = json.loads(run(mercer.binary, "eval", model, test, "--json").stdout)
        right = figures["accuracy"]
        results[who] = (100 * right, training.seconds + predicting.seconds)
        errors[who] = 100 * math.sqrt(right * (1 - right) / figures["records"])
    loss = (results["plain recipe"][0] - results["Mercer"][0]) / errors["Mercer"]
    report.at_most(
        f"{name}, loss against the plain recipe", loss, 1, " standard errors"
    )
    if name == "banking77":
        letter = bench.work / "letter.txt"
        letter.write_text("My card has not come yet.")
        first = mercer.time("predict", model, letter).seconds
        report.at_most("banking77, the model", model.stat().st_size / 1e6, 15, " MB")
        report.at_most("banking77, the first prediction", 1000 * first, 200, " ms")
    for peer, package in PEERS.items():
        if machine.package_version(package) is None:
            report.skip(f"{name}, against {package}", package)
            continue
        theirs = json.loads(run_script("text_peers.py", peer, train, test).stdout)
        results[peer] = (100 * theirs["accuracy"], theirs["seconds"])
    return results
