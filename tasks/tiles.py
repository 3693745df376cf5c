"""Overlay tiles as Prefect tasks on a Dask cluster, if the operator has asked for one."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import copy_context
from functools import cached_property
from typing import Any, TypeVar

from prefect import task
from prefect.cache_policies import NO_CACHE

from landbruget.runtime.cluster import LENT
from landbruget.runtime.errors import LandbrugetError, UsageError

R = TypeVar("R")

VARIABLE = "LANDBRUGET_DASK"
MAX_PROCESSES = 256


@task(cache_policy=NO_CACHE, persist_result=False)
def tile(job: Callable[[], R]) -> R:
    return job()


class Dask:
    """Started by the first tile, so that a run with nothing to overlay pays nothing."""

    def __init__(self, setting: str, stack: ExitStack) -> None:
        self._setting, self._stack, self._step = setting, stack, copy_context()

    @cached_property
    def _runner(self) -> Any:
        from prefect_dask import DaskTaskRunner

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
        try:
            return max(sum(self._runner.client.nthreads().values()), 1)
        except OSError as error:
            raise LandbrugetError(f"Dask could not be reached: {error}. Check or unset {VARIABLE}.") from None

    def run(self, job: Callable[[], R]) -> R:
        return self._step.copy().run(self._runner.submit, tile, {"job": job}).result()


def chosen() -> str:
    """A number of processes, a scheduler's address, or nothing."""
    setting = os.environ.get(VARIABLE, "").strip()
    if setting and "://" not in setting and not (setting.isdecimal() and 0 < int(setting) <= MAX_PROCESSES):
        raise UsageError(
            f"Expected 1 to {MAX_PROCESSES} processes or an address such as tls://host:8786 in {VARIABLE}, "
            f"but saw {setting!r}."
        )
    return setting


@contextmanager
def on_dask() -> Iterator[None]:
    setting = chosen()
    with ExitStack() as stack:
        stack.callback(LENT.reset, LENT.set(Dask(setting, stack) if setting else None))
        yield
