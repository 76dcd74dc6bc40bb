"""A real cluster of two worker processes gives what one process gives."""

import functools
import os
import signal
import sys
import time

import cloudpickle
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import psutil
import pyarrow as pa
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import make_classification, make_regression
from sklearn.exceptions import FitFailedWarning
from sklearn.model_selection import GridSearchCV, GroupKFold, ShuffleSplit, StratifiedKFold

import mercer
from mercer import distributed, kernels
from support import DATA, GENOME, VCF, dna

cloudpickle.register_pickle_by_value(sys.modules[__name__])


@pytest.fixture(scope="module")
def client():
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster,
        Client(cluster) as own,
    ):
        yield own


def visit(log, fatal=None):
    """Notes a call. The `fatal` one kills its worker, as a lack of memory would."""
    with open(log, "a") as lines:
        lines.write(f"{os.getpid()}\n")
        lines.flush()
        os.fsync(lines.fileno())
    if fatal is not None and len(log.read_text().split()) >= fatal:
        try:
            log.with_suffix(".killed").touch(exist_ok=False)
        except FileExistsError:
            return
        os.kill(os.getpid(), signal.SIGKILL)


def data_set(seed, log, fatal=None):
    visit(log, fatal)
    return make_classification(60, 5, random_state=seed)


class Mortal(mercer.SequenceSVC):
    """It kills a worker at its third use there."""

    log = home = None

    def _job(self):
        if os.getpid() != self.home:
            visit(self.log, fatal=3)
        return super()._job()


@pytest.fixture
def mortal(bound, client, tmp_path):
    client.wait_for_workers(2, timeout=60)
    kind = type("Mortal", (Mortal,), {"log": tmp_path / "log", "home": os.getpid()})
    twin = kind()
    vars(twin).update(vars(bound))
    yield twin
    assert (tmp_path / "log.killed").exists()


def test_fit_each_uses_both_workers_and_a_rerun_skips_what_is_done(client, tmp_path):
    log, kept = tmp_path / "log", tmp_path / "kept"
    client.wait_for_workers(2, timeout=60)
    sets = {seed: functools.partial(data_set, seed, log) for seed in range(12, 0, -1)}
    sets["in memory"] = data_set(0, tmp_path / "other")

    def files(svc):
        fitted = distributed.fit_each(svc, sets, client=client, checkpoint=kept)
        return [(name, one.model_.to_bytes()) for name, one in fitted.items()]

    first = files(mercer.SVC())
    assert len(set(log.read_text().split())) == 2
    alone = {name: data_set(name, tmp_path / "other") for name in range(13)}
    assert first == [
        (name, mercer.SVC().fit(*alone.get(name, alone[0])).model_.to_bytes()) for name in sets
    ]
    assert files(mercer.SVC(n_jobs=1)) == first and len(log.read_text().split()) == 12
    sets[5] = functools.partial(data_set, 50, log)
    assert files(mercer.SVC()) != first and len(log.read_text().split()) == 13
    files(mercer.SVC(C=2))
    assert len(log.read_text().split()) == 25


def test_a_failed_run_keeps_its_finished_shards(client, tmp_path):
    sets = {seed: make_classification(40, random_state=seed) for seed in range(12)}
    sets["last"] = ([[0], [1]], [1, 1])
    with pytest.raises(ValueError, match="(?s)1 class.*the data set 'last'"):
        distributed.fit_each(mercer.SVC(), sets, client=client, checkpoint=tmp_path)
    kept = {file: file.stat().st_ino for file in tmp_path.iterdir()}
    del sets["last"]
    distributed.fit_each(mercer.SVC(), sets, client=client, checkpoint=tmp_path)
    assert (
        kept and kept.items() <= {file: file.stat().st_ino for file in tmp_path.iterdir()}.items()
    )
    assert len(list(tmp_path.iterdir())) == 12


@pytest.mark.parametrize("form", [np.asarray, sparse.coo_array, pd.DataFrame])
def test_predictions_keep_their_order(form, client):
    X, y = make_classification(101, n_classes=3, n_informative=4, random_state=0)
    svc = mercer.SVC().fit(form(X), y)
    for method in ("predict", "decision_function"):
        found = distributed.predict(svc, form(X), method=method, shard_size=7, client=client)
        assert_array_equal(found, getattr(svc, method)(form(X)))


