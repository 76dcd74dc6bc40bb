"""The drop-in estimators give scikit-learn's answers."""

import numpy as np
import pytest
import sklearn.svm
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import make_blobs
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.metrics.pairwise import laplacian_kernel

import mercer

pytestmark = pytest.mark.filterwarnings("error")
ATTRIBUTES = ["dual_coef_", "intercept_", "support_vectors_", "coef_", "offset_", "class_weight_"]
EXACT = ["support_", "n_support_", "classes_", "shape_fit_", "fit_status_", "n_features_in_"]


def problem(name, classes):
    X, y = make_blobs(90, 4, centers=classes, cluster_std=4, random_state=1)
    X = np.column_stack([(X + 3) / 5, np.zeros(90)])
    if name.endswith("SVR"):
        return X, np.sin(X[:, 0]) + X[:, 1]
    # As text, these sort otherwise than as numbers.
    return X, np.array(["9", "10", "b", "A"])[y]


def dense(value):
    return value.toarray() if sparse.issparse(value) else value


def compare(name, X, y, new, weights=None, **settings):
    ours, theirs = (
        getattr(home, name)(tol=1e-7, **settings).fit(X, y, sample_weight=weights)
        for home in (mercer, sklearn.svm)
    )
    for method in ("decision_function", "score_samples", "predict"):
        assert hasattr(ours, method) == hasattr(theirs, method)
        if hasattr(ours, method):
            found, expected = getattr(ours, method)(new), getattr(theirs, method)(new)
            assert (found.dtype, found.shape) == (expected.dtype, expected.shape)
            if found.dtype.kind == "f":
                assert_allclose(found, expected, atol=2e-4)
            else:
                assert_array_equal(found, expected)
    return ours, theirs


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
@pytest.mark.parametrize(
    "name, classes",
    [("SVC", 2), ("SVC", 4), ("NuSVC", 3), ("SVR", 2), ("NuSVR", 2), ("OneClassSVM", 1)],
)
def test_scores_and_attributes(name, classes, kernel, form):
    X, y = problem(name, classes)
    ours, theirs = compare(name, form(X[:70]), y[:70], form(X[70:]), kernel=kernel, coef0=1)
    for attribute in ATTRIBUTES + EXACT:
        assert hasattr(ours, attribute) == hasattr(theirs, attribute), attribute
        if not hasattr(ours, attribute):
            continue
        found, expected = getattr(ours, attribute), getattr(theirs, attribute)
        assert type(found) is type(expected), attribute
        if attribute in EXACT:
            assert_array_equal(found, expected, attribute)
        else:
            assert_allclose(dense(found), dense(expected), atol=2e-3, err_msg=attribute)
    assert np.shape(ours.n_iter_) == np.shape(theirs.n_iter_)


@pytest.mark.parametrize(
    "settings",
    [
        {"decision_function_shape": "ovo"},
        {"break_ties": True},
        {"class_weight": "balanced"},
        {"class_weight": {"A": 3, "b": 0.5}},
        {"gamma": "auto", "shrinking": False},
        {"kernel": "sigmoid", "gamma": 0.01, "C": 10},
        {"kernel": laplacian_kernel},
        {"C": np.inf, "gamma": 3},
    ],
    ids=str,
)
def test_parameters(settings):
    X, y = problem("SVC", 4)
    weights = None if "C" in settings else np.linspace(0.5, 2, 70)
    compare("SVC", X[:70], y[:70], X[70:], weights, **settings)


def test_a_precomputed_kernel():
    X, y = problem("SVC", 3)
    gram = laplacian_kernel(X, X[:70])
    ours, theirs = compare("SVC", gram[:70], y[:70], gram[70:], kernel="precomputed")
    assert_array_equal(ours.support_, theirs.support_)
    with pytest.raises(ValueError, match="square"):
        ours.fit(gram, y)


def test_targets_that_the_command_would_take_for_a_mistake():
    X, values = problem("SVR", 2)
    compare("SVC", X[:6], np.arange(6), X[70:])
    flat, _ = compare("SVR", X, np.full(90, 2.5), X[70:], kernel="linear")
    assert flat.support_.shape == (0,) and not flat.coef_.any()
    compare("SVR", X, values, X[70:], epsilon=100)


def test_any_layout_gives_the_same_model():
    X, y = problem("SVC", 2)
    X = np.round(X * 8)
    halves = sparse.csr_array(X / 2)
    twice = (np.repeat(halves.data, 2), np.repeat(halves.indices, 2), 2 * halves.indptr)
    forms = [np.asfortranarray(X), X.astype("f4"), X.astype(">f8"), X.astype(int), X.tolist()]
    forms += [
        np.repeat(X, 2, axis=1)[:, ::2],
        sparse.csc_array(X),
        sparse.csr_array(twice, X.shape),
    ]
    expected = mercer.SVC(tol=1e-7).fit(X, y).decision_function(X)
    for form in forms:
        assert_allclose(mercer.SVC(tol=1e-7).fit(form, y).decision_function(form), expected, 1e-4)


