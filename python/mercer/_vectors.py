"""The estimators that stand in for scikit-learn's with kernels."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn import get_config, svm
from sklearn.base import OutlierMixin
from sklearn.utils import check_array
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import validate_data

from . import _core
from ._dual import pair_sign
from ._estimator import Classifier, Estimator, Regressor
from ._frames import as_table, named, usual
from ._job import Job, MercerWarning, warn
from ._records import Content, KernelValues, Records, vectors
from ._settings import Settings, real
from ._types import Array, Data, Floats
from .kernels import Kernel, _spell

#: The parameters that each kernel takes, when it is given by its bare name.
_KEYS = {
    "poly": ("degree", "gamma", "coef0"),
    "rbf": ("gamma",),
    "sigmoid": ("gamma", "coef0"),
    "laplacian": ("gamma",),
    "chi2": ("gamma",),
}
#: A C that no coefficient of a regression reaches.
_BOUNDLESS = 1e30


@dataclass(kw_only=True, eq=False, repr=False)
class OnVectors(Estimator):
    kernel: str | Kernel | Callable[[Any, Any], Any] = "rbf"
    degree: int = 3
    gamma: float | str = "scale"
    coef0: float = 0.0

    _kinds = ("vectors", "precomputed")
    #: The class that it stands in for.
    _original: ClassVar[type]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.input_tags.sparse = not tags.input_tags.pairwise
        return tags

    @classmethod
    def _holds(cls, handle: _core.Model) -> bool:
        is_plain = handle.multiclass in (None, "one-vs-one") and handle.threshold is None
        return is_plain and super()._holds(handle)

    @staticmethod
    def _kernel_parameters(kernel: str) -> dict[str, Any]:
        name, _, keys = kernel.partition(":")
        pairs = [pair.partition("=") for pair in keys.split(",")]
        if "+" in kernel or tuple(pair[0] for pair in pairs) != _KEYS.get(name):
            return {"kernel": kernel}
        values = {key: int(text) if key == "degree" else float(text) for key, _, text in pairs}
        return {"kernel": name, **values}

    def _function(self) -> Callable[[Any, Any], Any] | None:
        """The kernel, if it is called for a matrix: a function, or a kernel on strings."""
        if isinstance(self.kernel, Kernel) and not self.kernel._first()._takes_strings:
            return None
        return None if isinstance(self.kernel, str) else self.kernel

    def _content(self, X: Data) -> Content:
        self._is_sparse = sparse.issparse(X)
        if (function := self._function()) is not None:
            if not callable(function):
                raise TypeError(f"kernel must be a name, a Kernel or a function, not {function!r}")
            self._compared, gram = X, _dense(function(X, X))
            self.shape_fit_ = getattr(X, "shape", (len(gram),))
            return KernelValues(gram)
        if self._is_sparse and self.kernel == "precomputed":
            raise TypeError("Sparse precomputed matrices must be made dense, with X.toarray()")
        try:
            X = validate_data(self, usual(X), accept_sparse="csr")
        except ValueError as error:
            if as_table(X) is not None:
                error.add_note("mercer.TableSVC and TableSVR take text, categories and gaps.")
            raise
        self.shape_fit_ = X.shape
        if self.kernel == "precomputed":
            return KernelValues(X)
        names = getattr(self, "feature_names_in_", None)
        return vectors(X, names if names is not None and len(set(names)) == len(names) else None)

    def _settings(self) -> Settings:
        kernel = "precomputed" if self._function() else str(self.kernel)
        values = {"degree": self.degree, "gamma": self.gamma, "coef0": self.coef0}
        if keys := _KEYS.get(kernel.lower()):
            values["gamma"] = 1 / self.n_features_in_ if self.gamma == "auto" else self.gamma
            kernel = _spell(kernel, {key: values[key] for key in keys})
        elif kernel not in ("linear", "precomputed"):
            # With those two, scikit-learn passes over them.
            for key in (key for key in values if values[key] != getattr(OnVectors, key)):
                raise ValueError(f"{key} does not apply to the kernel {kernel}; set it there")
        scale = None if kernel == "precomputed" else "none"
        return replace(super()._settings(), kernel=kernel, scale=scale, lenient=True)

    def _usable(self, weights: Floats, y: Data) -> Floats:
        counts, labels = weights > 0, np.asarray(y)
        has_classes = isinstance(self, Classifier) and labels.shape == counts.shape
        if not counts.any() or (has_classes and len(np.unique(labels[counts])) < 2):
            # Programs know this failure by scikit-learn's words for it, so those are asked for.
            try:
                self._original(kernel="linear").fit(np.zeros((len(counts), 1)), y, weights)
            except ValueError as error:
                whom = "records of two classes" if has_classes else "some record"
                raise ValueError(f"give {whom} a weight above zero ({error})") from None
        return super()._usable(np.where(counts, weights, 0.0), y)

    def _job(self) -> Job:
        # Code that was written for scikit-learn expects no more warnings than that gives.
        was_loaded = hasattr(self, "model_") and not hasattr(self, "shape_fit_")
        return replace(super()._job(), advises=was_loaded)

    def _checked(self, X: Data) -> Data:
        model = self._model()
        if not hasattr(self, "shape_fit_"):
            return X
        if (function := self._function()) is not None:
            return _dense(function(X, self._compared))
        X = by_name(self, X)
        X = validate_data(self, X, accept_sparse=model.kind == "vectors" and "csr", reset=False)
        return X.toarray() if sparse.issparse(X) and model._handle.feature_names else X

    def _decide(self, X: Data, with_values: bool = True) -> tuple[Array, Floats]:
        """Each record's class by plain decision values, and those: one, or one for each pair."""
        model, job = self._parts()
        records = Records(model._content(self._checked(X)))
        places, values = model._handle.decide(records, with_values, job)
        values *= pair_sign(model._handle)
        return places, values.reshape(
            records.content.count, -1
        ) if model._handle.multiclass else values

    def _as_given(self, matrix: Any) -> Any:
        """Sparse and as wide as the training data, if that was sparse."""
        if not getattr(self, "_is_sparse", False):
            return matrix.toarray()
        shape = matrix.shape[0], self.n_features_in_
        return _sparse((matrix.data, matrix.indices, matrix.indptr), shape)

    @property
    def support_vectors_(self) -> Any:
        """The support vectors; none with a precomputed kernel or a function."""
        model = self._model()
        if model.kind == "precomputed":
            return np.empty((0, 0))
        is_sparse = getattr(self, "_is_sparse", False)
        return self._as_given(model._dual.vectors) if is_sparse else model._dual.dense_vectors

    @property
    def dual_coef_(self) -> Any:
        """The coefficient of each support vector in each decision function."""
        is_sparse = getattr(self, "_is_sparse", False) and self._model().kind == "vectors"
        return _sparse(super().dual_coef_) if is_sparse else super().dual_coef_

    @property
    def coef_(self) -> Any:
        """The weight of each feature in each decision function, with the linear kernel."""
        if self._model().kernel != "linear":
            raise AttributeError("coef_ exists only with the linear kernel")
        planes = self._as_given(self._model()._dual.planes.copy())
        # To change them would change no prediction.
        (planes.data if sparse.issparse(planes) else planes).flags.writeable = False
        return planes


