"""What `mercer cv` and `mercer tune` do."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
from scipy import special
from sklearn.base import clone, is_regressor

from . import _core
from ._automatic import Automatic, spelling
from ._estimator import Estimator, Problem
from ._frames import listed
from ._lineages import LineageSVC, share_right
from ._model import as_share
from ._parameters import from_options
from ._records import Sets, memory
from ._report import Report
from ._settings import Folds, whole
from ._tables import of_rows
from ._types import Array, Data
from .kernels import Kernel


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    """What `cv` found. A notebook shows its report."""

    __module__ = "mercer"
    metric: str
    """The figure to go by."""
    score: float
    """Its mean over the folds; NaN if it is undefined."""
    figures: dict[str, Any]
    """What `mercer cv --json` writes: each metric, its `spread`, `per_fold`, `per_class` and more."""
    predictions: dict[str, Array]
    """A row for each time that a `record` (a place in `X`) was held out, as `--predictions` has."""
    report: Report
    """The page of `--report`."""

    def __repr__(self) -> str:
        return f"<mercer.Validation: {self.metric} {self.score:.4g}>"

    def _repr_html_(self) -> str:
        return self.report._repr_html_()


@dataclass(frozen=True, eq=False, repr=False)
class Tuning(Validation):
    """What `tune` found. The figures are the winner's, which its having been chosen flatters a
    little; with `nested=True` they are those of a search inside each fold, which are fair."""

    __module__ = "mercer"
    best_params: dict[str, Any]
    """The parameters that make the estimator the winner."""
    best_estimator: Any
    """The winner, fitted to all the records; `None` without `refit`."""
    trials: list[dict[str, Any]]
    """Each point and its `mean` and `spread`, the winner first. `pandas.DataFrame` takes them."""

    def __repr__(self) -> str:
        return f"<mercer.Tuning: {self.metric} {self.score:.4g} with {self.best_params}>"


@dataclass(frozen=True)
class Plan:
    kernels: list[str]
    grids: list[str]
    random: int | None
    nested: bool


def cv(
    estimator: Estimator,
    X: Data,
    y: Data = None,
    *,
    folds: Any = None,
    repeats: int = 1,
    groups: Data = None,
    metric: str | None = None,
    seed: int = 0,
    sample_weight: Data = None,
) -> Validation:
    """Cross-validates one of Mercer's estimators, as `mercer cv` does. `X` and `y` are as in `fit`.

    `folds` is a number, by default 5; "loo"; or each record's fold, where -1 is never held out.
    `groups` is each record's group, or names a column of a frame. The records of a group share a
    fold, and so do copies and overlapping sequences, unless `groups` is "none". An identity such as
    "40%" keeps proteins together. `metric`, `repeats` and `seed` are the command's.
    """
    problem = _problem(estimator, X, y, sample_weight, folds, repeats, groups, metric, seed)
    records, settings, job = problem.records, problem.settings, estimator._job()
    if not isinstance(estimator, LineageSVC):
        outcome = _core.cross_validate(records, settings, job)
        return _validation(estimator, problem, outcome, json.loads(outcome["figures"]))
    found = _core.cross_validate_lineages(records, settings, as_share(estimator.confidence), job)
    places, held, lineages, confidences = map(np.array, zip(*found["rows"], strict=True))
    calls = {"label": lineages.astype(object), "confidence": confidences}
    table = {"record": places, **calls, **_folds(held, found["folds"])}
    ranks = dict(found["ranks"])
    return Validation("right", share_right(ranks), {"ranks": ranks}, table, Report(found["page"]))


def tune(
    estimator: Automatic,
    X: Data,
    y: Data,
    *,
    kernels: Sequence[str | Kernel] = (),
    grid: Mapping[str, Iterable[Any] | str] | None = None,
    random: int | None = None,
    nested: bool = False,
    refit: bool = True,
    folds: Any = None,
    repeats: int = 1,
    groups: Data = None,
    metric: str | None = None,
    seed: int = 0,
    sample_weight: Data = None,
) -> Tuning:
    """Searches for the kernel and C, as `mercer tune` does. What the estimator sets does not vary.

    `kernels` are tried beside the estimator's own; with neither, a few that suit the records are.
    `grid` has the command's keys, each with its values or a range, as in `{"k": [4, 6], "C":
    "0.1..100"}`. `random` tries only so many points for each kernel, and `nested` repeats the search
    inside each fold. The other parameters are those of `cv`.
    """
    if not isinstance(estimator, Automatic) or isinstance(estimator, LineageSVC):
        raise TypeError(
            "tune takes the classifiers and regressors of tables, sequences and text, such as "
            f"mercer.TableSVC; for {type(estimator).__name__}, use scikit-learn's GridSearchCV"
        )
    plan = Plan(
        [*map(spelling, [kernels] if isinstance(kernels, str | Kernel) else kernels)],
        [f"{key}={_values(values)}" for key, values in (grid or {}).items()],
        None if random is None else whole("random", random),
        bool(nested),
    )
    problem = _problem(estimator, X, y, sample_weight, folds, repeats, groups, metric, seed)
    outcome, options = _core.tune(problem.records, problem.settings, plan, estimator._job())
    search = json.loads(outcome["figures"])
    found = _validation(estimator, problem, outcome, search.get("nested", search["validation"]))
    labels = {str(label): label for label in problem.labels}
    settled, given = from_options(options, labels), estimator.get_params(deep=False)
    best = {key: own for key, own in settled.items() if key in given and own != given[key]}
    winner = None
    if refit:
        winner = clone(estimator).set_params(**best)
        winner._train(winner._problem(X, y, sample_weight, _groups(groups)[0]))
    return Tuning(**vars(found), best_params=best, best_estimator=winner, trials=search["trials"])


def _values(values: Iterable[Any] | str) -> str:
    return str(values) if np.isscalar(values) else ",".join(map(str, values))


def _groups(groups: Data) -> tuple[Data, Folds]:
    """The groups or the name of their column; or else what is said of relatives."""
    if isinstance(groups, str) and groups.endswith("%"):
        return None, Folds(identity=float(groups[:-1]) / 100)
    if isinstance(groups, str) and groups == "none":
        return None, Folds(ungrouped=True)
    return groups, Folds()


def _problem(
    estimator: Estimator,
    X: Data,
    y: Data,
    sample_weight: Data,
    folds: Any,
    repeats: int,
    groups: Data,
    metric: str | None,
    seed: int,
) -> Problem:
    if not isinstance(estimator, Estimator):
        name = type(estimator).__name__
        raise TypeError(f"{name} has no kernel of Mercer's; use scikit-learn's cross_validate")
    groups, how = _groups(groups)
    problem: Problem = clone(estimator)._problem(X, y, sample_weight, groups)
    how = replace(how, repeats=whole("repeats", repeats), seed=whole("seed", seed, least=0))
    records = problem.records
    if isinstance(folds, str) and folds == "loo":
        how = replace(how, leave_one_out=True)
    elif isinstance(folds, Integral):
        how = replace(how, count=whole("folds", int(folds), least=2))
    elif folds is not None:
        if np.ndim(folds) != 1:
            raise TypeError(f"folds must be a number, 'loo' or each record's fold, not {folds!r}")
        given = of_rows(listed(folds), problem.places, np.shape(X)[0], "folds")
        numbers = [whole("a fold", fold, least=-1) for fold in given]
        records, how = replace(records, folds=memory(numbers, np.intp)), replace(how, given=True)
    settings = replace(problem.settings, folds=how, metric=metric)
    return replace(problem, records=records, settings=settings)


def _validation(
    estimator: Estimator, problem: Problem, outcome: "_core._Outcome", figures: dict[str, Any]
) -> Validation:
    places, held, calls, scores = zip(*outcome["rows"], strict=True)
    # A one-class model has no classes of the user's.
    labels = problem.labels or [-1, 1]
    table = {"record": problem.places[[*places]]}
    if is_regressor(estimator):
        if problem.classes is not None:
            table["target"] = np.array([labels[own[0]] for own in calls])
        table["value"] = np.array(scores)
    else:
        named = [[labels[at] for at in own] for own in calls]
        table["label"] = (
            np.fromiter(named, dtype=object)
            if isinstance(problem.records.targets, Sets)
            else np.array([own[0] if own else None for own in named])
        )
        table["score"] = np.array(scores)
        if problem.settings.probability:
            table["probability"] = special.expit(scores)
    table |= _folds(np.array(held), outcome["folds"])
    metric = figures["metric"]
    return Validation(metric, figures.get(metric, np.nan), figures, table, Report(outcome["page"]))


def _folds(held: Array, count: int) -> dict[str, Array]:
    """Folds are counted through all the repeats, and come out counted from 0 within each."""
    return {"fold": held % count} | ({"repeat": held // count} if held.max() >= count else {})