def test_probabilities():
    X, y = problem("SVC", 3)
    plain, ours = mercer.SVC().fit(X, y), mercer.SVC(probability=True, random_state=3).fit(X, y)
    assert not hasattr(plain, "predict_proba")
    assert_array_equal(ours.decision_function(X), plain.decision_function(X))
    shares = ours.predict_proba(X)
    assert_allclose(shares.sum(axis=1), 1)
    assert_allclose(np.exp(ours.predict_log_proba(X)), shares)
    assert np.mean(ours.classes_[shares.argmax(axis=1)] == plain.predict(X)) > 0.9


def test_warnings_point_at_the_caller():
    X, y = problem("SVC", 2)
    with pytest.warns(ConvergenceWarning) as heard:
        stopped = mercer.SVC(max_iter=2).fit(X, y)
    assert heard[0].filename == __file__
    assert (stopped.fit_status_, stopped.n_iter_.tolist()) == (1, [2])
    with pytest.warns(mercer.MercerWarning, match="no effect"):
        mercer.NuSVC(class_weight="balanced").fit(X, y)


@pytest.mark.parametrize(
    "settings, kind, words",
    [
        ({"C": -1}, ValueError, "C"),
        ({"C": "1"}, TypeError, "C must be a number"),
        ({"kernel": "rbg"}, ValueError, "no kernel `rbg`"),
        ({"kernel": 3}, TypeError, "kernel must be"),
        ({"kernel": "gkm"}, ValueError, "sequences"),
        ({"gamma": "large"}, ValueError, "gamma must be a number"),
        ({"kernel": "rbf+linear", "gamma": 2}, ValueError, "gamma does not apply"),
        ({"tol": 0}, ValueError, "tolerance"),
        ({"max_iter": -2}, ValueError, "max_iter"),
        ({"cache_size": 0}, ValueError, "cache_size"),
        ({"n_jobs": 0}, ValueError, "n_jobs"),
        ({"decision_function_shape": "all"}, ValueError, "'ovo' or 'ovr'"),
    ],
    ids=str,
)
def test_a_bad_parameter_is_named_and_leaves_no_model(settings, kind, words):
    X, y = problem("SVC", 2)
    svc = mercer.SVC().fit(X, y).set_params(**settings)
    with pytest.raises(kind, match=words):
        svc.fit(X, y)
    with pytest.raises(NotFittedError):
        svc.predict(X)


@pytest.mark.parametrize("name", ["SVC", "NuSVC"])
def test_classes_without_weight_are_as_if_left_out(name):
    X, y = problem(name, 4)
    counts = np.isin(y, ["9", "b"])
    found = getattr(mercer, name)(gamma=1).fit(X, y, sample_weight=counts)
    expected = getattr(sklearn.svm, name)(gamma=1).fit(X[counts], y[counts])
    assert_array_equal(found.predict(X), expected.predict(X))


def test_a_subclass_keeps_its_own_attributes():
    class Centred(mercer.SVC):
        def fit(self, X, y):
            self.mean_ = np.mean(X)
            return super().fit(X - self.mean_, y)

    assert Centred().fit([[1], [3]], [0, 1]).mean_ == 2


def test_probabilities_without_evidence_are_the_shares_of_the_classes():
    few = mercer.SVC(probability=True).fit([[0], [1], [2], [3]], [0, 1, 1, 2])
    assert_allclose(few.predict_proba([[0], [3]]), [[2 / 7, 3 / 7, 2 / 7]] * 2, atol=1e-4)
    # Each record's neighbours are of the other class, so held-out scores point the wrong way.
    X, y = np.arange(41.0)[:, None], np.arange(41) % 2
    wrong = mercer.SVC(gamma=1, C=100, probability=True).fit(X, y)
    assert_allclose(wrong.predict_proba(X)[:, 1], 21 / 43, atol=1e-4)


def test_a_weight_under_zero_counts_as_zero():
    X, y = problem("SVC", 2)
    compare("SVC", X[:70], y[:70], X[70:], np.linspace(-0.5, 2, 70))
    with pytest.raises(ValueError, match="same class"):
        mercer.SVC().fit(X, y, sample_weight=y == "9")


def test_a_regression_without_bounds_and_a_value_of_zero():
    X, y = problem("SVR", 2)
    compare("SVR", X[:30], y[:30], X[70:], C=np.inf, gamma=1)
    compare("SVC", [[-1.0], [1.0]], [0, 1], [[0.0]], kernel="linear")
    with pytest.raises(ValueError, match="read-only"):
        mercer.SVR(kernel="linear").fit(X, y).coef_[0, 0] = 1
