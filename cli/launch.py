"""Runs a flow for a command: Prefect, the replicas, progress, Ctrl-C and the summary."""

import os
import shutil
import signal
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import AbstractContextManager, nullcontext
from contextvars import copy_context
from importlib import import_module
from pkgutil import resolve_name
from typing import Any

import typer

from cli.summary import summarise
from cli.terminal import plain, say
from landbruget.demo import replicas
from landbruget.lake import storage
from landbruget.lake.stores import open_bucket
from landbruget.runtime import duck
from landbruget.runtime.errors import LandbrugetError, UsageError
from landbruget.runtime.home import Home
from landbruget.schema.results import RunResults
from tasks.support.addresses import SOURCE_URL


def use_url(home: Home, url: str | None) -> None:
    """Hand --url to the run, outside the parameters that Prefect stores."""
    if url is not None and home.synthetic:
        raise UsageError("The demo's home fetches only from its replicas. Use --url in another home.")
    SOURCE_URL.set(url)


def launch(
    home: Home,
    entrypoint: str,
    *,
    fetches: bool = False,
    check: Callable[[], RunResults | None] | None = None,
    then: Callable[[], None] | None = None,
    **parameters: Any,
) -> None:
    """Run a flow and print its summary, and what `then` adds. Exits with 1 if any part of it failed.

    If `check` can give the flow's results, Prefect is not started.
    """

    def serving() -> AbstractContextManager[object]:
        return replicas.running(home) if fetches and home.synthetic else nullcontext()

    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    try:
        with serving() if check else nullcontext():
            results = (check and check()) or _in_prefect(home, entrypoint, parameters, serving)
    except KeyboardInterrupt:
        say("Stopped. What was published stands, and the next run resumes.")
        # Threads cannot be interrupted, and would be waited for. The lake is safe against any sudden end.
        os._exit(130)
    lines, failures = summarise(results, shutil.get_terminal_size((120, 24)).columns)
    print(plain("\n".join(lines)), end="\n" * bool(lines), flush=True)
    if then:
        then()
    if failures:
        say("\n".join(failures))
        raise typer.Exit(1)


def _in_prefect(
    home: Home, entrypoint: str, parameters: Mapping[str, Any], serving: Callable[[], AbstractContextManager[object]]
) -> RunResults:
    from cli.progress import show_progress
    from deployments.local.connection import connected

    with show_progress("starting Prefect"), connected(home) as ready, serving():
        flow = resolve_name(entrypoint)
        _warm_up()
        ready()
        _reach_bucket(home)
        return _interruptible(home, flow, parameters)


def _warm_up() -> None:
    """Load what every flow needs as soon as it runs, in the time that the server takes to start."""
    for module in ("prefect.flow_engine", "prefect.task_engine", "fastapi.encoders", "pandas"):
        import_module(module)
    duck.connect("spatial", "ducklake").close()


def _reach_bucket(home: Home) -> None:
    """Point the home at the storage block's bucket, if there is one, and check that it answers."""
    from blocks.storage import adopt

    before = storage.chosen(home)
    adopt(home)
    if location := storage.chosen(home):
        if not before or before.address() != location.address():
            say(f"Prefect's storage block puts the lakes in {location.address()} instead.")
        open_bucket(location).folders()  # so that it fails once, and not in every source


def _interruptible(home: Home, flow: Any, parameters: Mapping[str, Any]) -> RunResults:
    """Run the flow in a thread, so that the main one stays free to hear Ctrl-C."""
    outcome: Future[RunResults] = Future()

    def work() -> None:
        try:
            outcome.set_result(_run(home, flow, parameters))
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=copy_context().run, args=(work,), daemon=True).start()
    return outcome.result()


def _run(home: Home, flow: Any, parameters: Mapping[str, Any]) -> RunResults:
    from flows.support.liveness import end_abandoned

    end_abandoned(home)
    state = flow(**parameters, return_state=True)
    result = state.result(raise_on_failure=False)
    if isinstance(result, BaseException):
        raise result
    if result is None:
        raise LandbrugetError(f"The run ended {state.name}: {state.message}")
    return result
