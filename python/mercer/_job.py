"""How a call into Rust runs, and what becomes of its messages."""

import inspect
import logging
import operator
import os
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

import joblib
from sklearn.exceptions import ConvergenceWarning

_LOG = logging.getLogger("mercer")
_HOME = os.path.dirname(__file__) + os.sep
_held: ContextVar[list[Warning] | None] = ContextVar("held", default=None)
_stop: ContextVar[Callable[[], bool]] = ContextVar("stop", default=lambda: False)


class MercerWarning(UserWarning):
    """A doubt about the input or the result, such as letters outside the alphabet."""

    __module__ = "mercer"


@dataclass(frozen=True)
class Job:
    """`advises` says whether doubts are warnings, or only lines of the log."""

    n_jobs: int | None = None
    verbose: bool = False
    advises: bool = True

    @property
    def threads(self) -> int:
        if self.n_jobs is None:
            # The workers of joblib and Dask set this, so that they do not fight over cores.
            limit = os.environ.get("OMP_NUM_THREADS", "")
            return int(limit) if limit.isdecimal() and int(limit) else int(joblib.cpu_count())
        count = operator.index(self.n_jobs)
        if count == 0:
            raise ValueError("n_jobs cannot be 0; give a number of threads, or -1 for all cores")
        return count if count > 0 else max(1, int(joblib.cpu_count()) + 1 + count)

    def hear(self, kind: str, message: str) -> None:
        if kind == "not converged":
            warn(ConvergenceWarning(message))
        elif kind == "warning" and self.advises:
            warn(MercerWarning(message))
        elif self.verbose:
            print(f"[Mercer] {message}")
        else:
            _LOG.info(message)

    @staticmethod
    def poll() -> None:
        if _stop.get()():
            raise CancelledError


def warn(warning: Warning) -> None:
    """Warns at the first line outside this package."""
    if (held := _held.get()) is not None:
        held.append(warning)
        return
    level, frame = 1, inspect.currentframe()
    while frame is not None and frame.f_code.co_filename.startswith(_HOME):
        level, frame = level + 1, frame.f_back
    warnings.warn(warning, stacklevel=level)


@contextmanager
def on_a_worker(should_stop: Callable[[], bool]) -> Iterator[list[Warning]]:
    """Collects Mercer's warnings in this thread alone, which `catch_warnings` cannot. As no signal
    reaches the thread, its jobs ask whether to stop."""
    held: list[Warning] = []
    tokens = _held.set(held), _stop.set(should_stop)
    try:
        yield held
    finally:
        _held.reset(tokens[0])
        _stop.reset(tokens[1])
