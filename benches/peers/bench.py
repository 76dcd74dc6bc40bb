"""What every part of the benchmark is given."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import fasta
from mercer_cli import Mercer, build
from report import Report


# Parts cache their results by this object, so it is hashed by identity.
@dataclass(frozen=True, eq=False)
class Bench:
    data: Path
    work: Path
    mercer: Mercer
    report: Report
    limit: int | None
    lite_sets: frozenset[str]
    problems: list[str]
    given_timer: Path | None

    def timer(self) -> Path:
        return self.given_timer or build("mercer-timer")

    def records(self, name: str) -> Iterator[fasta.Record]:
        """A data file's records; under --limit, evenly spaced ones."""
        path = self.data / name
        step = 1
        if self.limit is not None:
            step = max(1, sum(1 for _ in fasta.read(path)) // self.limit)
        return islice(fasta.read(path), 0, None, step)

    def unpack(self, name: str) -> Path:
        """A data file as plain FASTA, which every peer reads."""
        plain = self.work / name.replace("/", ".").removesuffix(".gz")
        return fasta.write(plain, self.records(name))
