"""Marks the runs of a killed process as Crashed, which Prefect would leave Running. A live run holds a lock."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from uuid import UUID

from filelock import FileLock, Timeout
from prefect import get_client
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import FlowRunFilter
from prefect.runtime import flow_run
from prefect.states import Crashed

from flows import RUNNING
from landbruget.runtime.home import Home

MESSAGE = "Its process was stopped. Nothing published was lost, and the next run resumes."


@contextmanager
def alive(home: Home) -> Iterator[None]:
    """Hold a lock that shows the current flow run to be alive."""
    mark = _folder(home) / f"{flow_run.id}.run"
    with ExitStack() as stack:
        with _guard(home):
            stack.enter_context(FileLock(mark))
        yield
        mark.unlink()


def end_abandoned(home: Home) -> None:
    """Mark as Crashed every run of this home whose process has gone."""
    with _guard(home):
        abandoned = [mark for mark in _folder(home).glob("*.run") if not _held(mark)]
    if abandoned:
        with get_client(sync_client=True) as client:
            crash(client, [UUID(mark.stem) for mark in abandoned])
    for mark in abandoned:
        mark.unlink(missing_ok=True)


def crash(client: SyncPrefectClient, ids: list[UUID]) -> None:
    """End these flow runs, with their tasks and subflows, where they have not ended by themselves."""
    wanted = FlowRunFilter.model_validate({"id": {"any_": ids}})
    children = FlowRunFilter.model_validate({"parent_flow_run_id": {"any_": ids}})
    if subflows := [run.id for run in client.read_flow_runs(flow_run_filter=children)]:
        crash(client, subflows)
    for task_run in client.read_task_runs(flow_run_filter=wanted):
        if not (task_run.state and task_run.state.is_final()):
            client.set_task_run_state(task_run.id, Crashed(message=MESSAGE), force=True)
    for run in client.read_flow_runs(flow_run_filter=wanted):
        if not (run.state and run.state.is_final()):
            client.set_flow_run_state(run.id, Crashed(message=MESSAGE), force=True)


def _folder(home: Home) -> Path:
    return home.folder(RUNNING)


def _guard(home: Home) -> FileLock:
    """Return the folder's lock, which keeps a run's file from being checked before the run has locked it."""
    return FileLock(_folder(home) / "guard.lock")


def _held(mark: Path) -> bool:
    try:
        with FileLock(mark, blocking=False):
            return False
    except Timeout:
        return True
