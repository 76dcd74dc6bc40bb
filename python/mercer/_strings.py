"""Estimators on lists of strings."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.utils.metaestimators import available_if

from ._estimator import Classifier, Estimator, Problem, Regressor
from ._records import Content, Documents, Sequences
from ._sequence_tools import SequenceTools
from ._settings import Settings, Text, real_or_none, whole
from ._types import Array, Data, Floats
from .kernels import Kernel


@dataclass(kw_only=True, eq=False, repr=False)
class OnStrings(Estimator):
    kernel: str | Kernel | None = None
    C: float | None = None
    cache_size: float = 500

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _settings(self) -> Settings:
        if not isinstance(self.kernel, str | Kernel | None):
            raise TypeError(f"kernel must be a string or a Kernel, not {self.kernel!r}")
        kernel = None if self.kernel is None else str(self.kernel)
        return replace(super()._settings(), kernel=kernel, c=real_or_none("C", self.C))

    def predict(self, X: Data) -> Array:
        """Each record's class or value; for several labels a record, a matrix of 0 and 1."""
        model, job = self._parts()
        return model._predict(X, job)


@dataclass(kw_only=True, eq=False, repr=False)
class OnSequences(OnStrings, SequenceTools):
    alphabet: str | None = None

    _kinds = ("sequences",)

    def _content(self, X: Data) -> Content:
        return Sequences(X)

    def _settings(self) -> Settings:
        return replace(super()._settings(), alphabet=self.alphabet)


@dataclass(kw_only=True, eq=False, repr=False)
class OfClasses(Classifier, OnStrings):
    cache_size: float = 500
    multiclass: str | None = None

    _tasks = ("svc", "nu-svc")
    _balances_weights = True

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def _settings(self) -> Settings:
        return replace(super()._settings(), multiclass=self.multiclass)

    def _with_targets(
        self, content: Content, y: Data, weights: Floats | None, settings: Settings
    ) -> Problem:
        has_columns = np.ndim(y) == 2 and np.shape(y)[1] > 1
        method = self._with_sets if has_columns else super()._with_targets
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
class SequenceSVC(OfClasses, OnSequences):
    """Classifies DNA, RNA, proteins or other sequences. `X` is a list of strings.

    `y` holds a class for each, or a column of 0 and 1 for each label.

    Parameters
    ----------
    kernel : str or Kernel, default=None
        Such as `mercer.kernels.Gkm(l=10, k=6)` or "gkm:l=10,k=6". `None` is "auto": for DNA and
        RNA a sum whose weights are learnt, `alignment` for proteins, and `spectrum` for other
        letters. "auto:gkm+degree" learns the weights of a sum of your own.
    C : float, default=None
        The cost of a training error. `None` is 1, or 10 for taxa and families under "auto". It lets
        cross-validation choose the weight and the cut that find a rare class, unless `class_weight`
        is set.
    alphabet : str, default=None
        "dna", "rna", "protein", or the letters. `None` tells it from the sequences.
    multiclass : {"ovr", "ovo"}, default=None
        How more than two classes are split. `None` is one-vs-rest.
    class_weight : dict or "balanced", default=None
        Factors on C for the classes. "balanced" counts the sample weights.
    probability : bool, default=False
        Whether to fit probabilities, on five folds that `random_state` draws.
    cache_size : float, default=500
        The solver's megabytes.
    tol, shrinking, max_iter, verbose, n_jobs
        As in `SVC`.

    Attributes
    ----------
    model_, classes_, support_, n_support_, dual_coef_, intercept_, n_iter_, fit_status_
        As in `SVC`, but that one-vs-rest has a row of `dual_coef_` for each class.
    """

    __module__ = "mercer"


