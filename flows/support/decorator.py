"""The decorator of every flow."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import wraps
from typing import Any, ParamSpec

from prefect import Flow, State, flow
from prefect.runtime import flow_run
from prefect.states import Failed

from flows.support.liveness import alive
from flows.support.notifications import notify_of_failure
from landbruget.runtime.errors import LandbrugetError
from landbruget.runtime.memory import keep_heap_small
from tasks.support.context import current_lake
from tasks.support.forms import with_field_names

P = ParamSpec("P")


def our_flow(**options: Any) -> Callable[[Callable[P, State]], Flow[P, State]]:
    """Make a flow that marks itself as alive while it runs, and notifies the operator if it fails.

    An error outside its steps, such as a mistake in its form, ends the run with that error's message alone.
    """
    # Here, since a worker's process runs none of our code before it imports the flow.
    keep_heap_small()

    def decorate(body: Callable[P, State]) -> Flow[P, State]:
        @wraps(body)
        def run(*args: P.args, **kwargs: P.kwargs) -> State:
            try:
                with alive(current_lake().home):
                    return body(*args, **kwargs)
            except LandbrugetError as error:
                return Failed(message=with_field_names(str(error)), data=error)

        return flow(flow_run_name=_run_name, persist_result=False, on_failure=[notify_of_failure], **options)(run)

    return decorate


def _run_name() -> str:
    return f"{flow_run.flow_name} {datetime.now(UTC):%Y-%m-%d %H:%M:%S}"
