"""Puts the deployments, the block types and the alarms on the Prefect server."""

from collections.abc import Iterator
from contextlib import contextmanager
from pkgutil import resolve_name
from uuid import UUID

import httpx
from prefect import get_client
from prefect.events import DeploymentEventTrigger
from prefect.exceptions import ObjectNotFound
from prefect.schedules import Schedule
from prefect.types.entrypoint import EntrypointType

from blocks.credentials import register_types
from deployments import alarms
from deployments.catalogue import DEPLOYMENTS, POOL, TIMEZONE, Deployment
from deployments.local import environment
from landbruget.clients.replies import quote
from landbruget.runtime.errors import LandbrugetError
from landbruget.runtime.home import HOME_VARIABLE, Home


@contextmanager
def refusal_explained() -> Iterator[None]:
    """Pass on a server's HTTP 403 in plain words. Prefect Cloud's free plan refuses the work pool."""
    try:
        yield
    except httpx.HTTPStatusError as error:
        if error.response.status_code != 403:
            raise
        raise LandbrugetError(
            f"The Prefect server refused (403): {quote(error.response.content)}. Prefect Cloud needs a paid plan, with "
            f"a work pool of your own and room for {len(DEPLOYMENTS)} deployments. Or unset PREFECT_API_URL to use the "
            "built-in server."
        ) from None


def require_pool() -> None:
    """Raise an error unless the server has the work pool."""
    with get_client(sync_client=True) as client:
        try:
            client.read_work_pool(POOL)
        except ObjectNotFound:
            raise LandbrugetError(f"The server has no work pool {POOL}. Create it, or start its worker.") from None


@refusal_explained()
def register(home: Home, *, served: bool) -> None:
    """Register everything. With `served`, the schedules whose job `serve` does another way are left paused."""
    # Any other worker that is started on this server then fills the same lake, and the demo's stays synthetic.
    variables = {} if environment.chosen_server() else {"env": {HOME_VARIABLE: str(home.path)}}

    def applied(each: Deployment) -> UUID:
        active = each.served or not served
        return (
            resolve_name(each.entrypoint)
            .to_deployment(
                each.name,
                description=each.description,
                parameters=each.parameters,
                schedules=[Schedule(cron=cron, timezone=TIMEZONE, active=active) for cron in each.crons],
                triggers=[DeploymentEventTrigger(**trigger) for trigger in each.triggers],
                concurrency_limit=each.runs_at_once,
                work_pool_name=POOL,
                job_variables=variables,
                entrypoint_type=EntrypointType.MODULE_PATH,
            )
            .apply()
        )

    alarms.install({applied(each): each for each in DEPLOYMENTS})
    register_types()
