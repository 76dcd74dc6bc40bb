"""What all estimators share: training, the model's file, and targets."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import (
    assert_all_finite,
    check_array,
    check_random_state,
    column_or_1d,
    compute_class_weight,
)
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._frames import as_table, listed
from ._job import Job
from ._model import Model
from ._parameters import describe, described, from_options
from ._records import Classes, Content, Records, Sets, Values, memory
from ._report import Report
from ._settings import Folds, Settings, real, real_or_none, whole
from ._types import Array, Data, Floats, Path


@dataclass(frozen=True)
class Problem:
    records: Records
    settings: Settings
    classes: Array | None = None
    #: The place in `X` of each record, where some rows may have been left out.
    rows: Array | None = None

    @property
    def places(self) -> Array:
        return np.arange(self.records.content.count) if self.rows is None else self.rows

    @property
    def labels(self) -> list[Any]:
        return [] if self.classes is None else list(self.classes.tolist())


@dataclass(kw_only=True, eq=False, repr=False)
class Estimator(BaseEstimator, ABC):
    tol: float | None = 1e-3
    shrinking: bool = True
    cache_size: float = 200
    verbose: bool | int = False
    max_iter: int = -1
    n_jobs: int | None = None

    #: The task that it trains, and those whose models it can load.
    _tasks: ClassVar[tuple[str, ...]]
    _kinds: ClassVar[tuple[str, ...]]
    _has_lineages: ClassVar[bool] = False

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Trains, without the GIL and until Ctrl-C. `sample_weight` multiplies each record's C."""
        for name in ("model_", "fit_status_", "n_features_in_", "feature_names_in_"):
            if hasattr(self, name):
                delattr(self, name)
        return self._train(self._problem(X, y, sample_weight))

    def _train(self, problem: Problem) -> Self:
        handle = _core.train(problem.records, problem.settings, self._job())
        self.model_ = Model._of(handle, problem.classes)
        steps = np.minimum(handle.iterations, np.iinfo(np.int32).max).astype(np.int32)
        self.n_iter_ = int(steps[0]) if problem.classes is None and len(steps) else steps
        self.fit_status_ = int(not handle.converged)
        return self

    def set_params(self, **params: Any) -> Self:
        """Sets parameters, and those of a kernel object, as in `kernel__k`."""
        kernel = params.get("kernel", getattr(self, "kernel", None))
        if any(key.startswith("kernel__") for key in params) and not hasattr(kernel, "set_params"):
            raise ValueError(
                f"kernel={kernel!r} has no parameters to set; give an object of mercer.kernels"
            )
        super().set_params(**params)
        return self

    def evaluate(self, X: Data, y: Data) -> dict[str, Any]:
        """What `mercer eval --json` writes of these records."""
        model, job = self._parts()
        return model._evaluate(self._checked(X), y, job)

    def report(
        self, X: Data = None, y: Data = None, *, title: str = "Model", database: Path | None = None
    ) -> Report:
        """The page of `mercer report`, which a notebook shows: what the model has learnt and, given
        records with their labels, how well it does on them. `database` names its motifs."""
        model, job = self._parts()
        return model._report(None if X is None else self._checked(X), y, title, database, job)

    def _checked(self, X: Data) -> Data:
        """`X`, as the model takes it."""
        return X

    def save(self, path: Path) -> None:
        """Writes the model file that the `mercer` command reads, with the parameters."""
        self._model()._handle.save(path, describe(self), Job(n_jobs=1))

    @classmethod
    def load(cls, path: Path) -> Self:
        """An estimator that predicts with a model file of Mercer, LIBSVM or LS-GKM.

        It has the parameters that it was saved with or, if this class did not write the file, the
        values that the file shows. It lacks the attributes that tell of the training data, such as
        `support_`. `Model.load` opens a model of any kind.
        """
        model, estimator = Model.load(path), cls()
        if not cls._holds(model._handle):
            raise model._misfit(path, cls)
        known = from_options(model._handle.options, model._labels)
        known |= cls._kernel_parameters(model.kernel)
        known |= described(estimator, model._handle.estimator) or {}
        estimator.set_params(**{key: known[key] for key in estimator.get_params().keys() & known})
        estimator.model_ = model
        return estimator

    @classmethod
    def _holds(cls, handle: _core.Model) -> bool:
        is_alike = handle.has_lineages == cls._has_lineages
        return is_alike and handle.task in cls._tasks and handle.kind in cls._kinds

    @staticmethod
    def _kernel_parameters(kernel: str) -> dict[str, Any]:
        return {"kernel": kernel}

    @abstractmethod
    def _content(self, X: Data) -> Content: ...

    def _settings(self) -> Settings:
        megabytes = real("cache_size", self.cache_size)
        if not 0 < megabytes < 2**43:
            raise ValueError(f"cache_size must be a number of megabytes above 0, not {megabytes}")
        limit = whole("max_iter", self.max_iter, least=-1)
        return Settings(
            task=self._tasks[0],
            tolerance=real_or_none("tol", self.tol),
            cache_bytes=int(megabytes * 2**20),
            shrinking=bool(self.shrinking),
            max_iterations=None if limit == -1 else limit,
        )

    def _problem(self, X: Data, y: Data, sample_weight: Data, groups: Data = None) -> Problem:
        if y is None and self.__sklearn_tags__().target_tags.required:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        content, settings = self._content(X), self._settings()
        weights = None
        if sample_weight is not None:
            given = np.asarray(sample_weight)
            given = np.broadcast_to(given, given.shape or content.count)
            weights = check_array(given, ensure_2d=False, input_name="sample_weight")
            if weights.shape != (content.count,):
                raise ValueError(
                    f"sample_weight has the shape {weights.shape}, but X has {content.count} rows"
                )
            weights = self._usable(weights, y)
        problem = self._with_targets(content, y, weights, settings)
        if groups is None:
            return problem
        if isinstance(groups, str):
            raise TypeError(f"groups names a column, but {type(self).__name__} reads no frames")
        names = ["" if group is None else str(group) for group in listed(groups)]
        return replace(problem, records=replace(problem.records, groups=names))

    def _usable(self, weights: Floats, y: Data) -> Floats:
        if not weights.any():
            raise ValueError("every sample weight is zero; at least one must be above zero")
        return weights

    def _with_targets(
        self, content: Content, y: Data, weights: Floats | None, settings: Settings
    ) -> Problem:
        return Problem(Records(content, weights=_memory(weights)), settings)

    def _job(self) -> Job:
        return Job(self.n_jobs, bool(self.verbose))

    def _model(self) -> Model:
        check_is_fitted(self)
        return self.model_

    def _parts(self) -> tuple[Model, Job]:
        return self._model(), self._job()

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    @property
    def support_(self) -> Array:
        """The places of the support vectors in the training data, class by class."""
        if not hasattr(self, "fit_status_"):
            raise AttributeError("support_ is set by fit")
        return self._model()._dual.support

    @property
    def n_support_(self) -> Array:
        """The number of support vectors in each class."""
        return self._model()._dual.sizes

    @property
    def dual_coef_(self) -> Any:
        """The coefficient of each support vector in each decision function."""
        return self._model()._dual.coefficients

    @property
    def intercept_(self) -> Floats:
        """The constant of each decision function."""
        return self._model()._dual.intercepts


