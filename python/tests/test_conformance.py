"""The estimators work wherever scikit-learn's do."""

import inspect

import numpy as np
import pytest
import sklearn.svm
from sklearn.base import clone, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_classification
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import mercer
from support import dna, texts

DROP_INS = ["SVC", "NuSVC", "LinearSVC", "SVR", "NuSVR", "LinearSVR", "OneClassSVM"]
# scikit-learn exempts its own from the same.
WEIGHTS = {
    f"check_sample_weight_equivalence_on_{kind}_data": "gamma='scale' does not count weights"
    for kind in ("dense", "sparse")
}
CLASS_WEIGHTS = {"check_class_weight_classifiers": "class_weight has no effect in NuSVC"}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", DROP_INS)
def test_check_estimator(name):
    exempt = WEIGHTS | (CLASS_WEIGHTS if name == "NuSVC" else {})
    results = check_estimator(getattr(mercer, name)(), expected_failed_checks=exempt)
    assert sum(one["status"] == "passed" for one in results) >= 45


@pytest.mark.parametrize("name", DROP_INS)
def test_parameters_and_defaults_are_scikit_learns(name):
    ours, theirs = getattr(mercer, name)().get_params(), getattr(sklearn.svm, name)().get_params()
    getattr(mercer, name)(**theirs).fit([[0], [1], [2], [3]], [0, 0, 1, 1])
    if "probability" in theirs:
        theirs["probability"] = False
    assert ours == theirs | {"n_jobs": None}
    assert inspect.getdoc(getattr(mercer, name))


def vectors():
    return make_classification(80, 5, random_state=0)


def two_topics():
    X, y = texts("train", 8)
    return X, [int(label == y[0]) for label in y]


CASES = {
    **{name: (getattr(mercer, name)(), vectors) for name in DROP_INS},
    "SequenceSVC": (mercer.SequenceSVC(kernel="spectrum:k=4"), lambda: dna("train", 30)),
    "SequenceSVR": (mercer.SequenceSVR(kernel="spectrum:k=4"), lambda: dna("train", 30)),
    "TableSVC": (mercer.TableSVC(), vectors),
    "TextSVC": (mercer.TextSVC(), two_topics),
}


@pytest.mark.parametrize("name", CASES)
def test_a_pipeline_in_a_grid_search(name):
    estimator, (X, y) = CASES[name][0], CASES[name][1]()
    first = StandardScaler() if name in DROP_INS else FunctionTransformer()
    pipeline = make_pipeline(first, clone(estimator))
    key = "C" if "C" in estimator.get_params() else "nu"
    search = GridSearchCV(
        pipeline,
        {f"{name.lower()}__{key}": [0.2, 0.6]},
        scoring="neg_mean_squared_error",
        cv=KFold(3, shuffle=True, random_state=0),
        error_score="raise",
    ).fit(X, y)
    [best] = search.best_params_.values()
    alone = clone(estimator).set_params(**{key: best}).fit(first.fit_transform(X), y)
    np.testing.assert_array_equal(search.predict(X), alone.predict(first.transform(X)))


@pytest.mark.parametrize("name", [name for name in CASES if is_classifier(CASES[name][0])])
def test_calibration_keeps_the_ranking(name):
    estimator, (X, y) = CASES[name][0], CASES[name][1]()
    calibrated = CalibratedClassifierCV(estimator, cv=3, ensemble=False).fit(X, y)
    order = np.argsort(clone(estimator).fit(X, y).decision_function(X))
    shares = calibrated.predict_proba(X)[order, 1]
    assert np.all(np.diff(shares) >= 0) and shares[0] < shares[-1]