@pytest.mark.filterwarnings("ignore::mercer.MercerWarning")
def test_a_dask_frame_is_read_and_scored_only_on_the_workers(client, tmp_path):
    frame = pd.read_csv(DATA / "penguins.csv")
    svc, log = mercer.TableSVC(probability=True).fit(frame, "species"), tmp_path / "log"

    def part(start):
        visit(log)
        return frame[start : start + 100]

    X = dd.from_map(part, [0, 100, 400, 200, 300], meta=frame[:0])
    labels, shares = (distributed.predict(svc, X, method=m) for m in ("predict", "predict_proba"))
    assert not log.exists() and labels.npartitions == 5
    expected = pd.DataFrame(svc.predict_proba(frame), columns=svc.classes_)
    pd.testing.assert_frame_equal(shares.compute(scheduler=client), expected)
    assert labels.prediction.compute(scheduler=client).tolist() == svc.predict(frame).tolist()
    assert str(os.getpid()) not in log.read_text().split()
    with pytest.raises(ValueError, match="no column `island`"):
        distributed.predict(svc, X.drop(columns="island")).compute(scheduler=client)


def test_a_dask_series_and_a_stand_in(bound, client):
    X = pd.Series(dna("test", 5)[0], index=range(10, 20))
    found = distributed.predict(bound, dd.from_pandas(X, 3), method="decision_function")
    assert found.score.compute().equals(pd.Series(bound.decision_function(X), X.index))
    X, y = make_regression(30, 3, random_state=0)
    X = pd.DataFrame(X, columns=[*"abc"])
    svr = mercer.SVR().fit(X, y)
    assert_array_equal(distributed.predict(svr, dd.from_pandas(X, 2)).prediction, svr.predict(X))


@pytest.mark.parametrize("form", [pl.DataFrame, pa.table])
def test_other_frames_are_cut_into_shards(form, client):
    X = form({"x": np.linspace(0, 1, 20), "kind": [*"ab"] * 10, "y": np.arange(20) % 2})
    found = distributed.search(mercer.TableSVC(), {"C": [1, 10]}, X, "y", client=client)
    labels = distributed.predict(found.best_estimator, X, shard_size=7, client=client)
    assert labels.tolist() == [0, 1] * 10


def test_a_workers_warning_reaches_the_caller(bound, client):
    X = [*dna("test", 2)[0], "ACGT" * 20 + "N"]
    with pytest.warns(mercer.MercerWarning, match=r"^X\[4:5\]: "):
        distributed.predict(bound, X, shard_size=2, client=client)


def test_a_search_equals_scikit_learns(client, tmp_path):
    X, y = make_regression(90, 4, noise=20, random_state=0)
    svr, grid = mercer.SVR(tol=1e-6), {"C": [100, 1, 10], "gamma": ["scale", 0.05]}
    folds = {"cv": GroupKFold(3), "groups": np.arange(90) % 7}
    found = distributed.search(svr, grid, X, y, **folds, client=client, checkpoint=tmp_path)
    expected = GridSearchCV(svr, grid, cv=folds["cv"], scoring="neg_root_mean_squared_error")
    results = expected.fit(X, y, groups=folds["groups"]).cv_results_
    assert (found.metric, found.params) == ("rmse", results["params"])
    assert_allclose(found.scores, -results["mean_test_score"], rtol=1e-5)
    assert_allclose(found.fold_scores[:, 2], -results["split2_test_score"], rtol=1e-5)
    assert found.best_params == expected.best_params_
    assert_array_equal(found.best_estimator.predict(X), expected.predict(X))
    assert len(list(tmp_path.iterdir())) == 3, "a shard for each gamma, and the winner"


def test_a_search_passes_over_what_fails(client):
    X, y = make_classification(80, weights=[0.7], random_state=0)
    grid = {"nu": [0.3, 0.9, 7], "gamma": [0.1, -1]}
    with pytest.warns(FitFailedWarning, match="5 of 6"):
        found = distributed.search(mercer.NuSVC(), grid, X, y, client=client, refit=False)
    assert found.best_params == {"nu": 0.3, "gamma": 0.1} and found.best_estimator is None
    with pytest.raises(ValueError, match="no record out twice"):
        distributed.search(mercer.NuSVC(), grid, X, y, cv=ShuffleSplit(random_state=0))
    with pytest.raises(ValueError, match="no point.*aurok"):
        distributed.search(mercer.SVC(), {}, X, y, metric="aurok", client=client)


