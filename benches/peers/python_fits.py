"""Times the Python package on one thread, and prints JSON.

Usage: python_fits.py vectors FOLDER C GAMMA CACHE_MB
       python_fits.py sequences FASTA MODEL
       python_fits.py models FASTA RUNS
       python_fits.py frame RUNS
       python_fits.py estimator NAME FILE [KERNEL]
"""

import json
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import mercer
import numpy as np

from sklearn_vectors import read

SHARDS, ROWS = 4, 300_000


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


def estimator(name: str, file: str, *kernel: str) -> dict[str, float]:
    """Fits one of the sweep's files, which is read first."""
    x: Any
    y: Any
    if file.endswith(".fa"):
        records = mercer.read_fasta(file)
        x, y = records.sequences, records.descriptions
    elif file.endswith(".txt"):
        rows = [line.split(" ", 1) for line in Path(file).read_text().splitlines()]
        x, y = [row[1] for row in rows], [row[0] for row in rows]
    else:
        import pandas as pd

        x = pd.read_csv(file)
        y = x.pop("label")
    svc = getattr(mercer, name)(n_jobs=1, **({"kernel": kernel[0]} if kernel else {}))
    start = time.perf_counter()
    svc.fit(x, y)
    return {"fit": time.perf_counter() - start}


def _on_workers(
    job: Callable[[Any], object], runs: str, expected: object
) -> dict[str, float]:
    """The least time on one worker and on two, whose clusters are running already."""
    from distributed import Client, LocalCluster

    times: dict[str, list[float]] = {}
    clients, unequal = {}, 0
    with ExitStack() as stack:
        for name, count in (("1 worker", 1), ("2 workers", 2)):
            cluster = LocalCluster(
                n_workers=count,
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address="127.0.0.1:0",
            )
            clients[name] = stack.enter_context(Client(stack.enter_context(cluster)))
            clients[name].run(exec, "import dask.dataframe, mercer.distributed")
        for name, client in int(runs) * list(clients.items()):
            start = time.perf_counter()
            unequal += job(client) != expected
            times.setdefault(name, []).append(time.perf_counter() - start)
    return {name: min(own) for name, own in times.items()} | {"unequal": unequal}


def models(file: str, runs: str) -> dict[str, float]:
    """Each model learns from a random half of the file."""
    from mercer.distributed import fit_each

    records = mercer.read_fasta(file)
    labels, all_ = np.array(records.descriptions), np.array(records.sequences)
    random = np.random.default_rng(0)
    rows = [random.permutation(len(labels))[::2] for _ in range(SHARDS)]
    sets = {at: (all_[own].tolist(), labels[own]) for at, own in enumerate(rows)}
    svc = mercer.SequenceSVC(n_jobs=1)

    def job(client: Any) -> list[bytes]:
        fitted = fit_each(svc, sets, client=client).values()
        return [one.model_.to_bytes() for one in fitted]

    start = time.perf_counter()
    expected = [svc.fit(*own).model_.to_bytes() for own in sets.values()]
    alone = time.perf_counter() - start
    return {"a plain loop": alone} | _on_workers(job, runs, expected)


def frame(runs: str) -> dict[str, float]:
    """The workers make the partitions and score them, and only a count comes back."""
    import dask.dataframe as dd
    import pandas as pd
    from mercer.distributed import predict

    def part(seed: int, rows: int = ROWS) -> Any:
        random = np.random.default_rng(seed)
        numbers = pd.DataFrame(random.normal(size=(rows, 10))).add_prefix("x")
        return numbers.assign(kind=random.choice([*"abc"], rows))

    train = part(SHARDS, 10_000)
    noise = np.random.default_rng(0).normal(size=len(train))
    svc = mercer.TableSVC(n_jobs=1).fit(train, train.x0 * train.x1 > noise)
    X = dd.from_map(part, range(SHARDS), meta=train[:0])

    def job(client: Any) -> int:
        return int(predict(svc, X).prediction.sum().compute(scheduler=client))

    start = time.perf_counter()
    expected = sum(int(svc.predict(part(seed)).sum()) for seed in range(SHARDS))
    alone = time.perf_counter() - start
    return {"a plain loop": alone} | _on_workers(job, runs, expected)


if __name__ == "__main__":
    job, *words = sys.argv[1:]
    jobs = {
        "vectors": vectors,
        "sequences": sequences,
        "models": models,
        "frame": frame,
        "estimator": estimator,
    }
    print(json.dumps(jobs[job](*words)))  # type: ignore[operator]
