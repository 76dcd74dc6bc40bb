"""Threads, signals, memory and panics."""

import logging
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import warnings

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.datasets import make_classification

import mercer
from mercer import _core
from mercer._job import Job
from support import COMMAND, dna

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc, or forks")


def python(code):
    return subprocess.run(
        [sys.executable, "-c", code], check=False, capture_output=True, text=True, timeout=100
    )


@on_linux
def test_another_thread_runs_during_a_fit_and_ctrl_c_stops_it():
    """The fit would take many minutes, and the signal needs the GIL."""
    done = python("""
import glob, os, signal, threading, time, numpy as np, mercer
def workers():
    names = glob.glob("/proc/self/task/*/comm")
    return sum(open(name).read() == "mercer\\n" for name in names)
def interrupt():
    while workers() < 3:
        time.sleep(0.01)
    time.sleep(0.3)
    print(workers())
    os.kill(os.getpid(), signal.SIGINT)
signal.signal(signal.SIGINT, signal.default_int_handler)
random = np.random.default_rng(0)
svc = mercer.SVC(C=1e9, gamma=1, tol=1e-9, max_iter=10**12, n_jobs=3)
threading.Thread(target=interrupt).start()
try:
    svc.fit(random.random((3000, 3)), random.integers(2, size=3000))
except KeyboardInterrupt:
    print(hasattr(svc, "model_"), svc.fit([[0], [1]], [5, 7]).predict([[1]]))
""")
    assert done.stdout.split() == ["3", "False", "[7]"], done.stderr


@on_linux
def test_ctrl_c_stops_the_command(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    # In a background job the signal is ignored, and a child would inherit that.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    run = subprocess.Popen([COMMAND, "inspect", tmp_path / "pipe"])
    signal.signal(signal.SIGINT, before)
    with open(tmp_path / "pipe", "w"):
        run.send_signal(signal.SIGINT)
        assert run.wait(timeout=30) == -signal.SIGINT


def test_the_command_does_not_import_numpy():
    done = python("import sys, mercer.__main__; print('numpy' in sys.modules)")
    assert done.stdout == "False\n", done.stderr


def test_the_commands_exit_status():
    for words, status in [(["--version"], 0), (["inspect", "missing"], 1), (["nothing"], 2)]:
        assert (
            subprocess.run([COMMAND, *words], check=False, capture_output=True).returncode == status
        )


@on_linux
def test_an_array_of_doubles_is_not_copied():
    done = python("""
import numpy as np, mercer
X, y = np.random.default_rng(0).random((3000, 3000)), np.arange(3000) % 2
few = mercer.SVC(kernel="linear").fit(X[:2], y[:2])
wide = mercer.SVC(kernel="precomputed").fit(np.eye(3000), y, sample_weight=np.arange(3000) < 2)
def growth(job):
    open("/proc/self/clear_refs", "w").write("5")
    peak = lambda: int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
    before = peak()
    job()
    return 1024 * (peak() - before) / X.nbytes
print(growth(lambda: few.predict(X)), growth(lambda: wide.predict(X)))
print(growth(lambda: few.predict(X.T)))
""")
    shared, kernel_values, turned = map(float, done.stdout.split() or [done.stderr])
    assert shared < 0.5 and kernel_values < 0.5 and turned > 0.9


def test_a_panic_is_a_runtime_error(capfd, monkeypatch):
    monkeypatch.delenv("RUST_BACKTRACE", raising=False)
    with pytest.raises(RuntimeError, match="a bug in Mercer.*on purpose"):
        _core.panic(Job(n_jobs=2))
    assert capfd.readouterr().err == ""


def test_a_warning_can_be_an_error(bound):
    with warnings.catch_warnings(action="error"), pytest.raises(mercer.MercerWarning):
        bound.predict(["NNN"])


def test_the_log(caplog, capsys):
    with caplog.at_level(logging.INFO, "mercer"):
        mercer.SVC().fit([[0], [1]], [0, 1])
    assert "kernel: rbf:gamma=4" in caplog.text and capsys.readouterr().out == ""
    mercer.SVC(verbose=True).fit([[0], [1]], [0, 1])
    assert "kernel: rbf:gamma=4" in capsys.readouterr().out


def test_n_jobs(monkeypatch):
    X, y = make_classification(300, n_classes=3, n_informative=4, random_state=0)
    files = {mercer.SVC(n_jobs=n).fit(X, y).model_.to_bytes() for n in (1, 3, -1)}
    assert len(files) == 1
    monkeypatch.setenv("OMP_NUM_THREADS", "7")
    assert (Job().threads, Job(2).threads, Job(-10_000).threads) == (7, 2, 1)


def test_threads_share_a_model(bound):
    X, found = dna("test", 20)[0], []
    fresh = mercer.Model.from_bytes(bound.model_.to_bytes())
    all_ = [
        threading.Thread(target=lambda: found.append(fresh.decision_function(X))) for _ in "abc"
    ]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, all_))
    assert_array_equal(found, [bound.decision_function(X)] * 3)


@on_linux
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_process_can_predict(bound):
    X = dna("test", 2)[0]
    expected = bound.decision_function(X)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert np.array_equal(pool.apply_async(bound.decision_function, [X]).get(60), expected)