def by_name(estimator: object, X: Data) -> Data:
    """Of a frame that has all the columns that an estimator was fitted to, those, in their order."""
    names = list(getattr(estimator, "feature_names_in_", ()))
    table = as_table(X) if names else None
    if table is None or names - named(table).keys():
        return usual(X)
    return table.select(names).to_native()


def _sparse(*parts: Any) -> Any:
    wants_arrays = get_config().get("sparse_interface") == "sparray"
    return (sparse.csr_array if wants_arrays else sparse.csr_matrix)(*parts)


def _dense(gram: Any) -> Array:
    return np.asarray(check_array(gram.toarray() if sparse.issparse(gram) else gram))


@dataclass(kw_only=True, eq=False, repr=False)
class OfClasses(Classifier, OnVectors):
    decision_function_shape: str = "ovr"
    break_ties: bool = False

    _balances_weights = False

    def _settings(self) -> Settings:
        if self.decision_function_shape not in ("ovo", "ovr"):
            shape = self.decision_function_shape
            raise ValueError(f"decision_function_shape must be 'ovo' or 'ovr', not {shape!r}")
        return replace(super()._settings(), multiclass="ovo")

    def decision_function(self, X: Data) -> Floats:
        """One value for each record, which is above zero for the second of two classes.

        Of more classes, `ovo` gives a value for each pair. `ovr` gives each class its votes, and
        less than a third of a vote for the sum of its values.
        """
        values = self._decide(X)[1]
        if values.ndim == 1 or self.decision_function_shape == "ovo":
            return values
        count = len(self.classes_)
        classes = sparse.identity(count, format="csr")
        earlier, later = (classes[side] for side in np.triu_indices(count, 1))
        sums = values @ (earlier - later)
        votes = (values >= 0) @ earlier + (values < 0) @ later
        return np.asarray(votes + sums / (3 + 3 * np.abs(sums)))

    def predict(self, X: Data) -> Array:
        """The class with the most votes: of equals the first, unless `break_ties` is set."""
        classes = self.classes_
        if self.break_ties and self.decision_function_shape == "ovo":
            raise ValueError("break_ties must be False unless decision_function_shape is 'ovr'")
        if self.break_ties and len(classes) > 2:
            return np.asarray(classes.take(self.decision_function(X).argmax(axis=1)))
        return classes.take(self._decide(X, with_values=False)[0].astype(np.intp))

    @available_if(Classifier._has_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Data) -> Floats:
        """The probability of each class, by Platt's method. It needs `probability=True`."""
        model, job = self._parts()
        return model._predict_proba(self._checked(X), job)

    @available_if(Classifier._has_probabilities)  # type: ignore[untyped-decorator]
    def predict_log_proba(self, X: Data) -> Floats:
        """The logarithm of `predict_proba`."""
        return np.asarray(np.log(self.predict_proba(X)))


