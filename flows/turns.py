"""Overlapping runs of one source queue."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from prefect import get_client
from prefect.concurrency.sync import concurrency

from blocks.server import chosen_server
from landbruget.lake.lake import Lake
from landbruget.runtime.slots import slot

LEASE_SECONDS = 120
"""How long the turn of a machine that died is kept."""


@contextmanager
def in_turn(lake: Lake, name: str) -> Iterator[None]:
    """Runs that share a home share a lock. Those that share only a bucket ask the Prefect server."""
    with slot(lake.folder("locks"), f"run-{name}"), _on_server(lake, name):
        yield


def _on_server(lake: Lake, name: str) -> AbstractContextManager[None]:
    # No other machine can reach the embedded server, and a killed command's lease would outlive it there.
    if not lake.private.location or not chosen_server():
        return nullcontext()
    limit = f"landbruget-{lake.name}-{name}"
    with get_client(sync_client=True) as client:
        client.upsert_global_concurrency_limit_by_name(limit, 1)
    return concurrency(limit, lease_duration=LEASE_SECONDS, strict=True, raise_on_lease_renewal_failure=False)
