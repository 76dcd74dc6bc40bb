"""The estimator of whole lineages."""

from dataclasses import dataclass, replace
from typing import Any

from . import _core
from ._estimator import Problem
from ._model import RankFigures
from ._records import Content, Lineages, Records, memory
from ._settings import Folds, Settings, real_or_none, whole
from ._strings import OnSequences
from ._types import Array, Data, Floats


@dataclass(kw_only=True, eq=False, repr=False)
class LineageSVC(OnSequences):
    """Gives reads a lineage, as `mercer train --lineage` does. `X` is a list of strings.

    `y` holds a lineage for each, such as "Bacteria; Firmicutes; Bacilli", in any tool's spelling.

    Parameters
    ----------
    confidence : float, default=0.7
        A rank is named only if it is at least this likely to be right. It can be changed after `fit`.
    primers : str, default=None
        "FORWARD,REVERSE", each 5′ to 3′. The references are cut to what lies between them.
    kernel : str or Kernel, default=None
        `None` is "spectrum:k=8" for DNA and RNA, on both strands.
    C : float, default=None
        `None` is 10.
    random_state : int, default=0
        The seed of the folds that the confidences are fitted on.
    alphabet, cache_size, tol, shrinking, max_iter, verbose, n_jobs
        As in `SequenceSVC`.
    """

    __module__ = "mercer"
    C: float | None = None
    confidence: float = _core.CONFIDENCE
    primers: str | None = None
    random_state: int = 0

    _tasks = ("svc",)
    _has_lineages = True

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def _settings(self) -> Settings:
        folds = Folds(seed=whole("random_state", self.random_state, least=0))
        return replace(super()._settings(), c=real_or_none("C", self.C), folds=folds)

    def _with_targets(
        self, content: Content, y: Data, weights: Floats | None, settings: Settings
    ) -> Problem:
        factors = None if weights is None else memory(weights)
        return Problem(Records(content, Lineages(y), factors, primers=self.primers), settings)

    def predict(self, X: Data) -> Array:
        """Each read's lineage, with `;` between its ranks, or `None` if no rank is sure enough."""
        return self.assign(X)[0]

    def assign(self, X: Data) -> tuple[Array, Floats]:
        """Those lineages, and the confidence of each."""
        model, job = self._parts()
        return model._assign(X, self.confidence, job)

    def evaluate(self, X: Data, y: Data) -> dict[str, RankFigures]:
        """What `mercer eval` prints for each rank; `pandas.DataFrame` makes a table of it."""
        model, job = self._parts()
        return model._evaluate_lineages(X, y, self.confidence, job)

    def score(self, X: Data, y: Data) -> float:
        """The share of known taxa that are named rightly, at the lowest rank that has any."""
        return share_right(self.evaluate(X, y))


def share_right(ranks: dict[str, RankFigures]) -> float:
    return [share for rank in ranks.values() if (share := rank["right"]) is not None][-1]