@dataclass(kw_only=True, eq=False, repr=False)
class Classifier(ClassifierMixin, Estimator):
    probability: bool = False
    class_weight: dict[Any, float] | str | None = None
    random_state: int | np.random.RandomState | None = None

    #: Whether "balanced" counts a record as many times as its sample weight says.
    _balances_weights: ClassVar[bool]

    @property
    def classes_(self) -> Array:
        """The classes."""
        return self._model().classes

    def _has_probabilities(self) -> bool:
        # scikit-learn 1.9 gives its own default as the word "deprecated".
        return bool(self.probability) and str(self.probability) != "deprecated"

    def _weighs_classes(self) -> bool:
        return self.class_weight is not None

    def _settings(self) -> Settings:
        seed = 0
        if self.random_state is not None and self._has_probabilities():
            seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        return replace(
            super()._settings(), probability=self._has_probabilities(), folds=Folds(seed=seed)
        )

    def _with_targets(
        self, content: Content, y: Data, weights: Floats | None, settings: Settings
    ) -> Problem:
        y = column_or_1d(y, warn=True)
        _check_count(y, content)
        assert_all_finite(y, input_name="y")
        classes, places = np.unique(y, return_inverse=True)
        # A few of each class tell as much as all of y, which would be sorted again.
        check_classification_targets(np.repeat(classes, np.bincount(places).clip(max=3)))
        if len(classes) < 2:
            raise ValueError(f"y has {len(classes)} class, but training needs at least two")
        self.class_weight_ = np.ones(len(classes))
        if self.class_weight is not None:
            self.class_weight_ = compute_class_weight(self.class_weight, classes=classes, y=y)
        is_weighed, is_balanced = self._weighs_classes(), self.class_weight == "balanced"
        if is_weighed and is_balanced and (weights is None or self._balances_weights):
            settings = replace(settings, balanced=True)
            totals = np.bincount(places, weights)
            self.class_weight_ = totals.sum() / len(classes) / np.where(totals, totals, np.inf)
        elif is_weighed:
            factors = dict(zip(map(str, classes), self.class_weight_, strict=True))
            named = [(name, float(factor)) for name, factor in factors.items() if factor]
            settings = replace(settings, class_weights=named)
            if len(named) < len(classes):
                weights = (self.class_weight_ != 0)[places] * (1.0 if weights is None else weights)
        targets = Classes([str(one) for one in classes], memory(places, np.uintp))
        return Problem(Records(content, targets, _memory(weights)), settings, classes)

    def _with_sets(
        self, content: Content, y: Data, weights: Floats | None, settings: Settings
    ) -> Problem:
        """`y` has a column of 0 and 1 for each label. Where it is NaN, the record has no say."""
        given = check_array(y, "csr", input_name="y", ensure_all_finite="allow-nan")
        _check_count(given, content)
        has_gaps = not sparse.issparse(given) and bool(np.isnan(given).any())
        zeros = given == 0 if has_gaps else None
        given = sparse.csr_array(np.nan_to_num(given) if has_gaps else given, copy=True)
        given.eliminate_zeros()
        if np.any(given.data != 1):
            raise ValueError("a y with several columns must hold only 0 and 1, or NaN")
        labels = _column_names(y)
        names = [str(one) for one in labels]
        sets = [own.tolist() for own in np.split(given.indices, given.indptr[1:-1])]
        if isinstance(self.class_weight, dict):
            named = [(str(label), factor) for label, factor in self.class_weight.items()]
            settings = replace(settings, class_weights=named)
        elif self.class_weight == "balanced":
            settings = replace(settings, balanced=True)
        elif self.class_weight is not None:
            raise ValueError(
                f"class_weight must be a dict or 'balanced', not {self.class_weight!r}"
            )
        against = None if zeros is None else [list(compress(names, row)) for row in zeros]
        targets = Sets(names, sets, against)
        return Problem(Records(content, targets, _memory(weights)), settings, labels)


class Regressor(RegressorMixin, Estimator):
    def _with_targets(
        self, content: Content, y: Data, weights: Floats | None, settings: Settings
    ) -> Problem:
        y = column_or_1d(
            check_array(y, ensure_2d=False, dtype=np.float64, input_name="y"), warn=True
        )
        _check_count(y, content)
        return Problem(Records(content, memory(y), _memory(weights)), settings)

    def _with_columns(
        self, content: Content, y: Data, weights: Floats | None, settings: Settings
    ) -> Problem:
        given = check_array(y, dtype=np.float64, input_name="y")
        _check_count(given, content)
        names = _column_names(y)
        return Problem(Records(content, Values(given, names), _memory(weights)), settings, names)


def _column_names(y: Data) -> Array:
    table = as_table(y)
    return np.arange(np.shape(y)[1]) if table is None else np.array(table.columns)


def _memory(weights: Floats | None) -> Array | None:
    return None if weights is None else memory(weights)


def _check_count(y: Any, content: Content) -> None:
    if y.shape[0] != content.count:
        raise ValueError(
            f"X and y have inconsistent numbers of samples: {content.count} and {y.shape[0]}"
        )
