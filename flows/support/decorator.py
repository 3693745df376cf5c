"""What all flows have in common."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, ParamSpec

from prefect import Flow, State, flow
from prefect.runtime import flow_run

from flows.support.notifications import notify_of_failure
from landbruget.runtime.memory import keep_heap_small

P = ParamSpec("P")


def our_flow(**options: Any) -> Callable[[Callable[P, State]], Flow[P, State]]:
    # Here, since a worker's process runs none of our code before it imports the flow.
    keep_heap_small()
    return flow(flow_run_name=_run_name, persist_result=False, on_failure=[notify_of_failure], **options)


def _run_name() -> str:
    return f"{flow_run.flow_name} {datetime.now(UTC):%Y-%m-%d %H:%M:%S}"
