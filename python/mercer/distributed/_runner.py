"""Runs shards on a cluster, a few at a time, and keeps what they give."""

import copy
import os
import pathlib
import pickle
import tempfile
import uuid
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, Self, TypeVar

import cloudpickle
import joblib
from dask.base import tokenize
from distributed import Client, LocalCluster, as_completed

from .. import __version__
from .._estimator import Estimator
from .._job import on_a_worker, warn
from .._model import Model
from .._types import Path

Result = TypeVar("Result")

#: So many shards are on the cluster for each of its threads.
_AHEAD = 2
#: On a worker, the runs that their callers have left.
_abandoned: set[str] = set()


@dataclass(frozen=True)
class Shard:
    """`title` goes before its warnings. `identity`, if given, stands for `work` in a checkpoint."""

    title: str
    work: Any
    identity: Any = None


def run(
    function: Callable[[Any, Any], Result],
    common: Any,
    shards: Iterable[Shard],
    client: Client | None,
    checkpoint: Path | None,
    identity: Any = None,
) -> list[Result]:
    """`function(common, shard.work)` for each shard, in order.

    `identity`, if given, stands for `common` in the checkpoint.
    """
    job = [__version__, function.__name__, common if identity is None else identity]
    store = _Store(checkpoint, job)
    outcomes: dict[int, tuple[Result, list[Warning]]] = {}
    titles: list[str] = []
    with ExitStack() as stack:
        cluster = None
        for place, shard in enumerate(shards):
            titles.append(shard.title)
            file = store.file(shard)
            if file is not None and file.exists():
                outcomes[place] = store.read(file)
                continue
            # A job that is all in its checkpoint starts no cluster.
            if cluster is None:
                connected = stack.enter_context(_connected(client))
                cluster = stack.enter_context(_Cluster(connected, function, common, outcomes))
            cluster.submit(place, shard, file)
    for place, title in enumerate(titles):
        for warning in outcomes[place][1]:
            warn(type(warning)(f"{title}: {warning}"))
    return [outcomes[place][0] for place in range(len(titles))]


@contextmanager
def _connected(client: Client | None) -> Iterator[Client]:
    if client is not None:
        yield client
        return
    cluster = LocalCluster(
        n_workers=joblib.cpu_count(),
        threads_per_worker=1,
        # Dask would give each an equal share, and kill the one that has a large data set.
        memory_limit=0,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    )
    with cluster, Client(cluster, set_as_default=False) as own:
        yield own


class _Cluster:
    """Leaving it waits for all that was submitted, or after an error cancels that."""

    def __init__(
        self, client: Client, function: Callable[[Any, Any], Any], common: Any, outcomes: Any
    ) -> None:
        self.client, self.function, self.outcomes = client, function, outcomes
        self.running: dict[Any, tuple[int, str, pathlib.Path | None]] = {}
        self.workers: dict[Any, str | None] = {}
        self.name = uuid.uuid4().hex
        self.finished = as_completed(loop=client.loop)
        # Scattered data dies with its worker. The scheduler can run a task again.
        self.common = self._submit(pickle.loads, cloudpickle.dumps(common))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        try:
            while self.running and kind is None:
                self._collect()
        finally:
            self.client.cancel([self.common, *self.running])
            # Dask cannot stop a task that has begun.
            if self.running:
                self.client.run(_abandon, self.name, on_error="ignore")

    def submit(self, place: int, shard: Shard, file: pathlib.Path | None) -> None:
        # Dask would send every shard to the worker that has `common`, and move few of them away.
        threads, loads = self.client.nthreads(), Counter(self.workers.values())
        worker = min(threads, key=lambda own: loads[own] / threads[own], default=None)
        wish = {} if worker is None else {"workers": [worker], "allow_other_workers": True}
        # As bytes, a list of a million strings is not searched for tasks.
        work = cloudpickle.dumps(shard.work)
        future = self._submit(_work, self.name, self.function, self.common, work, **wish)
        self.running[future], self.workers[future] = (place, shard.title, file), worker
        self.finished.add(future)
        # A cluster that is still growing needs some work to see.
        limit = _AHEAD * max(4, sum(threads.values()))
        while len(self.running) >= limit or self.finished.has_ready():
            self._collect()

    def _submit(self, *task: Any, **options: Any) -> Any:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self.client.submit(*task, pure=False, **options)

    def _collect(self) -> None:
        future = next(self.finished)
        place, title, file = self.running.pop(future)
        del self.workers[future]
        try:
            self.outcomes[place] = future.result()
        except Exception as error:
            error.add_note(f"This came from {title}.")
            raise
        if file is not None:
            _Store.write(file, self.outcomes[place])


def _work(name: str, function: Callable[[Any, Any], Any], common: Any, work: bytes) -> Any:
    with on_a_worker(lambda: name in _abandoned) as held:
        return function(common, pickle.loads(work)), held


def _abandon(name: str) -> None:
    _abandoned.add(name)


def essence(model: Any) -> Any:
    """The model without the settings on which no result depends, to be known by in a checkpoint."""
    if isinstance(model, Estimator | Model):
        model = copy.copy(model)
        vars(model).update(n_jobs=None, verbose=False)
    return model


def digest(value: Any) -> str:
    try:
        return str(joblib.hash(value, "sha1"))
    except pickle.PicklingError:
        # It holds a lambda or the like. Dask can hash that, though not always alike.
        return tokenize(value)


class _Store:
    """A file for each finished shard, named after a hash of all that it was made from."""

    def __init__(self, folder: Path | None, job: Any) -> None:
        self.folder = None if folder is None else pathlib.Path(folder)
        if self.folder is not None:
            self.folder.mkdir(parents=True, exist_ok=True)
            self.job = digest(job)

    def file(self, shard: Shard) -> pathlib.Path | None:
        if self.folder is None:
            return None
        own = shard.work if shard.identity is None else shard.identity
        return self.folder / f"{digest([self.job, own])}.shard"

    @staticmethod
    def read(file: pathlib.Path) -> Any:
        try:
            return pickle.loads(file.read_bytes())
        except (pickle.UnpicklingError, EOFError) as error:
            raise ValueError(f"{file} is damaged; delete it, and run again") from error

    @staticmethod
    def write(file: pathlib.Path, outcome: Any) -> None:
        with tempfile.TemporaryDirectory(dir=file.parent) as folder:
            with open(os.path.join(folder, file.name), "wb") as draft:
                cloudpickle.dump(outcome, draft)
                draft.flush()
                os.fsync(draft.fileno())
            os.replace(draft.name, file)
