"""Kernels as objects, whose parameters `GridSearchCV` can search, as in `kernel__k`.

A parameter that is `None` has the default of the `mercer` command, which may depend on the
alphabet. `a + b` is a `Sum`, and `str(kernel)` is the command's spelling.

>>> Spectrum(k=3, normalize=False).gram(["MKVL", "KVLA"])
array([[2., 1.],
       [1., 2.]])
>>> str(Gkm(l=10, k=6) + Spectrum(k=4, weight=0.5))
'gkm:k=6,l=10+spectrum:k=4,weight=0.5'
"""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import check_array

from . import _core
from ._job import Job
from ._records import Documents, Records, Sequences, vectors
from ._settings import Settings
from ._types import Array, Data, Floats

__all__ = [
    "RBF",
    "Alignment",
    "Chi2",
    "Composition",
    "Diffusion",
    "Features",
    "GappyPair",
    "Gkm",
    "Kernel",
    "Laplacian",
    "Linear",
    "Mismatch",
    "Neighbours",
    "Polynomial",
    "Sigmoid",
    "Spectrum",
    "Subsequence",
    "Sum",
    "WeightedDegree",
    "Window",
]


class Features(NamedTuple):
    """Feature vectors whose dot products are the kernel."""

    matrix: Any
    """A `scipy.sparse.csr_array` with a row for each record."""
    names: Array
    """The name of each column, such as its word."""


class Kernel(BaseEstimator):
    """What all kernels can do.

    A kernel on strings takes sequences, whose `alphabet` is "dna", "rna", "protein" or the letters;
    or documents, if it is "text". `None` tells DNA, RNA and proteins apart by their letters.
    """

    _name: ClassVar[str]
    _takes_strings: ClassVar[bool] = False

    def __str__(self) -> str:
        values = self.get_params(deep=False)
        return _spell(self._name, {key.removesuffix("_value"): values[key] for key in values})

    def __add__(self, other: "Kernel") -> "Sum":
        return Sum(self, other) if isinstance(other, Kernel) else NotImplemented

    def gram(
        self, X: Data, Y: Data = None, *, alphabet: str | None = None, n_jobs: int | None = None
    ) -> Floats:
        """The kernel of each of `X` with each of `Y`, or of `X`.

        Like training records, `Y` sets the alphabet, the vocabulary and `gamma="scale"`.
        """
        rows = self._records(X, alphabet)
        columns = None if Y is None or Y is X else self._records(Y, alphabet)
        entries = _core.gram(rows, columns, self._settings(alphabet), Job(n_jobs))
        return entries.reshape(rows.content.count, (columns or rows).content.count)

    def __call__(self, X: Data, Y: Data = None) -> Floats:
        """`gram`, so that scikit-learn's own estimators take this as their kernel."""
        return self.gram(X, Y)

    def features(
        self, X: Data, Y: Data = None, *, alphabet: str | None = None, n_jobs: int | None = None
    ) -> Features:
        """The feature vector of each of `X`, for a kernel that has them.

        The columns are the features that occur in `Y`, or in `X`. For new records, give the
        training ones as `Y`.
        """
        rows = self._records(X, alphabet)
        against = None if Y is None or Y is X else self._records(Y, alphabet)
        (parts, shape), names = _core.features(rows, against, self._settings(alphabet), Job(n_jobs))
        return Features(sparse.csr_array(parts, shape=shape), np.array(names, dtype=object))

    def _first(self) -> "Kernel":
        return self

    def _records(self, X: Data, alphabet: str | None) -> Records:
        if alphabet == "text":
            return Records(Documents(X))
        if self._first()._takes_strings:
            return Records(Sequences(X))
        return Records(vectors(check_array(X, "csr")))

    def _settings(self, alphabet: str | None) -> Settings:
        return Settings(kernel=str(self), alphabet=None if alphabet == "text" else alphabet)


def _spell(name: str, values: Mapping[str, object]) -> str:
    pairs = ",".join(f"{key}={value}" for key, value in values.items() if value is not None)
    return f"{name}:{pairs}" if pairs else name


@dataclass(eq=False, repr=False)
class Sum(Kernel):
    """The sum of two kernels, each times its `weight`."""

    k1: Kernel
    k2: Kernel

    def __str__(self) -> str:
        return f"{self.k1}+{self.k2}"

    def _first(self) -> Kernel:
        return self.k1._first()


@dataclass(kw_only=True, eq=False, repr=False)
class _Term(Kernel):
    weight: float | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class _OnSequences(_Term):
    landmarks: int | None = None
    """Approximates it through so many training sequences, which makes training near-linear."""

    _takes_strings = True


@dataclass(kw_only=True, eq=False, repr=False)
class _OnStrings(_OnSequences):
    normalize: bool | None = None
    """Whether it is divided by the root of the two self-kernels, as it is by default."""
    strands: int | None = None
    """With 2, a sequence and its reverse complement count alike."""
    unknown: str | None = None
    """The letter that those outside the alphabet are read as. Else their words are left out."""
    rbf: float | None = None
    """Makes it `exp(rbf * (K - 1))`."""


