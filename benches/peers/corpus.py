"""Documents with labels, as JSON lines."""

import gzip
import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple


class Document(NamedTuple):
    text: str
    labels: list[str]


def read(path: Path) -> list[Document]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [Document(row["text"], row["labels"]) for row in map(json.loads, lines)]


def write(path: Path, documents: Iterable[Document]) -> Path:
    lines = "".join(json.dumps(document._asdict()) + "\n" for document in documents)
    path.write_bytes(gzip.compress(lines.encode(), compresslevel=6))
    return path
