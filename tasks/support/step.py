"""What every step shares: which failures are tried again, and that no secret leaves with one."""

import logging
import os
import re
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ParamSpec, TypeVar
from urllib.parse import unquote

from prefect import State, Task, task
from prefect.cache_policies import NO_CACHE
from prefect.logging import get_run_logger

from landbruget.clients.redaction import CREDENTIAL, Secrets
from landbruget.runtime.errors import GateError, LandbrugetError, UsageError
from landbruget.runtime.home import Home

P = ParamSpec("P")
R = TypeVar("R")

RETRY_VARIABLE = "LANDBRUGET_RETRY_SECONDS"
RETRY_SECONDS = 30
DEMO_RETRY_SECONDS = 0.5
BACKOFF = (1, 4)
URL_PASSWORD = re.compile(r"//[^/:@]*:(.*)@")
SETTING = re.compile(r"([\w-]+)\s*=\s*('[^']*'|[^&\s]+)")


class StepError(LandbrugetError):
    """Stands in for any error in a step. Prefect stores messages and chained causes, which may hold a secret."""

    def __init__(self, message: str, retryable: bool = False) -> None:
        super().__init__(message)
        self.retryable = retryable


def step(run_name: str) -> Callable[[Callable[P, R]], Task[P, R]]:
    """The lake decides what is up to date, so Prefect neither caches nor stores a result."""
    return task(
        task_run_name=run_name,
        retries=len(BACKOFF),
        retry_delay_seconds=lambda _: [_first_delay() * factor for factor in BACKOFF],
        retry_condition_fn=_worth_retrying,
        cache_policy=NO_CACHE,
        persist_result=False,
    )


@contextmanager
def guarded(secrets: Mapping[str, str | None] | None = None) -> Iterator[None]:
    try:
        yield
    except GateError:
        # It carries its report, and was raised with no secret in reach.
        raise
    except Exception as error:
        known = _known(secrets or {})
        if isinstance(error, LandbrugetError):
            raise StepError(known.hide(str(error)), error.retryable) from None
        if isinstance(error, OSError):
            raise StepError(known.hide(str(error)), retryable=True) from None
        get_run_logger().error("%s", known.hide(traceback.format_exc()))
        message = f"Unexpected {type(error).__name__}: {error}. The traceback is in the run's log in Prefect."
        raise StepError(known.hide(message)) from None


def _known(secrets: Mapping[str, str | None]) -> Secrets:
    """Each value and, where it is an address, the credentials inside it."""
    known = Secrets()
    for name, value in secrets.items():
        if not value:
            continue
        inside = [("password", password) for password in URL_PASSWORD.findall(value)]
        inside += [(key, part.strip("'")) for key, part in SETTING.findall(value) if CREDENTIAL.fullmatch(key)]
        for key, part in inside or ([] if "://" in value else [(name, value)]):
            known.learn(key, part)
            known.learn(key, unquote(part))
    return known


def _first_delay() -> float:
    given = os.environ.get(RETRY_VARIABLE)
    if not given:
        return DEMO_RETRY_SECONDS if Home.locate().synthetic else RETRY_SECONDS
    if not re.fullmatch(r"\d+(\.\d+)?", given):
        raise UsageError(f"Expected a number of seconds in {RETRY_VARIABLE}, but saw {given!r}.")
    return float(given)


def _worth_retrying(_task: Any, _run: Any, state: State) -> bool:
    return isinstance(state.data, LandbrugetError) and state.data.retryable


def _without_traceback(record: logging.LogRecord) -> bool:
    """An error for the operator is its message. A traceback would bury it in the run's log."""
    if record.exc_info and isinstance(record.exc_info[1], LandbrugetError):
        record.exc_info = None
    return True


logging.getLogger("prefect.task_runs").addFilter(_without_traceback)