@dataclass(eq=False, repr=False)
class Spectrum(_OnStrings):
    """Counts shared words of length `k`: by default 6, or 3 for proteins."""

    k: int | None = None

    _name = "spectrum"


@dataclass(eq=False, repr=False)
class Mismatch(_OnStrings):
    """Counts the words of length `k` (5) that are within `m` (1) mismatches of a word of each."""

    k: int | None = None
    m: int | None = None

    _name = "mismatch"


@dataclass(eq=False, repr=False)
class Gkm(_OnStrings):
    """LS-GKM's gapped k-mers: `k` (7) of `l` (11) letters count, up to `d` (3) mismatches.

    `filter` is "truncated", "full" or "none". `centre` and `peak` weigh the middle more.
    """

    l: int | None = None
    k: int | None = None
    d: int | None = None
    _: KW_ONLY
    filter: str | None = None
    centre: float | None = None
    peak: int | None = None

    _name = "gkm"


@dataclass(eq=False, repr=False)
class Window(_OnStrings):
    """Sums a `score` of each pair of windows of length `k`: by default BLOSUM62 for proteins."""

    k: int | None = None
    _: KW_ONLY
    score: str | None = None
    matrix: str | None = None
    beta: float | None = None
    power: float | None = None
    transition: float | None = None
    transversion: float | None = None
    markers: str | None = None
    pairs: str | None = None
    shift: int | None = None

    _name = "window"


@dataclass(kw_only=True, eq=False, repr=False)
class Alignment(_OnStrings):
    """Sums over all local alignments, or takes the best alone if `alignments` is "best".

    Proteins are scored by BLOSUM62, and a gap costs `open` (11) and then `extend` (1) a letter.
    """

    alignments: str | None = None
    score: str | None = None
    matrix: str | None = None
    reward: float | None = None
    penalty: float | None = None
    open: float | None = None
    extend: float | None = None
    beta: float | None = None

    _name = "alignment"


@dataclass(eq=False, repr=False)
class Neighbours(Alignment):
    """Compares proteins by the `k` (96) `landmarks` (6000) that each aligns with best."""

    k: int | None = None

    _name = "neighbours"


@dataclass(eq=False, repr=False)
class WeightedDegree(_OnStrings):
    """Counts the words of up to `d` (8) letters that stand within `shift` (0) of the same place."""

    d: int | None = None
    shift: int | None = None

    _name = "degree"


@dataclass(eq=False, repr=False)
class GappyPair(_OnStrings):
    """Counts pairs of words of length `k` (1) with up to `m` (4) letters between them."""

    k: int | None = None
    m: int | None = None

    _name = "gappy"


@dataclass(eq=False, repr=False)
class Subsequence(_OnStrings):
    """Counts shared subsequences of length `k` (5), times `lambda_value` (0.5) for each letter
    that they span. In text, `unit` is "characters" or "words"."""

    k: int | None = None
    lambda_value: float | None = None
    _: KW_ONLY
    unit: str | None = None

    _name = "subsequence"


@dataclass(eq=False, repr=False)
class Composition(_OnSequences):
    """An RBF kernel, of `gamma` (0.25), on the shares of letters and on how often words recur."""

    gamma: float | None = None

    _name = "composition"


@dataclass(eq=False, repr=False)
class Linear(_Term):
    """`x·z`."""

    _name = "linear"


@dataclass(eq=False, repr=False)
class Polynomial(_Term):
    """`(gamma x·z + coef0) ** degree`."""

    degree: int | None = None
    gamma: float | str | None = None
    coef0: float | None = None

    _name = "poly"


@dataclass(eq=False, repr=False)
class RBF(_Term):
    """`exp(-gamma |x - z|²)`."""

    gamma: float | str | None = None

    _name = "rbf"


@dataclass(eq=False, repr=False)
class Laplacian(_Term):
    """`exp(-gamma sum(abs(x - z)))`."""

    gamma: float | str | None = None

    _name = "laplacian"


@dataclass(eq=False, repr=False)
class Chi2(_Term):
    """`exp(-gamma sum((x - z)² / (x + z)))`, for histograms and counts."""

    gamma: float | str | None = None

    _name = "chi2"


@dataclass(eq=False, repr=False)
class Sigmoid(_Term):
    """`tanh(gamma x·z + coef0)`."""

    gamma: float | str | None = None
    coef0: float | None = None

    _name = "sigmoid"


@dataclass(eq=False, repr=False)
class Diffusion(_Term):
    """`exp(-arccos(sum(sqrt(p q)))² / t)`, where `p` and `q` are the rows over their sums."""

    t: float | None = None

    _name = "diffusion"
