"""Cache policies against LRU and Belady's bound, on five problems."""

import gzip
import json
import statistics
from typing import Any

from bench import Bench
from mercer_cli import HEADER_LABELS
from process import Word, run
from report import BenchError

SHARES = ("1%", "5%", "20%")
THREADS = 2
REPEATS = 3
MESSAGES = 600

Problem = tuple[Word, ...]


def compare(bench: Bench) -> None:
    report, problems = bench.report, _problems(bench)
    report.heading("Cache: the gap closed in entries computed, from LRU to the bound")
    counts = {
        name: _study(bench, problem, None, "--repeats", 0)
        for name, (problem, _) in problems.items()
    }
    policies = [p for p in next(iter(counts.values())) if p not in ("none", "belady")]
    gaps = {p: _mean_gaps([trials[p] for trials in counts.values()]) for p in policies}
    best = max(policies, key=lambda policy: sum(gaps[policy]))
    _row(bench, f"mean, at {', '.join(SHARES)}", [])
    for policy in policies:
        _row(bench, policy, [f"{gap:.1%}" for gap in gaps[policy]])
    _row(bench, f"{best}, by problem", [])
    for name, trials in counts.items():
        closed = (trial["gap_closed"] for trial in trials[best])
        _row(bench, name, ["no gap" if gap is None else f"{gap:.1%}" for gap in closed])
    for share, gap in zip(SHARES, gaps[best], strict=True):
        report.at_least(f"gap closed by {best} at {share}", 100 * gap, 33.34, "%")

    for name, (problem, size) in problems.items():
        _time(bench, name, problem, size, best)


def _problems(bench: Bench) -> dict[str, tuple[Problem, int]]:
    """Each problem, and the size of the sample on which it is timed."""
    data, sms = bench.data, bench.work / "sms.tsv"
    messages = gzip.decompress((data / "sms_spam/sms.tsv.gz").read_bytes())
    sms.write_bytes(b"\n".join([b"label\ttext", *messages.split(b"\n")[:MESSAGES]]))
    # One-vs-one has no gap: each pair's whole matrix fits in 1% of all the letters'.
    letter = (data / "letter/letter.scale.gz", "--multiclass", "ovr", "-C", 16)
    reuters = data / "reuters21578/train.jsonl.gz"
    protein = (data / "fastsk_scop/2.1.train.fa.gz", *HEADER_LABELS)
    return {
        "a9a": ((data / "a9a/a9a.gz", "--kernel", "rbf:gamma=0.00813"), 20_000),
        "letter": ((*letter, "--kernel", "rbf:gamma=4"), 4000),
        "Reuters": ((reuters, "--kernel", "rbf:gamma=1"), 1500),
        "protein": ((*protein, "--kernel", "mismatch:k=5,m=1"), 3000),
        "subsequence": ((sms, "--kernel", "subsequence:k=5,lambda=0.5"), 500),
    }


def _study(
    bench: Bench, problem: Problem, size: int | None, *options: Word
) -> dict[str, list[Any]]:
    """Each policy's trials, by rising budget. Mercer checks every live run's counts
    and objective against the recorded run's."""
    # Below 200 records, 1% of the matrix is less than two rows.
    size = size if bench.limit is None else max(bench.limit, 300)
    sample = () if size is None else ("--sample", size)
    budgets = ("--cache-size", ",".join(SHARES), "--shrinking", "on")
    words = (*problem, *sample, *budgets, *options, "--threads", THREADS, "--json")
    findings = json.loads(run(bench.mercer.binary, "cache-bench", *words).stdout)
    trials: dict[str, list[Any]] = {}
    for trial in findings["trials"]:
        if trial["peak_bytes"] > trial["cache_size"]:
            raise BenchError(f"{trial['policy']} went over its budget")
        facts = {key: findings[key] for key in ("samples", "plain_seconds")}
        trials.setdefault(trial["policy"], []).append(trial | facts)
    return trials


def _mean_gaps(problems: list[list[Any]]) -> list[float]:
    """For each budget. Where LRU meets the bound, nothing counts as closed."""
    return [
        statistics.mean(trial["gap_closed"] or 0 for trial in trials)
        for trials in zip(*problems, strict=True)
    ]


def _time(bench: Bench, name: str, problem: Problem, size: int, best: str) -> None:
    report, repeats = bench.report, min(REPEATS, bench.mercer.runs)
    policies = ("--cache-policy", f"none,lru,{best}", "--repeats", repeats)
    trials = _study(bench, problem, size, *policies)
    none = trials["none"][0]
    report.heading(
        f"Cache: {name}, {none['samples']:,} records, {THREADS} threads; "
        f"seconds of solving, median (range) of {repeats}"
    )
    report.note(f"no cache option: {statistics.median(none['plain_seconds']):.3f}")
    report.note(f"none: {_seconds(none)}")
    for share, lru, own in zip(SHARES, trials["lru"], trials[best], strict=True):
        entries, time = (own[key] / lru[key] - 1 for key in ("entries", "seconds"))
        report.note(
            f"{share:>3}: lru {_seconds(lru)}, {best} {_seconds(own)}: "
            f"entries {entries:+.1%}, time {time:+.1%}; bookkeeping "
            f"{lru['bookkeeping']:.2%} and {own['bookkeeping']:.2%}"
        )
    most = max(trial["bookkeeping"] for trial in trials["lru"] + trials[best])
    report.at_most(f"bookkeeping of lru and {best} on {name}", 100 * most, 2, "%")


def _seconds(trial: Any) -> str:
    return "{seconds:.3f} ({seconds_min:.3f}-{seconds_max:.3f})".format(**trial)


def _row(bench: Bench, name: str, cells: list[str]) -> None:
    bench.report.note(f"{name:14}" + "".join(f"{cell:>9}" for cell in cells))
