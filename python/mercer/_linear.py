"""The stand-ins for scikit-learn's `LinearSVC` and `LinearSVR`.

Those penalise the intercept, as the weight of a constant feature. So these add that feature, and
solve the problem that has no bias.
"""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _core
from ._estimator import Estimator
from ._frames import usual
from ._job import Job
from ._model import Model
from ._parameters import describe, described, from_options
from ._records import Dense, Records
from ._settings import real, whole
from ._types import Array, Data, Floats, Path
from ._vectors import SVC, SVR, by_name


@dataclass(kw_only=True, eq=False, repr=False)
class _Linear(BaseEstimator):
    dual: bool | str = "auto"
    tol: float = 1e-4
    C: float = 1.0
    fit_intercept: bool = True
    intercept_scaling: float = 1.0
    verbose: bool | int = 0
    random_state: int | np.random.RandomState | None = None
    max_iter: int = 1000
    n_jobs: int | None = None

    #: Mercer's name of each loss.
    _losses: ClassVar[dict[str, str]]
    _task: ClassVar[str]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "coef_")

    def _solve(self, machine: Estimator, X: Data, y: Data, sample_weight: Data) -> None:
        if hasattr(self, "coef_"):
            delattr(self, "coef_")
        if self.loss not in self._losses:
            raise ValueError(f"loss must be one of {list(self._losses)}, not {self.loss!r}")
        constant = real("intercept_scaling", self.intercept_scaling) if self.fit_intercept else 0
        if self.fit_intercept and not constant > 0:
            raise ValueError(f"intercept_scaling must be above 0, not {constant}")
        X = validate_data(self, usual(X), accept_sparse="csr")
        count, width = X.shape
        if self.fit_intercept:
            parts = [X, np.full((count, 1), constant)]
            X = sparse.hstack(parts, format="csr") if sparse.issparse(X) else np.hstack(parts)
        steps = whole("max_iter", self.max_iter) * count
        shared = {key: getattr(self, key) for key in ("C", "tol", "verbose", "n_jobs")}
        machine.set_params(kernel="linear", max_iter=min(steps, 2**62), **shared)
        problem = machine._problem(X, y, sample_weight)
        # As labels that each stand alone, a class has its weight only in its own problem.
        strategy = "multi-label" if len(problem.labels) > 2 else None
        changes: dict[str, Any] = {"loss": self._losses[self.loss], "multiclass": strategy}
        machine._train(replace(problem, settings=replace(problem.settings, bias=False, **changes)))
        self.n_iter_ = -(-int(np.max(machine.n_iter_)) // count)
        planes = _widened(machine.model_._dual.planes, width + 1)
        self._adopt(machine.model_, planes[:, :width], constant * planes[:, width])

    def _adopt(self, model: Model, planes: Floats, intercepts: Floats) -> None:
        self.coef_, self.intercept_ = planes if self._task == "svc" else planes[0], intercepts

    def _values(self, X: Data) -> Floats:
        check_is_fitted(self)
        X = validate_data(self, by_name(self, X), accept_sparse="csr", reset=False)
        products = X @ self.coef_.T
        return np.asarray(_dense(products) + self.intercept_)

    @property
    def model_(self) -> Model:
        """The planes as a `Model`, which holds none of the training records."""
        check_is_fitted(self)
        planes = check_array(np.atleast_2d(_dense(self.coef_)))
        records = Records(Dense(planes, getattr(self, "feature_names_in_", None)))
        biases = np.broadcast_to(self.intercept_, len(planes)).tolist()
        classes = getattr(self, "classes_", None)
        names = [] if classes is None else [str(label) for label in classes]
        return Model._of(_core.Model.from_planes(records, biases, names, Job(1)), classes)

    def save(self, path: Path) -> None:
        """Writes the model file that the `mercer` command reads."""
        self.model_._handle.save(path, describe(self), Job(1))

    @classmethod
    def load(cls, path: Path) -> Self:
        """An estimator with the planes of a file of a linear model, and the parameters that the
        file holds. `Model.load` opens a model of any kind."""
        model, estimator = Model.load(path), cls()
        handle = model._handle
        options = from_options(handle.options, model._labels)
        is_plain = options.get("scale") == "none" and handle.threshold is None
        is_split_alike = handle.multiclass in (None, "one-vs-rest")
        if not (
            is_plain and is_split_alike and (model.task, model.kernel) == (cls._task, "linear")
        ):
            raise model._misfit(path, cls)
        parameters = described(estimator, handle.estimator) or {"C": options.get("C", 1.0)}
        estimator.set_params(**parameters)
        planes = model._dual.planes.toarray()
        estimator.n_features_in_ = planes.shape[1]
        if handle.feature_names is not None:
            estimator.feature_names_in_ = np.array(handle.feature_names, dtype=object)
        estimator._adopt(model, planes, model._dual.intercepts)
        return estimator


def _dense(matrix: Any) -> Any:
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def _widened(planes: Any, width: int) -> Floats:
    """The last features may be zero in every support vector."""
    parts = planes.data, planes.indices, planes.indptr
    return np.asarray(sparse.csr_array(parts, shape=(planes.shape[0], width)).toarray())


class _Machine(SVC):
    _balances_weights = True


@dataclass(eq=False, repr=False)
class LinearSVC(ClassifierMixin, _Linear):
    """Linear support vector classification, in place of `sklearn.svm.LinearSVC`.

    It has that class's parameters, defaults, methods and fitted attributes, and `n_jobs`, `model_`,
    `save` and `load` as `SVC` has. `penalty="l1"` and `multi_class="crammer_singer"` are refused.
    `dual` and `random_state` have no effect, as every method reaches the same planes. `max_iter` and
    `n_iter_` count rounds of as many steps as there are records.
    """

    __module__ = "mercer"
    penalty: str = "l2"
    loss: str = "squared_hinge"
    _: KW_ONLY
    multi_class: str = "ovr"
    class_weight: dict[Any, float] | str | None = None

    _losses: ClassVar = {"hinge": "hinge", "squared_hinge": "squared"}
    _task = "svc"

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Trains, without the GIL and until Ctrl-C. `sample_weight` multiplies each record's C."""
        for key, only in (("penalty", "l2"), ("multi_class", "ovr")):
            if (given := getattr(self, key)) != only:
                raise ValueError(f"{key} can only be {only!r}; for {given!r}, use scikit-learn's")
        self._solve(_Machine(class_weight=self.class_weight), X, y, sample_weight)
        return self

    def _adopt(self, model: Model, planes: Floats, intercepts: Floats) -> None:
        super()._adopt(model, planes, intercepts)
        self.classes_ = model.classes

    def decision_function(self, X: Data) -> Floats:
        """One value for each record, which is above zero for the second of two classes; or else one
        for each class."""
        values = self._values(X)
        return values[:, 0] if values.shape[1] == 1 else values

    def predict(self, X: Data) -> Array:
        """The class with the highest value."""
        values = self.decision_function(X)
        places = (values > 0).astype(np.intp) if values.ndim == 1 else values.argmax(axis=1)
        return self.classes_.take(places)

    def sparsify(self) -> Self:
        """Makes `coef_` a sparse matrix."""
        check_is_fitted(self)
        self.coef_ = sparse.csr_matrix(self.coef_)
        return self

    def densify(self) -> Self:
        """Makes `coef_` an array again."""
        check_is_fitted(self)
        self.coef_ = _dense(self.coef_)
        return self


@dataclass(kw_only=True, eq=False, repr=False)
class LinearSVR(RegressorMixin, _Linear):
    """Linear support vector regression, in place of `sklearn.svm.LinearSVR`. `LinearSVC` has the
    differences."""

    __module__ = "mercer"
    epsilon: float = 0.0
    loss: str = "epsilon_insensitive"

    _losses: ClassVar = {"epsilon_insensitive": "hinge", "squared_epsilon_insensitive": "squared"}
    _task = "svr"

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Trains, without the GIL and until Ctrl-C. `sample_weight` multiplies each record's C."""
        self._solve(SVR(epsilon=self.epsilon), X, y, sample_weight)
        return self

    def predict(self, X: Data) -> Floats:
        """The value of each record."""
        return self._values(X)
