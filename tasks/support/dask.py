"""Runs overlay tiles on a Dask cluster, if the operator has asked for one."""

import logging
import os
import pickle
import platform
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import Any, TypeVar

from prefect.logging import get_run_logger

from landbruget.runtime.cluster import CURRENT
from landbruget.runtime.errors import LandbrugetError, UsageError

R = TypeVar("R")

VARIABLE = "LANDBRUGET_DASK"
MAX_PROCESSES = 256


class Dask:
    """A connection to a Dask cluster. The first tile opens it, so a run with nothing to overlay starts no cluster.

    A tile is no Prefect task, so the cluster needs neither the Prefect server nor its key.
    """

    def __init__(self, setting: str, stack: ExitStack) -> None:
        self._setting, self._stack = setting, stack
        self.done: list[str] = []
        """The process that ran each tile."""

    @cached_property
    def _runner(self) -> Any:
        from prefect_dask.task_runners import DaskTaskRunner

        warnings.filterwarnings("ignore", "Sending large graph")  # A tile is sent once, and to one worker.
        if not self._setting.isdecimal():
            return self._stack.enter_context(DaskTaskRunner(address=self._setting))
        own = {
            "n_workers": int(self._setting),
            "threads_per_worker": 1,
            "host": "127.0.0.1",
            # A scheduler runs whatever it is sent, so only this process gets its key.
            "security": True,
            "dashboard_address": None,
            "silence_logs": logging.CRITICAL,
        }
        return self._stack.enter_context(DaskTaskRunner(cluster_kwargs=own))

    @cached_property
    def width(self) -> int:
        """The number of tiles that the cluster can run at once."""
        try:
            return max(sum(self._runner.client.nthreads().values()), 1)
        except OSError as error:
            raise LandbrugetError(f"Dask could not be reached: {error}. Check or unset {VARIABLE}.") from None

    def run(self, job: Callable[[], R]) -> R:
        """Run one tile on the cluster, and return its result."""
        process, result = self._runner.client.submit(_run_in_worker, job, pure=False).result()
        self.done.append(process)
        return pickle.loads(result)


def _run_in_worker(job: Callable[[], object]) -> tuple[str, bytes]:
    """Run a job, and return this process's name and the result. It is pickled, since Dask misaligns Arrow buffers."""
    return f"{platform.node()}:{os.getpid()}", pickle.dumps(job())


def chosen() -> str:
    """Return the operator's setting: a number of processes, a scheduler's address, or an empty string."""
    setting = os.environ.get(VARIABLE, "").strip()
    if setting and "://" not in setting and not (setting.isdecimal() and 0 < int(setting) <= MAX_PROCESSES):
        raise UsageError(
            f"Expected 1 to {MAX_PROCESSES} processes or an address such as tls://host:8786 in {VARIABLE}, "
            f"but saw {setting!r}."
        )
    return setting


@contextmanager
def on_dask() -> Iterator[None]:
    """Run the block's tiles on Dask, if the operator has asked for that."""
    setting = chosen()
    with ExitStack() as stack:
        dask = Dask(setting, stack) if setting else None
        stack.callback(CURRENT.reset, CURRENT.set(dask))
        yield
        if dask and dask.done:
            get_run_logger().info("Dask ran %d tiles in %d processes.", len(dask.done), len(set(dask.done)))
