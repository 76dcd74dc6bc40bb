"""Times the Python package on one thread, and prints JSON.

Usage: python_fits.py vectors FOLDER C GAMMA CACHE_MB
       python_fits.py sequences FASTA MODEL
       python_fits.py workers FASTA RUNS
"""

import json
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import mercer
import numpy as np

from sklearn_vectors import read

MODELS = 20


def vectors(folder: str, c: str, gamma: str, cache_mb: str) -> dict[str, object]:
    x, y = read(Path(folder) / "train", 1)
    megabytes, doubles = float(cache_mb) / 1.048576, x.astype(float)
    svc = mercer.SVC(C=float(c), gamma=float(gamma), cache_size=megabytes, n_jobs=1)
    # The first call imports what scikit-learn checks its input with.
    svc.fit([[0], [1]], [0, 1])
    start = time.perf_counter()
    svc.fit(doubles, y)
    seconds = time.perf_counter() - start
    sign = 1 if len(svc.classes_) == 2 else -1
    return {"fit": seconds, "biases": (sign * svc.intercept_).tolist()}


def sequences(file: str, model: str) -> float:
    """From the file to the saved model, as the command goes."""
    svc = mercer.SequenceSVC(kernel="spectrum:k=1", n_jobs=1).fit(["A", "C"], [0, 1])
    start = time.perf_counter()
    records = mercer.read_fasta(file)
    svc.set_params(kernel=None).fit(records.sequences, records.descriptions).save(model)
    return time.perf_counter() - start


def workers(file: str, runs: str) -> dict[str, float]:
    """Each model learns from a fifth of the file. The clusters are running already."""
    from distributed import Client, LocalCluster
    from mercer.distributed import fit_each

    records = mercer.read_fasta(file)
    labels, all_ = np.array(records.descriptions), np.array(records.sequences)
    random = np.random.default_rng(0)
    rows = [random.permutation(len(labels))[::5] for _ in range(MODELS)]
    sets = {at: (all_[own].tolist(), labels[own]) for at, own in enumerate(rows)}
    svc = mercer.SequenceSVC(n_jobs=1)

    start = time.perf_counter()
    expected = [svc.fit(*own).model_ for own in sets.values()]
    times, unequal = {"a plain loop": [time.perf_counter() - start]}, 0
    with ExitStack() as stack:
        clients = {}
        for name, count in (("1 worker", 1), ("2 workers", 2)):
            cluster = LocalCluster(
                n_workers=count,
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address="127.0.0.1:0",
            )
            clients[name] = stack.enter_context(Client(stack.enter_context(cluster)))
            clients[name].run(exec, "from mercer.distributed import fit_each")
        for name, client in int(runs) * list(clients.items()):
            start = time.perf_counter()
            fitted = fit_each(svc, sets, client=client).values()
            times.setdefault(name, []).append(time.perf_counter() - start)
            pairs = zip(fitted, expected, strict=True)
            unequal += sum(a.model_.to_bytes() != b.to_bytes() for a, b in pairs)
    return {name: min(own) for name, own in times.items()} | {"unequal": unequal}


if __name__ == "__main__":
    job, *words = sys.argv[1:]
    jobs = {"vectors": vectors, "sequences": sequences, "workers": workers}
    print(json.dumps(jobs[job](*words)))  # type: ignore[operator]
