"""A model's coefficients, in the arrangement that scikit-learn documents for its own."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from . import _core
from ._job import Job
from ._types import Array, Floats


def pair_sign(handle: _core.Model) -> float:
    """Of more than two classes, scikit-learn's pairs favour the earlier and Mercer's the later."""
    return -1.0 if handle.multiclass == "one-vs-one" else 1.0


class Dual:
    """The support vectors are listed class by class."""

    def __init__(self, handle: _core.Model) -> None:
        terms = handle.terms()
        self._handle, self._ids = handle, terms["ids"]
        is_classifier = handle.task in ("svc", "nu-svc")
        self._class_count = len(handle.classes) if is_classifier else 1
        classes = np.array(terms["classes"], dtype=np.intp) * is_classifier
        self._order = np.argsort(classes, kind="stable")
        self._classes = classes[self._order]
        self.intercepts: Floats = pair_sign(handle) * terms["biases"]
        places = terms["function"], np.argsort(self._order)[terms["vector"]]
        self._functions = sparse.coo_array(
            (pair_sign(handle) * terms["coefficient"], places),
            shape=(len(self.intercepts), len(classes)),
        )

    @cached_property
    def sizes(self) -> Array:
        return np.bincount(self._classes, minlength=self._class_count).astype(np.int32)

    @cached_property
    def support(self) -> Array:
        """Records from memory are numbered from 1."""
        return np.array(self._ids, dtype=np.int32)[self._order] - 1

    @cached_property
    def coefficients(self) -> Floats:
        """In one-vs-one a vector has a row for each class but its own."""
        terms = self._functions
        if self._handle.multiclass != "one-vs-one":
            return np.asarray(terms.toarray())
        own = self._classes[terms.col]
        earlier, later = (side[terms.row] for side in np.triu_indices(self._class_count, 1))
        table = np.zeros((self._class_count - 1, len(self._classes)))
        table[np.where(own == earlier, later - 1, earlier), terms.col] = terms.data
        return table

    @cached_property
    def vectors(self) -> Any:
        parts = self._handle.vectors(Job(n_jobs=1))
        if parts is None:
            raise AttributeError("the model scales or codes its features, so it has no plain ones")
        return sparse.csr_array(parts[0], shape=parts[1])[self._order]

    @cached_property
    def dense_vectors(self) -> Floats:
        return np.asarray(self.vectors.toarray())

    @cached_property
    def planes(self) -> Any:
        return self._functions.tocsr() @ self.vectors