class OfValues(Regressor, OnVectors):
    def predict(self, X: Data) -> Floats:
        """The value of each record."""
        return self._decide(X)[1]


@dataclass(kw_only=True, eq=False, repr=False)
class SVC(OfClasses):
    """C-support vector classification, in place of `sklearn.svm.SVC`.

    It has that class's parameters, defaults, methods and fitted attributes, and these besides.

    Parameters
    ----------
    kernel : str, Kernel or callable, default="rbf"
        Also "laplacian", "chi2", a kernel of `mercer.kernels`, or one as the command spells it.
    n_jobs : int, default=None
        The threads; results do not depend on them. `None` takes all cores, or as many as
        `OMP_NUM_THREADS` says. -1 takes all cores, -2 all but one, and so on.

    Attributes
    ----------
    model_ : Model
        The model, which `save` writes for the `mercer` command.

    Examples
    --------
    >>> SVC(kernel="linear", C=10).fit([[1.0], [3.0]], ["low", "high"]).coef_
    array([[-1.]])
    """

    __module__ = "mercer"
    C: float = 1.0

    _tasks = ("svc",)
    _original = svm.SVC

    def _settings(self) -> Settings:
        return replace(super()._settings(), c=real("C", self.C))


@dataclass(kw_only=True, eq=False, repr=False)
class NuSVC(OfClasses):
    """Nu-support vector classification, in place of `sklearn.svm.NuSVC`. `SVC` has the additions.

    As in scikit-learn, `class_weight` has no effect. `sample_weight` has.
    """

    __module__ = "mercer"
    nu: float = 0.5

    _tasks = ("nu-svc",)
    _original = svm.NuSVC

    def _settings(self) -> Settings:
        return replace(super()._settings(), nu=real("nu", self.nu))

    def _weighs_classes(self) -> bool:
        if self.class_weight is not None:
            warn(MercerWarning("class_weight has no effect in NuSVC; give sample_weight instead"))
        return False


@dataclass(kw_only=True, eq=False, repr=False)
class SVR(OfValues):
    """Epsilon-support vector regression, in place of `sklearn.svm.SVR`. `SVC` has the additions."""

    __module__ = "mercer"
    C: float = 1.0
    epsilon: float = 0.1

    _tasks = ("svr",)
    _original = svm.SVR

    def _settings(self) -> Settings:
        c, epsilon = real("C", self.C), real("epsilon", self.epsilon)
        return replace(super()._settings(), c=min(c, _BOUNDLESS), epsilon=epsilon)


@dataclass(kw_only=True, eq=False, repr=False)
class NuSVR(OfValues):
    """Nu-support vector regression, in place of `sklearn.svm.NuSVR`. `SVC` has the additions."""

    __module__ = "mercer"
    nu: float = 0.5
    C: float = 1.0

    _tasks = ("nu-svr",)
    _original = svm.NuSVR

    def _settings(self) -> Settings:
        return replace(super()._settings(), c=real("C", self.C), nu=real("nu", self.nu))


@dataclass(kw_only=True, eq=False, repr=False)
class OneClassSVM(OutlierMixin, OnVectors):
    """Finds outliers, in place of `sklearn.svm.OneClassSVM`. `SVC` has the additions."""

    __module__ = "mercer"
    nu: float = 0.5

    _tasks = ("one-class",)
    _original = svm.OneClassSVM

    def _settings(self) -> Settings:
        return replace(super()._settings(), nu=real("nu", self.nu), cut=0.0)

    def fit(self, X: Data, y: Data = None, sample_weight: Data = None) -> Self:
        """Learns what the records are like. `y` is not used."""
        return super().fit(X, None, sample_weight)

    def decision_function(self, X: Data) -> Floats:
        """A value for each record, which is above zero for an inlier."""
        return self._decide(X)[1]

    def score_samples(self, X: Data) -> Floats:
        """`decision_function` plus `offset_`."""
        return self.decision_function(X) + self.offset_

    def predict(self, X: Data) -> Array:
        """1 for an inlier, and -1 for an outlier."""
        return np.where(self.decision_function(X) > 0, 1, -1)

    @property
    def offset_(self) -> Floats:
        """The score that parts inliers from outliers."""
        return -self.intercept_
