"""The decorator of every step: which failures are retried, and how secrets are kept out of errors."""

import logging
import os
import re
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, TypeVar
from urllib.parse import unquote

from prefect import State, task
from prefect.cache_policies import NO_CACHE
from prefect.logging import get_run_logger
from prefect.runtime import task_run
from prefect.states import Completed

from landbruget.clients.redaction import CREDENTIAL, Secrets
from landbruget.runtime.errors import GateError, LandbrugetError, OptionError, UsageError
from landbruget.runtime.home import Home
from landbruget.schema.results import Outcome, StepResult
from tasks.support.forms import with_field_names

P = ParamSpec("P")
R = TypeVar("R")

RETRY_VARIABLE = "LANDBRUGET_RETRY_SECONDS"
RETRY_SECONDS = 30
DEMO_RETRY_SECONDS = 0.5
BACKOFF = (1, 4)
URL_PASSWORD = re.compile(r"//[^/:@]*:(.*)@")
SETTING = re.compile(r"([\w-]+)\s*=\s*('[^']*'|[^&\s]+)")
_SECRETS: ContextVar[Secrets] = ContextVar("secrets")


class StepError(LandbrugetError):
    """Stands in for any error in a step. Prefect stores messages and chained causes, which may hold a secret."""

    def __init__(self, message: str, retryable: bool = False) -> None:
        super().__init__(message)
        self.retryable = retryable


def step(run_name: str) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Make a function run as a task that is retried where that may help, and whose errors hold no secret.

    If all of its results are skips, the task ends as Skipped. The lake decides what is up to date, so Prefect
    neither caches nor stores a result.
    """

    def decorate(body: Callable[P, R]) -> Callable[P, R]:
        @task(
            task_run_name=run_name,
            retries=len(BACKOFF),
            retry_delay_seconds=lambda _: [_first_delay() * factor for factor in BACKOFF],
            retry_condition_fn=_worth_retrying,
            cache_policy=NO_CACHE,
            persist_result=False,
        )
        @wraps(body)
        def run(*args: P.args, **kwargs: P.kwargs) -> Any:
            with guarded():
                result = body(*args, **kwargs)
            return (skipped(result, result) if isinstance(result, list) else None) or result

        @wraps(body)
        def call(*args: P.args, **kwargs: P.kwargs) -> R:
            result = run(*args, **kwargs)
            return result.result() if isinstance(result, State) else result

        return call

    return decorate


def has_retries_left() -> bool:
    """Return whether the running step is tried again if it fails in a way that may pass."""
    return task_run.run_count <= len(BACKOFF)


def skipped(results: Sequence[StepResult], data: object) -> State | None:
    """Return the state Skipped, with the reasons and carrying `data`, if every one of the results is a skip."""
    if {result.outcome for result in results} != {Outcome.SKIPPED}:
        return None
    why = "; ".join(dict.fromkeys(result.why for result in results))
    return Completed(name="Skipped", message=with_field_names(why), data=data)


@contextmanager
def guarded(secrets: Mapping[str, str | None] | None = None) -> Iterator[None]:
    """Raise any error of the block anew, without its cause, these secrets and those given to `hide`."""
    known = _SECRETS.get(None) or Secrets()
    outer = _SECRETS.set(known)
    try:
        hide(secrets or {})
        yield
    except GateError:
        # It carries its result, and was raised with no secret in reach.
        raise
    except OptionError as error:
        raise OptionError(known.hide(str(error))) from None
    except LandbrugetError as error:
        raise StepError(known.hide(str(error)), error.retryable) from None
    except OSError as error:
        raise StepError(known.hide(str(error)), retryable=True) from None
    except Exception as error:
        get_run_logger().error("%s", known.hide(traceback.format_exc()))
        message = f"Unexpected {type(error).__name__}: {error}. The traceback is in the run's log in Prefect."
        raise StepError(known.hide(message)) from None
    finally:
        _SECRETS.reset(outer)


def hide(secrets: Mapping[str, str | None]) -> None:
    """Keep these values out of the running step's errors. Of an address, only the credentials in it are hidden."""
    known = _SECRETS.get()
    for name, value in secrets.items():
        if not value:
            continue
        inside = [("password", password) for password in URL_PASSWORD.findall(value)]
        inside += [(key, part.strip("'")) for key, part in SETTING.findall(value) if CREDENTIAL.fullmatch(key)]
        for key, part in inside or ([] if "://" in value else [(name, value)]):
            known.learn(key, part)
            known.learn(key, unquote(part))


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
    """Log an error that is meant for the operator as its message alone, in the words of the form."""
    if record.exc_info and isinstance(record.exc_info[1], LandbrugetError):
        record.msg, record.args, record.exc_info = with_field_names(record.getMessage()), (), None
    return True


logging.getLogger("prefect.task_runs").addFilter(_without_traceback)