@dataclass(kw_only=True, eq=False, repr=False)
class SequenceSVR(Regressor, OnSequences):
    """Predicts a number from a sequence. `X` is a list of strings.

    `y` may have several columns, which are learnt at once, each in its own units.

    Parameters
    ----------
    C : float, default=None
        The cost of an error. `None` is the standard deviation of `y`, so that its unit does not
        matter.
    epsilon : float, default=None
        The largest error that costs nothing, in the units of `y`. `None` is a tenth of that
        deviation; beside a given `C` it is 0.1, if that is less than the deviation.
    tol : float, default=None
        `None` is 0.001, times that deviation unless `C` is given.
    kernel, alphabet, cache_size, shrinking, max_iter, verbose, n_jobs
        As in `SequenceSVC`.
    """

    __module__ = "mercer"
    kernel: str | Kernel | None = None
    cache_size: float = 500
    tol: float | None = None
    epsilon: float | None = None

    _tasks = ("svr", "nu-svr")

    def _settings(self) -> Settings:
        return replace(super()._settings(), epsilon=real_or_none("epsilon", self.epsilon))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def _with_targets(
        self, content: Content, y: Data, weights: Floats | None, settings: Settings
    ) -> Problem:
        has_columns = np.ndim(y) == 2 and np.shape(y)[1] > 1
        method = self._with_columns if has_columns else super()._with_targets
        return method(content, y, weights, settings)


@dataclass(kw_only=True, eq=False, repr=False)
class TextSVC(OfClasses):
    """Classifies documents. `X` is a list of strings, and the vocabulary is part of the model.

    `y` holds a class for each, or a column of 0 and 1 for each label. A parameter that is `None`
    has the default of the `mercer` command.

    Parameters
    ----------
    kernel : str or Kernel, default=None
        `None` is `linear`, whose model holds weights and none of the documents.
    recipe : {"rich", "plain"}, default=None
        Words, their pairs and runs of characters, weighed by what they tell of the class; or words
        by tf-idf. `None` is "rich" for the linear kernel, unless n-grams, `tf`, `idf` or
        `top_terms` are given.
    loss : {"hinge", "squared"}, default=None
        What slack costs. `None` is "squared" under the rich recipe.
    language : str, default=None
        Such as "english": words are then stemmed, and stop words dropped.
    stem, drop_stop_words : bool, default=None
        Turn those off.
    numbers : str, default=None
        What becomes of numbers, as `--numbers` says.
    ngram_range, char_ngram_range : (int, int), default=None
        The least and the greatest length of n-grams of words, and of characters.
    min_df : int, default=None
        The fewest training documents that must hold a term.
    top_terms : int, default=None
        How many terms to keep, by information gain.
    tf : {"log", "raw", "binary"}, default=None
        What repeats of a term weigh.
    idf : bool, default=None
        Whether rare terms weigh more.
    C, multiclass, class_weight, probability, cache_size, tol, shrinking, max_iter, verbose, n_jobs
        As in `SequenceSVC`.
    """

    __module__ = "mercer"
    recipe: str | None = None
    loss: str | None = None
    language: str | None = None
    stem: bool | None = None
    drop_stop_words: bool | None = None
    numbers: str | None = None
    ngram_range: tuple[int, int] | None = None
    char_ngram_range: tuple[int, int] | None = None
    min_df: int | None = None
    top_terms: int | None = None
    tf: str | None = None
    idf: bool | None = None

    _kinds = ("documents",)

    def _content(self, X: Data) -> Content:
        return Documents(X)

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
        return replace(super()._settings(), text=text, loss=self.loss)

    def term_weights(self, *, label: Hashable = None) -> tuple[Array, Floats]:
        """The terms, and what each adds to the score of the class `label`, from the highest down.
        Of two classes the second is the default."""
        return self._model().term_weights(label=label)


def _lengths(name: str, pair: tuple[int, int] | None) -> str | None:
    if pair is not None and np.shape(pair) != (2,):
        raise ValueError(f"{name} must be two lengths, such as (1, 2), not {pair!r}")
    return None if pair is None else f"{pair[0]}-{pair[1]}"
