"""Jobs that fall apart into pieces which need nothing of each other."""

import os
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, TypeVar

import numpy as np
from dask.base import tokenize
from distributed import Client
from scipy import sparse
from sklearn.base import clone

from .. import _variants
from .._frames import is_one_sequence, listed
from .._places import Meaning
from .._records import NO_LISTS, strings
from .._sequence_tools import SequenceTools
from .._settings import whole
from .._types import Array, Data, Path
from .._variants import Columns, Genome, Scoring, Site, Variants
from ._runner import Shard, essence, run

Name = TypeVar("Name")
Estimator = TypeVar("Estimator")


def fit_each(
    estimator: Estimator,
    datasets: Mapping[Name, tuple[Data, ...] | Callable[[], tuple[Data, ...]]],
    *,
    client: Client | None = None,
    checkpoint: Path | None = None,
) -> dict[Name, Estimator]:
    """Fits a clone of `estimator` to each data set, and gives them under the same names.

    A data set is `(X, y)`, or a function that gives that, such as a `functools.partial`. A function
    runs on the worker, so its data never passes through this process. A checkpoint knows it by its
    name and its arguments, and not by the files that it reads; one that is defined in the script,
    also by its code and its place there.
    """
    shards = (
        Shard(f"the data set {name!r}", data, tokenize(data) if callable(data) else None)
        for name, data in datasets.items()
    )
    fitted = run(_fit, clone(estimator), shards, client, checkpoint, essence(clone(estimator)))
    return dict(zip(datasets, fitted, strict=True))


def _fit(estimator: Any, data: Any) -> Any:
    return clone(estimator).fit(*(data() if callable(data) else data))


def predict(
    model: Any,
    X: Data,
    *,
    method: str = "predict",
    shard_size: int = 50_000,
    client: Client | None = None,
    checkpoint: Path | None = None,
) -> Any:
    """`model.predict(X)`, or another `method` such as "decision_function", in the order of `X`.

    `model` is a fitted estimator or a `Model`. A shard has `shard_size` records.

    For a Dask frame it gives one with the same index and partitions, and computes nothing until you
    do. Its column is "prediction" or "score", or it has one for each class.
    """
    size = whole("shard_size", shard_size)
    getattr(model, method)
    if hasattr(X, "map_partitions"):
        if checkpoint is not None:
            raise ValueError("checkpoint does not apply to a Dask frame; keep it with to_parquet")
        # Only a user of Dask frames has pandas and Arrow.
        from ._frames import predict_lazily

        return predict_lazily(model, X, method)
    if sparse.issparse(X):
        X = X.tocsr()
    elif not hasattr(X, "shape"):
        X = strings(X) if isinstance(X, NO_LISTS) or is_one_sequence(X) else listed(X)
    count = len(X) if isinstance(X, list) else X.shape[0]
    rows: Any = X.iloc if hasattr(X, "iloc") else X
    shards = (
        Shard(f"X[{start}:{min(start + size, count)}]", rows[start : start + size])
        for start in range(0, max(count, 1), size)
    )
    identity = essence(model), method
    return np.concatenate(run(_predict, (model, method), shards, client, checkpoint, identity))


def _predict(common: tuple[Any, str], X: Data) -> Any:
    model, method = common
    return getattr(model, method)(X)


def variant_scores(
    model: SequenceTools,
    variants: Variants,
    genome: Genome | Path,
    *,
    label: Hashable = None,
    width: int | None = None,
    background: int | None = None,
    seed: int = 0,
    database: Path | None = None,
    motifs: bool | None = None,
    top: int | None = None,
    columns: Mapping[str, str | int] | None = None,
    count_from: int | None = None,
    shard_size: int = 200_000,
    client: Client | None = None,
    checkpoint: Path | None = None,
) -> dict[str, Array]:
    """`model.variant_scores(variants, genome)`, in the order of the variants.

    This process reads the variants, a few shards ahead. It and each worker read the genome, which
    must have the same path for all.
    """
    size, bases = whole("shard_size", shard_size), _variants.as_genome(genome)
    fitted, scorer = model._parts()[0], model._scorer(label)
    scoring = Scoring(scorer.name, width, background, seed, database, motifs)
    top = None if top is None else whole("top", top)
    status, meaning = os.stat(bases.path), Meaning.of(columns, count_from)

    def shards() -> Iterator[Shard]:
        for at, sites in enumerate(_variants.batches(variants, meaning, bases, size)):
            # Hashing one string is far quicker than hashing its tuples.
            identity = repr(sites) if checkpoint is not None else None
            yield Shard(f"variants {at * size + 1} to {at * size + len(sites)}", sites, identity)

    identity = fitted.to_bytes(), scoring, bases.path, status.st_size, status.st_mtime_ns
    common = model, label, bases, scoring
    return scorer.table(run(_score, common, shards(), client, checkpoint, identity), top)


def _score(common: tuple[SequenceTools, Hashable, Genome, Scoring], sites: list[Site]) -> Columns:
    model, label, genome, scoring = common
    return model._scorer(label).score(genome, sites, scoring)
