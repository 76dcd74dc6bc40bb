"""The data sets' FASTA files, streamed so that this process stays small."""

import gzip
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple


class Record(NamedTuple):
    header: str
    sequence: str

    @property
    def label(self) -> str:
        """All that follows the id, or the id if nothing does."""
        return self.header.split(maxsplit=1)[-1]


def lines(path: Path) -> Iterator[str]:
    with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as file:
        yield from map(str.strip, file)


def read(path: Path) -> Iterator[Record]:
    header = None
    parts: list[str] = []
    for line in lines(path):
        if line.startswith(">"):
            if header is not None:
                yield Record(header, "".join(parts))
            header, parts = line[1:], []
        else:
            parts.append(line)
    if header is not None:
        yield Record(header, "".join(parts))


def windows(path: Path, length: int) -> Iterator[str]:
    """Consecutive pieces of a file that holds one chromosome."""
    rest = ""
    for line in lines(path):
        if not line.startswith(">"):
            rest += line.upper()
        while len(rest) >= length:
            yield rest[:length]
            rest = rest[length:]


def sequences(records: Iterable[Record]) -> Iterator[str]:
    return (record.sequence for record in records)


def write(path: Path, records: Iterable[Record]) -> Path:
    with path.open("w") as file:
        file.writelines(f">{header}\n{sequence}\n" for header, sequence in records)
    return path


def write_numbered(path: Path, sequences: Iterable[str]) -> Path:
    """Gives each sequence an id of its own, as some peers need."""
    return write(path, (Record(f"s{i}", s) for i, s in enumerate(sequences)))
