"""Estimators on data frames, which the command's own reader reads."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from sklearn.base import OutlierMixin
from sklearn.utils import check_array

from ._automatic import OfClasses, OfValues, WithText
from ._estimator import Problem
from ._frames import Roles, as_table, column, labelling, listed
from ._records import NO_LISTS, Content, Dense, Frame, vectors
from ._settings import Settings, real_or_none
from ._types import Array, Data, Floats

Names = str | Sequence[str] | None


@dataclass(kw_only=True, eq=False, repr=False)
class OnTables(WithText):
    text_column: Names = None
    sequence_column: str | None = None
    id_column: str | None = None
    ignore_column: Names = None
    categorical_column: Names = None
    keep_column: Names = None
    scale: str | None = None
    alphabet: str | None = None

    _kinds = ("vectors", "sequences", "documents", "fields")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _settings(self) -> Settings:
        return replace(super()._settings(), scale=self.scale, alphabet=self.alphabet)

    def _roles(self) -> Roles:
        return Roles(
            text=_names(self.text_column),
            sequence=_name(self.sequence_column),
            id=_name(self.id_column),
            ignored=_names(self.ignore_column),
            categorical=_names(self.categorical_column),
            kept=_names(self.keep_column),
        )

    def _content(self, X: Data) -> Content:
        if isinstance(X, Frame):
            return X
        if isinstance(X, NO_LISTS) or hasattr(type(X), "columns"):
            raise TypeError(
                f"X must be a data frame or an array in memory, not a {type(X).__name__}"
            )
        if self._roles() != Roles():
            raise TypeError("the parameters name columns, but X is no data frame")
        return vectors(check_array(X, "csr", ensure_all_finite="allow-nan"))

    def _problem(self, X: Data, y: Data, sample_weight: Data, groups: Data = None) -> Problem:
        if (table := as_table(X)) is None:
            problem = super()._problem(X, y, sample_weight, groups)
            if self.scale is None and isinstance(problem.records.content, Dense):
                return replace(problem, settings=replace(problem.settings, scale="standard"))
            return problem
        roles = self._roles()
        if isinstance(sample_weight, str):
            roles = replace(roles, ignored=[*roles.ignored, sample_weight])
            sample_weight = column(table, sample_weight, "sample_weight")
        if isinstance(groups, str):
            roles, groups = replace(roles, group=[groups]), None
        labels = None if y is None else labelling(table, y)
        frame = Frame.to_learn_from(table, roles, labels, self._tasks[0] == "svr")
        rows = np.arange(len(table)) if labels is None else np.flatnonzero(labels.is_known)
        sample_weight = of_rows(sample_weight, rows, len(table), "sample_weight")
        groups = of_rows(groups, rows, len(table), "groups")
        problem = super()._problem(frame, labels and labels.values, sample_weight, groups)
        return replace(problem, rows=rows)

    @property
    def support_(self) -> Array:
        """There is none, as the model knows records by their ids."""
        raise AttributeError("a model of a table knows its records by their ids, not their places")


def of_rows(cells: Data, rows: Array, count: int, name: str) -> Data:
    """Of a cell for each of so many rows, those of some."""
    if cells is None or np.isscalar(cells):
        return cells
    if len(cells := listed(cells)) != count:
        raise ValueError(f"{name} has {len(cells)} values, but X has {count} rows")
    return [cells[row] for row in rows]


def _name(name: str | None) -> tuple[str, ...]:
    return () if name is None else (str(name),)


def _names(names: Names) -> tuple[str, ...]:
    return () if names is None else tuple(map(str, np.atleast_1d(names)))


class _Scored(OnTables):
    def score(self, X: Data, y: Data, sample_weight: Data = None) -> float:
        """The accuracy or R², over the rows that have a label. `y` is as in `fit`."""
        if (table := as_table(X)) is not None:
            labels = labelling(table, y)
            rows = np.flatnonzero(labels.is_known)
            sample_weight = of_rows(sample_weight, rows, len(table), "sample_weight")
            X, y = table[rows].to_native(), labels.values
        return float(super().score(X, y, sample_weight))


@dataclass(kw_only=True, eq=False, repr=False)
class TableSVC(_Scored, OfClasses):
    """Classifies the rows of a pandas, polars or Arrow frame, as `mercer train` does a file's.

    Columns may hold numbers, categories, dates, text or sequences, and cells may be missing. They
    are found by name ever after. An array is taken for columns of numbers.

    `y` is the name of a column or a class for each row; for several labels a record, a column of
    lists, or columns of 0 and 1. A row with no label is left out. `sample_weight` may name a
    column too. `verbose=True` tells how each column is read.

    Parameters
    ----------
    text_column, sequence_column, id_column : str, default=None
        The columns with those roles, where names and cells do not show it. Text may be a list.
    ignore_column, categorical_column, keep_column : str or list of str, default=None
        Columns that are not read; that hold categories, though they look like numbers and their
        type is not categorical; and that are features, though they look like ids.
    scale : {"standard", "minmax", "max", "none"}, default=None
        How numbers are scaled. `None` is "standard".
    kernel : str or Kernel, default=None
        `None` gives each kind of column its own, and learns their weights.
    multiclass : {"ovr", "ovo"}, default=None
        `None` is one-vs-one for numbers and categories.

    The other parameters are those of `SequenceSVC` and `TextSVC`.
    """

    __module__ = "mercer"


@dataclass(kw_only=True, eq=False, repr=False)
class TableSVR(_Scored, OfValues):
    """Predicts numbers from the rows of a frame. `y` may be, or name, several columns.

    It reads the frame as `TableSVC` does, and has the parameters of `SequenceSVR` too.
    """

    __module__ = "mercer"
    tol: float | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class TableOneClassSVM(OutlierMixin, OnTables):
    """Finds the rows of a frame that are unlike the training ones, as `--task one-class` does.

    It reads the frame as `TableSVC` does.

    Parameters
    ----------
    nu : float, default=None
        About this share of new records like the training ones are refused. `None` is 0.5.
    cut : float, default=None
        What is taken off the scores. `None` fits it to that share, and 0 gives LIBSVM's model.
    """

    __module__ = "mercer"
    nu: float | None = None
    cut: float | None = None

    _tasks = ("one-class",)

    def _settings(self) -> Settings:
        nu, cut = real_or_none("nu", self.nu), real_or_none("cut", self.cut)
        return replace(super()._settings(), nu=nu, cut=cut)

    def fit(self, X: Data, y: Data = None, sample_weight: Data = None) -> Self:
        """Learns what the records are like. `y` is not used."""
        return super().fit(X, None, sample_weight)

    def decision_function(self, X: Data) -> Floats:
        """A value for each record, which is above zero for an inlier."""
        model, job = self._parts()
        return model._decision_function(X, job)

    def predict(self, X: Data) -> Array:
        """1 for an inlier, and -1 for an outlier."""
        return np.where(self.decision_function(X) > 0, 1, -1)
