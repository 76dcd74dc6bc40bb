"""Records in the forms that Rust reads. An array is copied only if its layout calls for that."""

import os
from collections.abc import Container, Iterable, Mapping
from collections.abc import Set as AbstractSet
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from ._fasta import Fasta
from ._types import Array, Data

#: What would pass for a list of strings, and be misread.
NO_LISTS = str, bytes, os.PathLike, Mapping, AbstractSet, Fasta


def memory(array: Data, dtype: DTypeLike = np.float64) -> Array:
    """The bytes of an array, row by row."""
    return np.require(array, dtype, ["C", "A", "E"]).reshape(-1).view(np.uint8)


def strings(X: Data, name: str = "X") -> list[str]:
    """The strings of a list, an array, a series, or a table of one column."""
    if isinstance(X, NO_LISTS):
        raise TypeError(
            f"{name} must be a list of strings, not a {type(X).__name__}; for a file of sequences, "
            "give mercer.read_fasta(path).sequences"
        )
    if getattr(X, "ndim", 1) != 1:
        if X.ndim != 2 or X.shape[1] != 1 or sparse.issparse(X):
            raise ValueError(
                f"{name} must be one column of strings, but it has the shape {X.shape}"
            )
        X = np.asarray(X, dtype=object)[:, 0]
    found: list[Any] = X.tolist() if hasattr(X, "tolist") else list(X)
    if set(map(type, found)) <= {str} and all(map(str.isascii, found)):
        return found
    for place, one in enumerate(found):
        if isinstance(one, bytes):
            found[place] = one.decode()
        elif isinstance(one, str):
            one.encode()  # names a lone surrogate, which Rust cannot take
        else:
            raise TypeError(
                f"{name} must hold strings, but {name}[{place}] is of type {type(one).__name__}"
            )
    return found


class Dense:
    def __init__(self, X: Array, names: Iterable[str] | None = None) -> None:
        self.count, self.width = X.shape
        self.entries = memory(X)
        self.names = None if names is None else list(names)


class Sparse:
    def __init__(self, X: Any) -> None:
        if not X.has_canonical_format:
            X = X.copy()
            X.sum_duplicates()
        self.count, self.shape = X.shape[0], X.shape
        self.starts, self.columns = memory(X.indptr, np.uintp), memory(X.indices[: X.nnz], np.uintp)
        self.values = memory(X.data[: X.nnz])


class KernelValues:
    def __init__(self, X: Array) -> None:
        self.count, self.width = X.shape
        self.kernel_values = memory(X)


class Sequences:
    def __init__(self, X: Data) -> None:
        self.sequences = strings(X)
        self.count = len(self.sequences)


class Documents:
    def __init__(self, X: Data) -> None:
        self.documents = strings(X)
        self.count = len(self.documents)


class Nodes:
    def __init__(self, X: Data) -> None:
        self.nodes = strings(X)
        self.count = len(self.nodes)


class Frame:
    """The columns of a pandas data frame. Those named in `numbers` go as such where they can."""

    def __init__(self, X: Any, numbers: Container[str]) -> None:
        self.count = len(X)
        self.named_columns = [
            (str(name), memory(cells.to_numpy(np.float64, na_value=np.nan)))
            if str(name) in numbers and cells.dtype.kind in "biuf"
            else (str(name), cells.astype(str).where(cells.notna(), "").tolist())
            for name, cells in X.items()
        ]


@dataclass(frozen=True)
class Classes:
    names: list[str]
    places: Array


@dataclass(frozen=True)
class Sets:
    names: list[str]
    sets: list[list[int]]
    against: list[list[str]] | None = None


class Values:
    """Several columns of numbers, for a regression."""

    def __init__(self, y: Array, names: Iterable[object]) -> None:
        self.named_values = [(str(name), memory(own)) for name, own in zip(names, y.T, strict=True)]


class Lineages:
    def __init__(self, y: Data) -> None:
        self.lineages = strings(y, "y")


Content = Dense | Sparse | KernelValues | Sequences | Documents | Nodes | Frame


@dataclass(frozen=True)
class Records:
    content: Content
    targets: Classes | Sets | Values | Lineages | Array | None = None
    weights: Array | None = None
    folds: Array | None = None
    primers: str | None = None


def vectors(X: Any, names: Iterable[str] | None = None) -> Dense | Sparse:
    """`X` has been checked: it is an array of two dimensions, or sparse by rows."""
    return Sparse(X) if sparse.issparse(X) else Dense(X, names)
