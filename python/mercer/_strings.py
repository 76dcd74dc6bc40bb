"""Estimators on lists of strings."""

from dataclasses import dataclass, replace
from typing import Any

from ._automatic import Automatic, OfClasses, OfValues, WithText
from ._records import Content, Documents, Sequences
from ._sequence_tools import SequenceTools
from ._settings import Settings
from ._types import Data


class OnStrings(Automatic):
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


@dataclass(kw_only=True, eq=False, repr=False)
class OnSequences(OnStrings, SequenceTools):
    alphabet: str | None = None

    _kinds = ("sequences",)

    def _content(self, X: Data) -> Content:
        return Sequences(X)

    def _settings(self) -> Settings:
        return replace(super()._settings(), alphabet=self.alphabet)


@dataclass(kw_only=True, eq=False, repr=False)
class SequenceSVC(OfClasses, OnSequences):
    """Classifies DNA, RNA, proteins or other sequences. `X` is a list of strings, or Biopython's.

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
    nu : float, default=None
        In place of `C`: the most that the share of training errors can be.
    loss, bias, cut, target_precision
        The command's `--loss`, `--no-bias` (as `bias=False`), `--cut` and `--target-precision`.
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
class SequenceSVR(OfValues, OnSequences):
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
    nu : float, default=None
        In place of `epsilon`: the most that the share of records outside the tube can be.
    kernel, alphabet, loss, bias, cache_size, shrinking, max_iter, verbose, n_jobs
        As in `SequenceSVC`.
    """

    __module__ = "mercer"


@dataclass(kw_only=True, eq=False, repr=False)
class TextSVC(OfClasses, WithText, OnStrings):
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
    ngram_range, char_ngram_range : (int, int) or "none", default=None
        The least and the greatest length of n-grams of words, and of characters.
    min_df : int, default=None
        The fewest training documents that must hold a term.
    top_terms : int, default=None
        How many terms to keep, by information gain.
    tf : {"log", "raw", "binary"}, default=None
        What repeats of a term weigh.
    idf : bool, default=None
        Whether rare terms weigh more.

    The other parameters are those of `SequenceSVC`.
    """

    __module__ = "mercer"

    _kinds = ("documents",)

    def _content(self, X: Data) -> Content:
        return Documents(X)