def test_an_error_stops_the_shards_that_have_begun(client, tmp_path):
    def endless():
        (tmp_path / "begun").touch()
        random = np.random.default_rng(0)
        return random.random((3000, 3)), random.integers(2, size=3000)

    def broken():
        while not (tmp_path / "begun").exists():
            time.sleep(0.01)
        raise KeyError("no such data")

    svc = mercer.SVC(C=1e9, gamma=1, tol=1e-9, max_iter=10**12)
    with pytest.raises(KeyError):
        distributed.fit_each(svc, {"endless": endless, "broken": broken}, client=client)
    for worker in client.nthreads():
        assert client.submit(abs, -1, workers=worker, pure=False).result(timeout=60) == 1


def test_a_killed_worker_changes_no_prediction(mortal, bound, client):
    X = dna("test", 30)[0]
    found = distributed.predict(mortal, X, method="decision_function", shard_size=5, client=client)
    assert_array_equal(found, bound.decision_function(X))


def test_a_killed_worker_changes_no_variant(mortal, bound, client, tmp_path):
    expected = pd.DataFrame(bound.variant_scores(VCF, GENOME, background=50))
    options = {"background": 50, "shard_size": len(expected) // 5, "checkpoint": tmp_path / "kept"}
    found = distributed.variant_scores(mortal, VCF, GENOME, client=client, **options)
    pd.testing.assert_frame_equal(pd.DataFrame(found), expected, check_exact=True)
    calls = mortal.log.read_text()
    again = distributed.variant_scores(mortal, VCF, GENOME, client=client, **options)
    assert pd.DataFrame(again).equals(expected) and mortal.log.read_text() == calls


def test_a_killed_worker_changes_no_search(mortal, client):
    X, y = dna("train", 30)
    svc = clone(mortal).set_params(kernel=kernels.Spectrum(), tol=1e-6)
    grid = {"kernel__k": [2, 3, 4, 5], "C": [0.1, 10]}
    found = distributed.search(svc, grid, X, y, cv=3, client=client)
    expected = GridSearchCV(svc, grid, cv=3, scoring="roc_auc").fit(X, y)
    assert_allclose(found.scores, expected.cv_results_["mean_test_score"])


def test_a_killed_worker_changes_no_model(client, tmp_path):
    log = tmp_path / "log"
    sets = {seed: functools.partial(data_set, seed, log, fatal=3) for seed in range(6)}
    fitted = distributed.fit_each(mercer.SVC(), sets, client=client)
    assert log.with_suffix(".killed").exists()
    for seed, one in fitted.items():
        assert one.model_.to_bytes() == mercer.SVC().fit(*sets[seed]()).model_.to_bytes()


def test_its_own_cluster_listens_only_on_loopback_and_is_closed():
    home = os.getpid()

    class Prober:
        def predict(self, X):
            family = [psutil.Process(home), *psutil.Process(home).children(recursive=True)]
            sockets = [one for process in family for one in process.net_connections()]
            hosts = {one.laddr.ip for one in sockets if one.status == psutil.CONN_LISTEN}
            return np.array([str(os.getpid()), *hosts])

    worker, *hosts = distributed.predict(Prober(), [0])
    assert hosts == ["127.0.0.1"]
    assert int(worker) != home and not psutil.pid_exists(int(worker))


def test_a_search_keeps_copies_and_groups_in_one_fold(client):
    rng = np.random.default_rng(0)
    X, y = np.tile(rng.normal(size=(60, 4)), (3, 1)), np.tile(np.arange(60) % 2, 3)

    def best(X, **how):
        svc = mercer.SVC(gamma=2)
        return distributed.search(svc, {"C": [10]}, X, y, client=client, **how).best_score

    assert best(X) < 0.7
    assert best(X, cv=StratifiedKFold()) > 0.95
    near = X + rng.normal(scale=1e-3, size=X.shape)
    assert best(near) > 0.95
    assert best(near, groups=np.tile(np.arange(60), 3)) < 0.7


def test_a_search_may_leave_c_open(client):
    X, y = dna("train", 60)
    svc, folds = mercer.SequenceSVC(kernel="spectrum:k=4"), StratifiedKFold(3)
    found = distributed.search(svc, {"C": [None, 1, 10]}, X, y, cv=folds, client=client)
    expected = GridSearchCV(svc, {"C": [None, 1, 10]}, cv=folds, scoring="roc_auc").fit(X, y)
    assert_allclose(found.scores, expected.cv_results_["mean_test_score"], atol=5e-3)
