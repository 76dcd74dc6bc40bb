"""Every command and family of kernels, on an input and on ten times as much."""

import importlib.util
import json
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import sweep_inputs
from bench import Bench
from process import Timing, TooSlowError, Word, run
from report import BenchError
from sweep_jobs import COMMANDS, CRATES, PYTHON, Job

SCALES = (1, 10)
# A job is stopped after so many seconds, and counted as that.
LIMIT = 20


@dataclass(frozen=True)
class Row:
    job: Job
    small: Timing
    large: Timing

    @property
    def growth(self) -> float:
        return self.large.seconds / self.small.seconds


def everything(bench: Bench) -> None:
    report = bench.report
    report.heading("The sweep: seconds on one thread")
    script = Path(__file__).with_name("python_fits.py")
    ways: list[tuple[tuple[Word, ...], list[Job]]] = [
        ((bench.mercer.binary, "--threads", 1), COMMANDS),
        ((bench.timer(),), CRATES),
    ]
    if importlib.util.find_spec("mercer") is None:
        report.skip("the sweep through Python", "the package mercer")
    else:
        ways.append(((sys.executable, script, "estimator"), PYTHON))
    rows = {}
    for program, jobs in ways:
        for job in jobs:
            try:
                timings = (_time(bench, program, job, scale) for scale in SCALES)
                rows[job.name] = Row(job, *timings)
            except BenchError as error:
                report.fail(job.name, str(error))
    _print(bench, rows)


def _time(bench: Bench, program: tuple[Word, ...], job: Job, scale: int) -> Timing:
    words = (_resolve(bench, word, scale) for word in job.words.split())
    try:
        done = run(*program, *words, runs=bench.mercer.runs, limit=LIMIT)
    except TooSlowError:
        return Timing(LIMIT, float("nan"), "", "")
    # Python and the crates tell the time of the fit alone.
    seconds = done.seconds if job in COMMANDS else json.loads(done.stdout)["fit"]
    return replace(done, seconds=seconds, stdout="", stderr="")


def _resolve(bench: Bench, word: str, scale: int) -> Word:
    if not word.startswith("@"):
        return word
    path, lines = bench.work / f"x{scale}.{word[1:]}", sweep_inputs.INPUTS.get(word[1:])
    return (
        path if path.exists() or not lines else sweep_inputs.write(path, lines(scale))
    )


def _print(bench: Bench, rows: dict[str, Row]) -> None:
    """The worst come first: by growth beyond ten times, or by time over a neighbour's."""

    def over_neighbour(row: Row) -> float:
        neighbour = rows.get(row.job.neighbour or "", row)
        return row.large.seconds / neighbour.large.seconds

    def badness(row: Row) -> float:
        return max(row.growth / 10, over_neighbour(row))

    note = bench.report.note
    note(
        f"{'job':20}{'small':>8}{'large':>8}{'MB':>7}{'growth':>8}  over its neighbour"
    )
    for row in sorted(rows.values(), key=badness, reverse=True):
        times = f"{row.small.seconds:8.3f}{row.large.seconds:8.3f}"
        beside = f"{over_neighbour(row):7.1f} x {row.job.neighbour}"
        note(
            f"{row.job.name:20}{times}{row.large.peak_mb:7.0f}{row.growth:8.1f}"
            f"{beside if row.job.neighbour else ''}"
            f"{', stopped' if row.large.seconds == LIMIT else ''}"
        )
