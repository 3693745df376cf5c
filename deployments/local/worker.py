"""The worker process: registers the deployments, runs them and watches the folder, until its input closes.

`serve` holds the other end, so the worker and its runs end however `serve` does.
"""

import asyncio
import os
import sys
import threading
from collections.abc import Sequence
from datetime import UTC, datetime

import httpx
from prefect import get_client
from prefect.client.schemas.filters import FlowRunFilter, WorkPoolFilter
from prefect.client.schemas.objects import FlowRun
from prefect.logging import get_logger
from prefect.states import Cancelled
from prefect.workers.process import ProcessWorker

from deployments.catalogue import POOL
from deployments.local import environment
from deployments.local.watcher import watch
from deployments.register import refusal_explained, register
from flows.support import liveness
from landbruget.runtime.home import Home
from landbruget.runtime.memory import collect_seldom

# Each run is a process with its own copy of Prefect and the engine.
RUNS_AT_ONCE = 2
SWEEP_SECONDS = 5


def tidy_queue() -> None:
    """Cancel the repeated runs that piled up while no worker ran, and end those that a stopped worker had taken."""
    pool = WorkPoolFilter.model_validate({"name": {"any_": [POOL]}})
    due = {"expected_start_time": {"before_": datetime.now(UTC)}}
    with get_client(sync_client=True) as client:

        def runs(state: str) -> list[FlowRun]:
            wanted = FlowRunFilter.model_validate({"state": {"type": {"any_": [state]}}, **due})
            return client.read_flow_runs(work_pool_filter=pool, flow_run_filter=wanted)

        while repeats := superseded(runs("SCHEDULED")):
            for run in repeats:
                client.set_flow_run_state(run.id, Cancelled(message="A later run does the same work."), force=True)
        # These were still starting when the last worker stopped. On a shared server they may be another worker's.
        if not environment.chosen_server() and (starting := runs("PENDING")):
            liveness.crash(client, [run.id for run in starting])


def superseded(overdue: Sequence[FlowRun]) -> list[FlowRun]:
    """Return all but the latest of the runs that have the same deployment and parameters."""
    ordered = sorted(overdue, key=lambda run: str(run.expected_start_time))
    latest = {(run.deployment_id, repr(run.parameters)): run.id for run in ordered}
    return [run for run in ordered if run.id not in latest.values()]


async def work(home: Home) -> None:
    """Make the pool, register the deployments, and then take runs and watch the folder."""
    worker = ProcessWorker(POOL, limit=RUNS_AT_ONCE)
    # The worker makes its own pool. `prefect work-pool create` would have the server call GitHub.
    with refusal_explained():
        async with ProcessWorker(POOL, name=worker.name) as founder:
            await founder.sync_with_backend()
    await asyncio.to_thread(register, home, served=True)
    await asyncio.to_thread(tidy_queue)
    print("ready", flush=True)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    threading.Thread(target=watch, args=(home,), daemon=True).start()
    await asyncio.gather(worker.start(), sweep(home))


async def sweep(home: Home) -> None:
    """Keep marking the runs of killed processes as Crashed."""
    while True:
        try:
            await asyncio.to_thread(liveness.end_abandoned, home)
        except httpx.HTTPError as error:
            get_logger("landbruget").warning("Abandoned runs could not be ended this time: %r", error)
        await asyncio.sleep(SWEEP_SECONDS)


async def main() -> None:
    """Work until standard input closes."""
    loop, working = asyncio.get_running_loop(), asyncio.create_task(work(Home.locate()))

    def stop_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        loop.call_soon_threadsafe(working.cancel)

    threading.Thread(target=stop_with_parent, daemon=True).start()
    await asyncio.wait([working])
    if not working.cancelled():
        working.result()


if __name__ == "__main__":
    collect_seldom()
    asyncio.run(main())
