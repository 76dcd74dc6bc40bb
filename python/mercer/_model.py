"""A trained model of any kind, and its file."""

import copy
import json
from collections.abc import Hashable
from contextlib import suppress
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import special
from sklearn.exceptions import NotFittedError
from sklearn.utils import check_array

from . import _core
from ._dual import Dual
from ._frames import Labelling, Roles, Table, as_table, column, labelling, named
from ._job import Job
from ._records import (
    Classes,
    Content,
    Documents,
    Frame,
    KernelValues,
    Lineages,
    Nodes,
    Records,
    Sequences,
    Sets,
    Values,
    memory,
    vectors,
)
from ._report import Report
from ._sequence_tools import SequenceTools
from ._types import Array, Data, Floats, Path

_ALONE = Job(n_jobs=1)
_STRINGS: dict[str, type[Sequences | Documents | Nodes]] = {
    "sequences": Sequences,
    "documents": Documents,
    "nodes": Nodes,
}

#: Of one rank: how many taxa are `known`, and the shares of those that are `right`, `wrong` and
#: `unassigned`; how many are `novel`, and the share `novel_named`. A share of nothing is `None`.
RankFigures = dict[str, float | None]


class Model(SequenceTools):
    """All that prediction needs. It gives what `mercer predict` gives, for any model file.

    It comes from `Model.load`, or is an estimator's `model_`. It pickles as the file's bytes.
    `X` is a list of sequences, documents or names of nodes, or an array, a sparse matrix or a data
    frame. A model of a table finds its columns by name, in a pandas, polars or Arrow frame.

    `n_jobs` sets the threads, as in the estimators.
    """

    __module__ = "mercer"
    n_jobs: int | None = None
    _handle: _core.Model
    _classes: Array

    def __init__(self) -> None:
        raise TypeError("a Model comes from Model.load, or from an estimator's fit")

    @classmethod
    def _of(cls, handle: _core.Model, classes: Array | None = None) -> Self:
        model = cls.__new__(cls)
        model._handle = handle
        model._classes = _as_labels(handle.classes) if classes is None else classes
        return model

    @classmethod
    def load(cls, path: Path) -> Self:
        """Reads a model file of Mercer, LIBSVM or LS-GKM."""
        return cls._of(_core.Model.load(path, _ALONE))

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        """Reads what `to_bytes` gave."""
        return cls._of(_core.Model.from_bytes(content, _ALONE))

    def save(self, path: Path) -> None:
        """Writes the file that the `mercer` command reads, whole or not at all.

        A name that promises another format, such as `.json` or `.pkl`, is refused.
        """
        self._handle.save(path, None, _ALONE)

    def to_bytes(self) -> bytes:
        """The content of that file."""
        return self._handle.to_bytes(_ALONE)

    def __getstate__(self) -> dict[str, Any]:
        return {"file": self.to_bytes(), "classes": self._classes, "n_jobs": self.n_jobs}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._handle = _core.Model.from_bytes(state["file"], _ALONE)
        self._classes, self.n_jobs = state["classes"], state["n_jobs"]

    def __copy__(self) -> Self:
        twin = self._of(self._handle, self._classes)
        twin.n_jobs = self.n_jobs
        return twin

    def __deepcopy__(self, memo: object) -> Self:
        return copy.copy(self)

    def __repr__(self) -> str:
        return f"<mercer.Model: {self.task} on {self.kind}, {self.kernel}>"

    @property
    def task(self) -> str:
        """`svc`, `nu-svc`, `svr`, `nu-svr` or `one-class`."""
        return self._handle.task

    @property
    def kind(self) -> str:
        """What it takes: `sequences`, `documents`, `nodes`, `vectors`, `precomputed`, or
        `fields`, which are several kinds of column."""
        return self._handle.kind

    @property
    def kernel(self) -> str:
        """The kernel as the command spells it, with the value of every key."""
        return self._handle.kernel

    @property
    def classes(self) -> Array:
        """The classes, in the order of the scores. Of two, the second scores above zero."""
        return self._classes

    def decision_function(self, X: Data) -> Floats:
        """One score for each record or, with more than two classes, one for each class.

        In one-vs-one a class scores its votes. With probabilities, scores are log-odds.
        """
        return self._decision_function(X, Job(self.n_jobs))

    def predict(self, X: Data) -> Array:
        """Each record's class or value; for several labels a record, a matrix of 0 and 1.

        A record whose best score is under the model's threshold gets `None`. A model of lineages
        gives those of `assign`.
        """
        return self._predict(X, Job(self.n_jobs))

    def predict_proba(self, X: Data) -> Floats:
        """The probability of each class, if the model was trained with probabilities."""
        return self._predict_proba(X, Job(self.n_jobs))

    def assign(self, X: Data, *, confidence: float = _core.CONFIDENCE) -> tuple[Array, Floats]:
        """Of a model of lineages: each read's lineage down to the last rank that reaches
        `confidence`, or `None` if none does; and the confidence of that rank."""
        return self._assign(X, confidence, Job(self.n_jobs))

    def _assign(self, X: Data, confidence: float, job: Job) -> tuple[Array, Floats]:
        if (content := self._content(X)).count == 0:
            return np.empty(0, object), np.empty(0)
        labels, own = _core.assign(self._handle, Records(content), as_share(confidence), job)
        return np.array(labels, dtype=object), np.array(own)

    def _evaluate_lineages(
        self, X: Data, y: Data, confidence: float, job: Job
    ) -> dict[str, RankFigures]:
        records = Records(Sequences(X), Lineages(y))
        return dict(_core.evaluate_lineages(self._handle, records, as_share(confidence), job))

    def term_weights(self, *, label: Hashable = None) -> tuple[Array, Floats]:
        """The terms of documents, or the features of vectors, and what each adds to the score of
        the class `label`, from the highest down. Of two classes the second is the default.

        A table whose kernel is not linear, or that has several kinds of column, first gives how much
        each column counts.
        """
        name = self._name(label) or self._handle.classes[-1]
        terms, weights = _core.term_weights(self._handle, name, Job(self.n_jobs))
        return np.array(terms, dtype=object), np.array(weights)

    def evaluate(self, X: Data, y: Data) -> dict[str, Any]:
        """What `mercer eval --json` writes of these records. `y` may name a column of a frame."""
        return self._evaluate(X, y, Job(self.n_jobs))

    def _evaluate(self, X: Data, y: Data, job: Job) -> dict[str, Any]:
        if self._handle.has_lineages:
            return {"ranks": self._evaluate_lineages(X, y, _core.CONFIDENCE, job)}
        records = self._labelled(X, y)
        if records is None:
            raise ValueError("give both X and y")
        return dict(json.loads(_core.evaluate(self._handle, records, job)))

    def report(
        self, X: Data = None, y: Data = None, *, title: str = "Model", database: Path | None = None
    ) -> Report:
        """The page that `mercer report` writes: what the model has learnt and, given records with
        their true labels or values, how well it does on them. `database` names its motifs."""
        return self._report(X, y, title, database, Job(self.n_jobs))

    def _report(self, X: Data, y: Data, title: str, database: Path | None, job: Job) -> Report:
        return Report(_core.report(self._handle, title, self._labelled(X, y), database, job))

    def _labelled(self, X: Data, y: Data) -> Records | None:
        if (X is None) != (y is None):
            raise ValueError("give both X and y, or neither")
        if X is None:
            return None
        if self._handle.has_lineages or (table := self._table(X)) is None:
            return Records(self._content(X), self._targets(y))
        labels = labelling(table, y)
        return Records(self._frame(table, labels), self._targets(labels.values))

    def _decision_function(self, X: Data, job: Job) -> Floats:
        scores = self._score(X, job)[1]
        return scores if self._handle.multiclass else scores[:, 1].copy()

    def _predict(self, X: Data, job: Job) -> Array:
        if self._handle.has_lineages:
            return self._assign(X, _core.CONFIDENCE, job)[0]
        places, scores = self._score(X, job)
        if self.task in ("svr", "nu-svr"):
            return scores if self._handle.multiclass else scores[:, 1].copy()
        threshold = self._handle.threshold
        if self._handle.multiclass == "multi-label":
            return (scores > (threshold or 0.0)).astype(np.int64)
        may_abstain = self._handle.multiclass and threshold is not None
        labels = np.array([*self._classes.tolist(), None]) if may_abstain else self._classes
        return labels.take(places)

    def _predict_proba(self, X: Data, job: Job) -> Floats:
        if not self._handle.has_probabilities:
            raise NotFittedError("the model has no probabilities; train it with probability=True")
        return np.asarray(special.expit(self._score(X, job)[1]))

    def _score(self, X: Data, job: Job) -> tuple[Array, Floats]:
        content = self._content(X)
        if content.count == 0:
            return np.empty(0, np.intp), np.empty((0, len(self._classes)))
        places, scores = self._handle.predict(Records(content), job)
        return places, scores.reshape(content.count, len(self._classes))

    def _content(self, X: Data) -> Content:
        if (table := self._table(X)) is not None:
            return self._frame(table, None)
        if self.kind in _STRINGS:
            return _STRINGS[self.kind](X)
        if self.kind == "fields":
            raise TypeError("the model reads several kinds of column, so X must be a data frame")
        if self.kind == "precomputed":
            return KernelValues(check_array(X))
        return vectors(check_array(X, "csr", ensure_all_finite="allow-nan", ensure_min_samples=0))

    def _table(self, X: Data) -> Table | None:
        """`X`, if it is a frame in which the command's reader has to find the columns."""
        table = as_table(X)
        if table is None or self._handle.has_columns:
            return table
        return table if self.kind in _STRINGS and len(table.columns) > 1 else None

    def _frame(self, table: Table, labels: Labelling | None) -> Frame:
        numbers = {*self._handle.numeric_columns}
        return Frame(table, Roles(), labels, self.task in ("svr", "nu-svr"), numbers)

    def _targets(self, y: Data) -> Classes | Sets | Values | Lineages | Array:
        if self._handle.has_lineages:
            return Lineages(y)
        if isinstance(y, str):
            raise TypeError("y names a column, but this model does not read X by its columns")
        names, is_regression = self._handle.classes, self.task in ("svr", "nu-svr")
        if (table := as_table(y)) is not None and named(table).keys() & names:
            if is_regression:
                y = np.column_stack([column(table, name, "the model").to_numpy() for name in names])
            else:
                names = [*named(table)]
        y = np.asarray(y)
        if is_regression:
            return Values(y, names) if self._handle.multiclass else memory(y)
        if y.ndim == 2:
            return Sets(names, [np.flatnonzero(row > 0).tolist() for row in y])
        own, places = np.unique(y, return_inverse=True)
        known = dict(zip(self._classes.tolist(), self._handle.classes, strict=True))
        names = [known.get(label, str(label)) for label in own.tolist()]
        return Classes(names, memory(places, np.uintp))

    def _name(self, label: Hashable) -> str | None:
        """What the file calls a class."""
        labels: list[Hashable] = self._classes.tolist()
        if label is None and not self._handle.multiclass:
            return None
        if label not in labels:
            raise ValueError(f"label must be one of {self._classes}, not {label!r}")
        return self._handle.classes[labels.index(label)]

    @property
    def _labels(self) -> dict[str, Hashable]:
        """The class of each name in the file."""
        return dict(zip(self._handle.classes, self._classes.tolist(), strict=True))

    def _misfit(self, path: Path, kind: type) -> ValueError:
        return ValueError(
            f"{path} holds {self!r}, which {kind.__name__} cannot stand for; "
            "open it with mercer.Model.load"
        )

    def _parts(self) -> tuple["Model", Job]:
        return self, Job(self.n_jobs)

    @cached_property
    def _dual(self) -> Dual:
        return Dual(self._handle)


def as_share(confidence: float) -> float:
    if not 0 <= confidence <= 1:
        raise ValueError(f"confidence must be from 0 to 1, not {confidence}")
    return confidence


def _as_labels(names: list[str]) -> Array:
    """A file holds names. They come back as numbers or as booleans if that keeps them apart."""
    if set(names) == {"False", "True"}:
        return np.array([name == "True" for name in names])
    for kind in (np.int64, np.float64):
        with suppress(ValueError, OverflowError):
            numbers = np.array(names).astype(kind)
            spelt = [name.removeprefix("+") for name in names] == numbers.astype(str).tolist()
            if spelt and np.isfinite(numbers).all() and len(set(numbers)) == len(names):
                return numbers
    return np.array(names)
