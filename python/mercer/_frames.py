"""The cells of a pandas, polars or Arrow frame. What its columns mean is left to the reader."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, TypeAlias

import narwhals.stable.v2 as nw
import numpy as np

from ._types import Array, Data, Floats

Table: TypeAlias = nw.DataFrame[Any]
Column: TypeAlias = nw.Series[Any]

#: Whole numbers beyond this would be rounded as doubles.
_EXACT = 2**53
_LISTS = list, tuple, set, np.ndarray


@dataclass(frozen=True)
class Roles:
    """The names of the columns whose use is given."""

    labels: Sequence[str] = ()
    text: Sequence[str] = ()
    sequence: Sequence[str] = ()
    id: Sequence[str] = ()
    group: Sequence[str] = ()
    ignored: Sequence[str] = ()
    categorical: Sequence[str] = ()
    kept: Sequence[str] = ()


def as_table(X: Data) -> Table | None:
    """`X`, if it is a data frame of any kind."""
    table = nw.from_native(usual(X), eager_only=True, pass_through=True)
    return table if isinstance(table, nw.DataFrame) else None


def usual(X: Data) -> Data:
    """Arrow's record batch as a table, in which the names of columns are seen. All else stays."""
    is_batch = type(X).__name__ == "RecordBatch"
    return nw.from_arrow(X, backend="pyarrow").to_native() if is_batch else X


def named(table: Table) -> dict[str, Column]:
    return {str(name): table.get_column(name) for name in table.columns}


def column(X: Data, name: str, parameter: str) -> Data:
    """The column of `X` that a parameter names."""
    table = as_table(X)
    if table is None:
        raise TypeError(f"{parameter} names a column, but X is no data frame")
    if name not in (columns := named(table)):
        raise ValueError(f"{parameter} names the column {name!r}, which is not among {[*columns]}")
    return columns[name]


def listed(cells: Data) -> list[Any]:
    """A column of any kind as a list, with `None` where a series has no value."""
    series = nw.from_native(cells, series_only=True, pass_through=True)
    if isinstance(series, nw.Series):
        pairs = zip(series.to_list(), series.is_null().to_list(), strict=True)
        return [None if is_null else cell for cell, is_null in pairs]
    return cells.tolist() if hasattr(cells, "tolist") else list(cells)


def is_one_sequence(X: Data) -> bool:
    """Whether it is Biopython's `Seq` or `SeqRecord`, which would pass for a list of letters."""
    return hasattr(type(X), "reverse_complement")


def letters(cell: Any) -> Any:
    """The string of bytes, or of Biopython's `Seq` or `SeqRecord`. All else stays as it is."""
    cell = getattr(cell, "seq", cell)
    is_bytes = hasattr(cell, "__bytes__") and not isinstance(cell, str)
    return bytes(cell).decode() if is_bytes else cell


def cells_of(series: Column, takes_booleans: bool) -> Floats | list[str] | None:
    """Numbers with NaN for gaps, or else the text that a file would have. `None` if a cell holds a
    list or the like. `takes_booleans` says whether those are numbers."""
    if series.dtype == nw.Duration:
        series = series.dt.total_milliseconds() / 1000
    if series.dtype.is_numeric() or (takes_booleans and series.dtype == nw.Boolean):
        is_whole = series.dtype.is_integer()
        numbers = np.asarray((series if is_whole else series.cast(nw.Float64)).to_numpy(), float)
        if not (is_whole and np.any(np.abs(numbers) >= _EXACT)):
            return numbers
    cells = listed(series)
    if any(issubclass(kind, (dict, *_LISTS)) for kind in {*map(type, cells)}):
        return None
    return [
        cell if type(cell) is str else "" if cell is None else str(letters(cell)) for cell in cells
    ]


def holds_codes(series: Column) -> bool:
    """Whether its type says that it holds categories, though all of them look like numbers."""
    if series.dtype not in (nw.Categorical, nw.Enum):
        return False
    try:
        np.array(series.drop_nulls().unique().to_list(), dtype=float)
    except (TypeError, ValueError):
        return False
    return True


@dataclass(frozen=True)
class Labelling:
    """The `y` of a frame: the names of its columns, and its values in the rows that have any."""

    names: list[str]
    values: Data
    is_known: Array


def labelling(table: Table, y: Data) -> Labelling:
    """`y` is the name of a column, a list of names, or the values. A column of lists becomes a
    column of booleans for each label."""
    columns = named(table)
    if np.isscalar(y):
        y = column(table, str(y), "y")
    elif isinstance(y, list) and 0 < len(y) != len(table) and all(str(own) in columns for own in y):
        y = table[:, [list(columns).index(str(name)) for name in y]]
    if (several := as_table(y)) is not None:
        y = several[:, 0] if len(several.columns) == 1 else several.to_native()
    shape = y.shape if hasattr(y, "shape") else np.shape(y)
    if shape[0] != len(table):
        raise ValueError(
            f"X and y have inconsistent numbers of samples: {len(table)} and {shape[0]}"
        )
    if len(shape) == 2 and shape[1] > 1:
        return Labelling([] if several is None else [*named(several)], y, np.full(len(table), True))
    cells, name = listed(np.ravel(y) if len(shape) == 2 else y), getattr(y, "name", None)
    is_known = np.array([not _is_missing(cell) for cell in cells], dtype=bool)
    cells = [*compress(cells, is_known)]
    if not any(isinstance(cell, _LISTS) for cell in cells):
        values = np.array(cells)
    else:
        sets = [{*map(str, cell if isinstance(cell, _LISTS) else [cell])} for cell in cells]
        has = {label: [label in own for own in sets] for label in sorted(set().union(*sets))}
        values = nw.from_dict(has, backend=table.implementation).to_native()
    return Labelling([] if name in (None, "") else [str(name)], values, is_known)


def _is_missing(cell: Any) -> bool:
    if isinstance(cell, float | np.floating):
        return bool(np.isnan(cell))
    return cell is None or (isinstance(cell, str) and not cell)
