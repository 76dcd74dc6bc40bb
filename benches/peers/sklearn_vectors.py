# mypy: disable-error-code="import-untyped,import-not-found"
"""The oneDAL and scikit-learn peers on vectors in memory, and the rate of GEMM.

Usage: sklearn_vectors.py THREADS gemm
       sklearn_vectors.py THREADS oneDAL|scikit-learn FOLDER C GAMMA CACHE_MB STEP LIMIT

Fits on every STEP-th row, and prints JSON: `null` if that takes over LIMIT seconds.
Only a fit on all the rows goes on to predict.
"""

import json
import os
import sys
import threading
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits


def gemm() -> float:
    """The best GFLOP/s of NumPy's BLAS in single precision."""
    a, b, out = np.ones((3, 2048, 2048), np.float32)
    seconds = []
    for _ in range(15):
        start = time.perf_counter()
        np.matmul(a, b, out=out)
        seconds.append(time.perf_counter() - start)
    return 2e-9 * len(a) ** 3 / min(seconds)


def read(stem: Path, step: int) -> tuple[NDArray[np.float32], NDArray[np.uint8]]:
    y = np.fromfile(stem.with_suffix(".u8"), np.uint8)
    x = np.fromfile(stem.with_suffix(".f32"), np.float32).reshape(len(y), -1)
    return np.ascontiguousarray(x[::step]), y[::step]


def give_up() -> None:
    print("null", flush=True)
    os._exit(0)


def measure(threads: int, peer: str, folder: str, *words: str) -> dict[str, float]:
    c, gamma, cache_mb, step, limit = map(float, words)
    x, y = read(Path(folder) / "train", int(step))
    tests, answers = read(Path(folder) / "test", 1)
    # Both count their cache in units of 2²⁰ bytes.
    settings = {"C": c, "gamma": gamma, "tol": 1e-3, "cache_size": cache_mb / 1.048576}
    if peer == "oneDAL":
        from sklearnex.svm import SVC as FastSVC

        model = FastSVC(n_jobs=threads, **settings)
    else:
        from sklearn.svm import SVC

        model = SVC(**settings)
    # The first call loads libraries and starts threads.
    sample = slice(None, None, max(1, len(y) // 100))
    model.fit(x[sample], y[sample]).predict(x[sample])

    alarm = threading.Timer(limit, give_up)
    alarm.start()
    start = time.perf_counter()
    model.fit(x, y)
    fitted = time.perf_counter()
    alarm.cancel()
    if step > 1:
        return {"fit": fitted - start}
    predicted = model.predict(tests)
    return {
        "fit": fitted - start,
        "predict": time.perf_counter() - fitted,
        "support": len(model.support_),
        "accuracy": float(np.mean(predicted == answers)),
    }


if __name__ == "__main__":
    count, job, *rest = sys.argv[1:]
    with threadpool_limits(int(count)):
        print(json.dumps(gemm() if job == "gemm" else measure(int(count), job, *rest)))
