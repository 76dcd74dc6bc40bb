"""Files of sequences."""

from dataclasses import dataclass

from . import _core
from ._job import Job
from ._types import Path


@dataclass(frozen=True, repr=False)
class Fasta:
    """The records of a file, as three lists."""

    ids: list[str]
    """The first word of each header."""
    descriptions: list[str]
    """The rest of each header."""
    sequences: list[str]
    """The letters, as they were typed."""

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<mercer.Fasta: {len(self)} ids, descriptions and sequences>"


def read_fasta(path: Path, *, encoding: str | None = None) -> Fasta:
    """Reads FASTA, FASTQ or a sequence a line, plain or compressed, as the `mercer` command does.

    `encoding` is that of text without a byte-order mark; the default is UTF-8.
    """
    return Fasta(*_core.read_sequences(path, encoding, Job(n_jobs=1)))
