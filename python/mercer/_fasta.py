"""Files of sequences."""

from typing import NamedTuple

from . import _core
from ._job import Job
from ._types import Path


class Fasta(NamedTuple):
    """The records of a file, as three lists."""

    ids: list[str]
    """The first word of each header."""
    descriptions: list[str]
    """The rest of each header."""
    sequences: list[str]
    """The letters, as they were typed."""


def read_fasta(path: Path, *, encoding: str | None = None) -> Fasta:
    """Reads FASTA, FASTQ or a sequence a line, plain or compressed, as the `mercer` command does.

    `encoding` is that of text without a byte-order mark; the default is UTF-8.
    """
    return Fasta(*_core.read_sequences(path, encoding, Job(n_jobs=1)))
