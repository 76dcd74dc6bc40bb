"""Records in the forms that Rust reads. An array is copied only if its layout calls for that."""

import os
from collections.abc import Container, Iterable, Mapping
from collections.abc import Set as AbstractSet
from dataclasses import astuple, dataclass, replace
from itertools import count
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from ._fasta import Fasta
from ._frames import (
    Labelling,
    Roles,
    Table,
    as_table,
    cells_of,
    holds_codes,
    is_one_sequence,
    letters,
    listed,
    named,
)
from ._types import Array, Data

#: What would pass for a list of strings, and be misread.
NO_LISTS = str, bytes, os.PathLike, Mapping, AbstractSet, Fasta


def memory(array: Data, dtype: DTypeLike = np.float64) -> Array:
    """The bytes of an array, row by row."""
    return np.require(array, dtype, ["C", "A", "E"]).reshape(-1).view(np.uint8)


def strings(X: Data, name: str = "X") -> list[str]:
    """The strings of a list, an array, a series, or a table of one column."""
    if isinstance(X, NO_LISTS) or is_one_sequence(X):
        raise TypeError(
            f"{name} must be a list of strings, not a {type(X).__name__}; for a file of sequences, "
            "give mercer.read_fasta(path).sequences"
        )
    table = as_table(X)
    if table is not None or getattr(X, "ndim", 1) != 1:
        if len(X.shape) != 2 or X.shape[1] != 1 or sparse.issparse(X):
            raise ValueError(
                f"{name} must be one column of strings, but it has the shape {X.shape}; "
                "mercer.TableSVC and mercer.TableSVR take a whole data frame"
            )
        X = np.asarray(X, dtype=object)[:, 0] if table is None else table[:, 0]
    found = listed(X)
    if set(map(type, found)) <= {str} and all(map(str.isascii, found)):
        return found
    found = [*map(letters, found)]
    for place, one in enumerate(found):
        if isinstance(one, str):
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
    """The columns of a data frame, for the command's reader of tables.

    The columns of the labels show it only which rows have one, so that it leaves the others out:
    the labels themselves come as targets. Booleans are numbers in the columns named in `numbers`.
    """

    def __init__(
        self,
        table: Table,
        roles: Roles,
        labels: Labelling | None,
        has_values: bool,
        numbers: Container[str] = (),
    ) -> None:
        self.count, self.roles = len(table), roles
        given, marks = named(table), {}
        if labels is not None:
            names = labels.names if has_values or len(labels.names) == 1 else []
            spare = (name for at in count() if (name := "label" + "_" * at) not in given)
            marks = dict.fromkeys(
                names or [next(spare)], np.where(labels.is_known, "1", "").tolist()
            )
            given = {name: own for name, own in given.items() if name not in labels.names}
            self.count, self.roles = labels.is_known.sum(), replace(roles, labels=[*marks])
        columns = {
            name: [""] * len(table) if name in roles.ignored else cells_of(own, name in numbers)
            for name, own in given.items()
        }
        self.nested = [name for name, cells in columns.items() if cells is None]
        self.named_columns = [
            (name, cells if isinstance(cells, list) else memory(cells))
            for name, cells in (columns | marks).items()
            if cells is not None
        ]

    @classmethod
    def to_learn_from(
        cls, table: Table, roles: Roles, labels: Labelling | None, has_values: bool
    ) -> Self:
        taken = {name for names in astuple(roles) for name in names}
        free = named(table).keys() - taken - {*(labels.names if labels else ())}
        codes = [name for name, own in named(table).items() if name in free and holds_codes(own)]
        roles = replace(roles, categorical=[*roles.categorical, *codes])
        frame = cls(table, roles, labels, has_values)
        if frame.nested:
            raise TypeError(
                f"the column {frame.nested[0]!r} holds lists or the like; spread it over several "
                "columns, or leave it out with `ignore_column`"
            )
        return frame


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
    groups: list[str] | None = None
    primers: str | None = None


def vectors(X: Any, names: Iterable[str] | None = None) -> Dense | Sparse:
    """`X` has been checked: it is an array of two dimensions, or sparse by rows."""
    return Sparse(X) if sparse.issparse(X) else Dense(X, names)
