"""`LinearSVC` and `LinearSVR` give scikit-learn's planes."""

import numpy as np
import pytest
import sklearn.svm
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import dump_svmlight_file, make_classification
from sklearn.exceptions import ConvergenceWarning

import mercer
from support import table

pytestmark = pytest.mark.filterwarnings("error")
CASES = [
    ("LinearSVC", 2, {}),
    ("LinearSVC", 2, {"loss": "hinge", "class_weight": {"b": 3}}),
    ("LinearSVC", 2, {"fit_intercept": False, "C": 10}),
    ("LinearSVC", 4, {"intercept_scaling": 0.2}),
    ("LinearSVC", 4, {"class_weight": {"a": 5, "c": 0.2}}),
    ("LinearSVC", 3, {"class_weight": "balanced", "loss": "hinge"}),
    ("LinearSVR", 2, {}),
    ("LinearSVR", 2, {"loss": "squared_epsilon_insensitive", "epsilon": 0.3, "C": 0.1}),
    ("LinearSVR", 2, {"fit_intercept": False, "epsilon": 0.5}),
]


def problem(name, classes):
    X, y = make_classification(120, 8, n_informative=5, n_classes=classes, random_state=0)
    X = np.column_stack([X + 1, np.zeros(120)])
    return X, X[:, 0] + 3 * y + 4 if name == "LinearSVR" else np.array([*"abcd"])[y]


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("name, classes, settings", CASES, ids=str)
def test_the_planes(name, classes, settings, form):
    (X, y), weights = problem(name, classes), np.arange(120) % 4 / 2
    ours, theirs = (
        getattr(home, name)(tol=1e-8, max_iter=10**6, random_state=0, **settings)
        for home in (mercer, sklearn.svm)
    )
    for one in (ours, theirs):
        one.fit(form(X), y, sample_weight=weights)
    assert ours.coef_.shape == theirs.coef_.shape and type(ours.n_iter_) is int
    assert_allclose(ours.coef_, theirs.coef_, atol=2e-4)
    assert_allclose(ours.intercept_, theirs.intercept_, atol=2e-4)
    method = "predict" if name == "LinearSVR" else "decision_function"
    assert_allclose(getattr(ours, method)(form(X)), getattr(theirs, method)(X), atol=2e-3)
    assert ours.score(X, y) == pytest.approx(theirs.score(X, y), abs=1e-4)


@pytest.mark.parametrize("name, classes", [("LinearSVC", 2), ("LinearSVC", 4), ("LinearSVR", 2)])
def test_the_command_reads_their_files(name, classes, tmp_path):
    X, y = problem(name, classes)
    fitted = getattr(mercer, name)(C=0.5, intercept_scaling=3).fit(X, y)
    fitted.save(tmp_path / "m")
    dump_svmlight_file(X, np.zeros(120), str(tmp_path / "rows"), zero_based=False)
    written, loaded = (
        table("predict", tmp_path / "m", tmp_path / "rows"),
        fitted.load(tmp_path / "m"),
    )
    assert loaded.get_params() == fitted.get_params()
    assert_array_equal(loaded.predict(X), fitted.predict(X))
    if name == "LinearSVR":
        assert_allclose(written.value, fitted.predict(X), rtol=1e-5)
    else:
        assert_array_equal(written.label, fitted.sparsify().predict(sparse.csr_array(X)))


def test_what_they_cannot_do_is_named(tmp_path):
    X, y = problem("LinearSVC", 3)
    for key, value in {"penalty": "l1", "multi_class": "crammer_singer", "loss": "log"}.items():
        with pytest.raises(ValueError, match=f"{key} .*{value}"):
            mercer.LinearSVC(**{key: value}).fit(X, y)
    with pytest.warns(ConvergenceWarning):
        mercer.LinearSVC(loss="hinge", max_iter=1, C=1e6, tol=1e-9).fit(X, y)
    mercer.SVC(kernel="linear").fit(X, y).save(tmp_path / "m")
    with pytest.raises(ValueError, match="cannot stand for"):
        mercer.LinearSVC.load(tmp_path / "m")
