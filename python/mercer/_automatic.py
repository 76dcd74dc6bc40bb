"""What the estimators with the command's defaults share. `None` leaves a parameter to the data."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.utils.metaestimators import available_if

from ._estimator import Classifier, Estimator, Problem, Regressor
from ._records import Content
from ._settings import Settings, Text, real_or_none, whole
from ._types import Array, Data, Floats
from .kernels import Kernel


@dataclass(kw_only=True, eq=False, repr=False)
class Automatic(Estimator):
    kernel: str | Kernel | None = None
    cache_size: float = 500

    def _settings(self) -> Settings:
        kernel = None if self.kernel is None else spelling(self.kernel)
        return replace(super()._settings(), kernel=kernel)

    def predict(self, X: Data) -> Array:
        """Each record's class or value; for several labels a record, a matrix of 0 and 1."""
        model, job = self._parts()
        return model._predict(X, job)


def spelling(kernel: str | Kernel) -> str:
    if not isinstance(kernel, str | Kernel):
        raise TypeError(f"kernel must be a string or a Kernel, not {kernel!r}")
    return str(kernel)


@dataclass(kw_only=True, eq=False, repr=False)
class _Supervised(Automatic):
    C: float | None = None
    nu: float | None = None
    loss: str | None = None
    bias: bool = True

    def _settings(self) -> Settings:
        return replace(
            super()._settings(),
            task=self._tasks[self.nu is not None],
            c=real_or_none("C", self.C),
            nu=real_or_none("nu", self.nu),
            loss=self.loss,
            bias=bool(self.bias),
        )


@dataclass(kw_only=True, eq=False, repr=False)
class OfClasses(_Supervised, Classifier):
    multiclass: str | None = None
    cut: float | None = None
    target_precision: float | None = None

    _tasks = ("svc", "nu-svc")
    _balances_weights = True

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def _settings(self) -> Settings:
        return replace(
            super()._settings(),
            multiclass=self.multiclass,
            cut=real_or_none("cut", self.cut),
            target_precision=real_or_none("target_precision", self.target_precision),
        )

    def _with_targets(
        self, content: Content, y: Data, weights: Floats | None, settings: Settings
    ) -> Problem:
        method = self._with_sets if _has_columns(y) else super()._with_targets
        return method(content, y, weights, settings)

    def decision_function(self, X: Data) -> Floats:
        """The scores of `mercer predict`: one for each record, which is above zero for the second
        of two classes, or else one for each class. With `probability=True` they are log-odds."""
        model, job = self._parts()
        return model._decision_function(X, job)

    @available_if(Classifier._has_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Data) -> Floats:
        """The probability of each class, by Platt's method. It needs `probability=True`."""
        model, job = self._parts()
        return model._predict_proba(X, job)

    @available_if(Classifier._has_probabilities)  # type: ignore[untyped-decorator]
    def predict_log_proba(self, X: Data) -> Floats:
        """The logarithm of `predict_proba`."""
        return np.asarray(np.log(self.predict_proba(X)))


@dataclass(kw_only=True, eq=False, repr=False)
class OfValues(_Supervised, Regressor):
    tol: float | None = None
    epsilon: float | None = None

    _tasks = ("svr", "nu-svr")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def _settings(self) -> Settings:
        return replace(super()._settings(), epsilon=real_or_none("epsilon", self.epsilon))

    def _with_targets(
        self, content: Content, y: Data, weights: Floats | None, settings: Settings
    ) -> Problem:
        method = self._with_columns if _has_columns(y) else super()._with_targets
        return method(content, y, weights, settings)


def _has_columns(y: Data) -> bool:
    return np.ndim(y) == 2 and np.shape(y)[1] > 1


@dataclass(kw_only=True, eq=False, repr=False)
class WithText(Automatic):
    recipe: str | None = None
    language: str | None = None
    stem: bool | None = None
    drop_stop_words: bool | None = None
    numbers: str | None = None
    ngram_range: tuple[int, int] | str | None = None
    char_ngram_range: tuple[int, int] | str | None = None
    min_df: int | None = None
    top_terms: int | None = None
    tf: str | None = None
    idf: bool | None = None

    def _settings(self) -> Settings:
        text = Text(
            recipe=self.recipe,
            language=self.language,
            stem=self.stem,
            drop_stop_words=self.drop_stop_words,
            numbers=self.numbers,
            word_ngrams=_lengths("ngram_range", self.ngram_range),
            char_ngrams=_lengths("char_ngram_range", self.char_ngram_range),
            min_df=None if self.min_df is None else whole("min_df", self.min_df),
            top_terms=None if self.top_terms is None else whole("top_terms", self.top_terms),
            term_frequency=self.tf,
            idf=self.idf,
        )
        return replace(super()._settings(), text=text)

    def term_weights(self, *, label: Hashable = None) -> tuple[Array, Floats]:
        """What `mercer weights` gives: the terms or columns, and how much each counts for the
        class `label`. Of two classes the second is the default."""
        return self._model().term_weights(label=label)


def _lengths(name: str, pair: tuple[int, int] | str | None) -> str | None:
    if pair is None or isinstance(pair, str):
        return pair
    if np.shape(pair) != (2,):
        raise ValueError(f"{name} must be two lengths, such as (1, 2), or 'none', not {pair!r}")
    return f"{pair[0]}-{pair[1]}"
