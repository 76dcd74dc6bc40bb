"""A trained model of any kind, and its file."""

import copy
from collections.abc import Hashable
from contextlib import suppress
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import special
from sklearn.utils import check_array

from . import _core
from ._dual import Dual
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
from ._sequence_tools import SequenceTools
from ._types import Array, Data, Floats, Path

_ALONE = Job(n_jobs=1)

#: Of one rank: how many taxa are `known`, and the shares of those that are `right`, `wrong` and
#: `unassigned`; how many are `novel`, and the share `novel_named`. A share of nothing is `None`.
RankFigures = dict[str, float | None]


class Model(SequenceTools):
    """All that prediction needs. It gives what `mercer predict` gives, for any model file.

    It comes from `Model.load`, or is an estimator's `model_`. It pickles as the file's bytes.
    `X` is a list of sequences, documents or names of nodes, or an array, a sparse matrix or a data
    frame. A model of a table finds its columns in a data frame by name.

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
        self._handle.save(path, _ALONE)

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
        """What it takes: `sequences`, `documents`, `nodes`, `vectors` or `precomputed`."""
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
        labels, own = _core.assign(self._handle, Records(Sequences(X)), _share(confidence), job)
        return np.array(labels, dtype=object), np.array(own)

    def _evaluate_lineages(
        self, X: Data, y: Data, confidence: float, job: Job
    ) -> dict[str, RankFigures]:
        records = Records(Sequences(X), Lineages(y))
        return dict(_core.evaluate_lineages(self._handle, records, _share(confidence), job))

    def term_weights(self, *, label: Hashable = None) -> tuple[Array, Floats]:
        """The terms of documents, or the features of vectors, and what each adds to the score of
        the class `label`, from the highest down. Of two classes the second is the default."""
        name = self._name(label) or self._handle.classes[-1]
        terms, weights = _core.term_weights(self._handle, name, Job(self.n_jobs))
        return np.array(terms, dtype=object), np.array(weights)

    def report(
        self, X: Data = None, y: Data = None, *, title: str = "Model", database: Path | None = None
    ) -> str:
        """The HTML page that `mercer report` writes: what the model has learnt and, given records
        with their true labels or values, how well it does on them. `database` names its motifs."""
        return _core.report(self._handle, title, self._labelled(X, y), database, Job(self.n_jobs))

    def _labelled(self, X: Data, y: Data) -> Records | None:
        if (X is None) != (y is None):
            raise ValueError("give both X and y, or neither")
        return None if X is None else Records(self._content(X), self._targets(y))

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
            raise ValueError("the model has no probabilities; train it with probability=True")
        return np.asarray(special.expit(self._score(X, job)[1]))

    def _score(self, X: Data, job: Job) -> tuple[Array, Floats]:
        content = self._content(X)
        places, scores = self._handle.predict(Records(content), job)
        return places, scores.reshape(content.count, len(self._classes))

    def _content(self, X: Data) -> Content:
        kinds = {"sequences": Sequences, "documents": Documents, "nodes": Nodes}
        names = self._handle.feature_names
        if self.kind in kinds:
            return kinds[self.kind](X)  # type: ignore[return-value]
        if self.kind == "precomputed":
            return KernelValues(check_array(X))
        if names is not None and hasattr(X, "to_csv"):
            # The command's own reader then deals with names, categories and missing cells.
            numbers = {name for at, name in enumerate(names) if not self._handle.has_categories(at)}
            return Frame(X, numbers)
        return vectors(check_array(X, "csr", ensure_all_finite="allow-nan"))

    def _targets(self, y: Data) -> Classes | Sets | Values | Lineages | Array:
        if self._handle.has_lineages:
            return Lineages(y)
        y = np.asarray(y)
        if self.task in ("svr", "nu-svr"):
            return Values(y, self._handle.classes) if self._handle.multiclass else memory(y)
        if y.ndim == 2:
            return Sets(self._handle.classes, [np.flatnonzero(row > 0).tolist() for row in y])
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

    def _parts(self) -> tuple["Model", Job]:
        return self, Job(self.n_jobs)

    @cached_property
    def _dual(self) -> Dual:
        return Dual(self._handle)


def _share(confidence: float) -> float:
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
