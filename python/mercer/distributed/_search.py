"""A search by cross-validation, with a shard for each kernel."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
from distributed import Client
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.exceptions import FitFailedWarning
from sklearn.model_selection import ParameterGrid, check_cv

from .. import _core
from .._estimator import Estimator
from .._frames import column
from .._job import warn
from .._records import memory
from .._settings import Folds, real_or_none
from .._types import Array, Data, Path
from ._runner import Shard, digest, essence, run

Grid = Mapping[str, Sequence[Any]]


@dataclass(frozen=True, eq=False)
class Search:
    """What `search` found."""

    metric: str
    """The metric that decided."""
    best_params: dict[str, Any]
    """The winner: of equals, the first in the grid."""
    best_score: float
    """Its mean over the folds, which is a little flattered by its having been chosen."""
    best_estimator: Any
    """The winner, fitted to all the records; `None` without `refit`."""
    params: list[dict[str, Any]]
    """Every point, in the order of `sklearn.model_selection.ParameterGrid`."""
    scores: Array
    """The mean of each; NaN if it failed."""
    fold_scores: Array
    """A row for each point, and a column for each fold."""


@dataclass(frozen=True)
class _Study:
    estimator: Estimator
    X: Data
    y: Data
    folds: Array
    metric: str | None
    #: The parameter whose values share a kernel.
    key: str


def search(
    estimator: Estimator,
    param_grid: Grid | Sequence[Grid],
    X: Data,
    y: Data,
    *,
    cv: Any = 5,
    groups: Data = None,
    metric: str | None = None,
    refit: bool = True,
    client: Client | None = None,
    checkpoint: Path | None = None,
) -> Search:
    """Cross-validates one of Mercer's classifiers or regressors at each point of a grid.

    The points that differ only in C (in `NuSVC`, nu) make one shard. They and their folds share one
    Gram matrix or word index, and each fit starts from the one before.

    `param_grid`, `cv` and `groups` are as in `GridSearchCV`, but each fold must train on all that
    it does not hold out, and no record may be held out twice. Where `cv` is a number, the records
    of a group share a fold, and so do copies and overlapping sequences; a splitter's folds are
    taken as they are. `metric` is one of `mercer cv`: by default "auroc" for two classes,
    "accuracy" for more, "break_even" for several labels a record, and "rmse", of which less is
    better, for numbers.
    """
    if not isinstance(estimator, Estimator) or not (
        is_classifier(estimator) or is_regressor(estimator)
    ):
        raise TypeError(
            f"search takes a classifier or a regressor of Mercer's, not {type(estimator).__name__}; "
            "for others, run GridSearchCV under joblib.parallel_config(backend='dask')"
        )
    key = "nu" if is_classifier(estimator) and getattr(estimator, "nu", None) is not None else "C"
    y = column(X, y, "y").to_native() if isinstance(y, str) else y
    points: list[dict[str, Any]] = list(ParameterGrid(param_grid))
    values = [real_or_none(key, _at(estimator, point).get_params()[key]) for point in points]
    kernels: dict[str, list[int]] = {}
    for place, (point, value) in enumerate(zip(points, values, strict=True)):
        # A value that is refused must not take the others with it, and `None` is a shard too.
        most = 1 if key == "nu" else sys.float_info.max
        is_plain = None if value is None else 0 < value <= most
        kernels.setdefault(digest([_without(point, key), is_plain]), []).append(place)
    work = [
        (_without(points[own[0]], key), sorted({v for at in own if (v := values[at]) is not None}))
        for own in kernels.values()
    ]
    study = _Study(clone(estimator), X, y, _folds(estimator, cv, X, y, groups), metric, key)
    shards = (Shard(f"the point {own[0]}", own) for own in work)
    identity = replace(study, estimator=essence(study.estimator))
    outcomes = run(_validate, study, shards, client, checkpoint, identity)

    scores, merits = np.full((2, len(points)), np.nan)
    fold_scores = np.full((len(points), study.folds.max() + 1), np.nan)
    failures = []
    for own, (_, trials) in zip(kernels.values(), outcomes, strict=True):
        by_value = {trial["value"]: trial for trial in trials}
        for place in own:
            trial = by_value[values[place]]
            if trial["failure"] is not None:
                failures.append(f"{points[place]}: {trial['failure']}")
                continue
            scores[place], merits[place] = np.array([trial["score"], trial["merit"]], float)
            fold_scores[place] = np.array(trial["folds"], float)
    if np.isnan(merits).all():
        raise ValueError(f"no point of the grid has a score. {' '.join(failures[:1])}")
    if failures:
        warn(FitFailedWarning(f"{len(failures)} of {len(points)} points failed. {failures[0]}"))

    best, fitted = int(np.nanargmax(merits)), None
    if refit:
        last = Shard("the winner", points[best])
        [fitted] = run(_refit, study, [last], client, checkpoint, identity)
    name = next(name for name, _ in outcomes if name)
    return Search(name, points[best], float(scores[best]), fitted, points, scores, fold_scores)


def _at(estimator: Estimator, point: Mapping[str, Any]) -> Any:
    # A kernel in the grid is an object too, which `kernel__k` must not change.
    return clone(estimator).set_params(**clone(dict(point), safe=False))


def _without(point: Mapping[str, Any], key: str) -> dict[str, Any]:
    return {name: point[name] for name in point if name != key}


def _folds(estimator: Estimator, cv: Any, X: Data, y: Data, groups: Data) -> Array:
    """The fold that holds out each record, or -1."""
    if cv is None or isinstance(cv, Integral):
        problem = clone(estimator)._problem(X, y, None, groups)
        count = check_cv(cv).get_n_splits()
        own = _core.grouped_folds(problem.records, problem.settings, count, estimator._job())
        if own is not None:
            return np.array(own)
    folds = np.full(np.shape(y)[0], -1)
    splitter = check_cv(cv, y, classifier=is_classifier(estimator))
    for fold, (train, test) in enumerate(splitter.split(X, y, groups)):
        is_fresh, folds[test] = np.all(folds[test] == -1), fold
        if not (is_fresh and np.array_equal(np.sort(train), np.flatnonzero(folds != fold))):
            raise ValueError(
                "cv must hold no record out twice, and train on all the others, as KFold, "
                "StratifiedKFold, GroupKFold and PredefinedSplit do"
            )
    return folds


def _validate(
    study: _Study, work: tuple[dict[str, Any], list[float]]
) -> tuple[str | None, list["_core._Trial"]]:
    estimator, values = _at(study.estimator, work[0]), work[1]
    try:
        problem = estimator._problem(study.X, study.y, None)
        records = replace(problem.records, folds=memory(study.folds, np.intp))
        settings = replace(problem.settings, probability=False, **{study.key.lower(): None})
        settings = replace(settings, folds=Folds(given=True), metric=study.metric)
        return _core.search(records, settings, study.key, values, estimator._job())
    except ValueError as error:
        return None, [
            {"value": value, "folds": [], "score": None, "merit": None, "failure": str(error)}
            for value in (tuple(values) or (None,))
        ]


def _refit(study: _Study, point: dict[str, Any]) -> Any:
    return _at(study.estimator, point).fit(study.X, study.y)
