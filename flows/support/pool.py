"""Runs a source as a deployment on the work pool, and brings its results back to the parent flow."""

import os
from collections.abc import Mapping
from typing import Any
from uuid import UUID

from prefect import get_client
from prefect.artifacts import Artifact
from prefect.client.schemas.filters import ArtifactFilter
from prefect.client.schemas.objects import FlowRun, WorkPoolStatus
from prefect.deployments import run_deployment
from prefect.exceptions import ObjectNotFound
from prefect.runtime import flow_run
from pydantic import TypeAdapter

from landbruget.lake.lake import Lake
from landbruget.runtime.errors import LandbrugetError, UsageError
from landbruget.schema.results import RunResults

VARIABLE = "LANDBRUGET_SOURCES_ON"
TAG = "for-unified"
ATTEMPTS = 2
POLL_SECONDS = 3
HANDED_BACK = TypeAdapter(tuple[str | None, RunResults])
"""The id of the lake that a run wrote to, and its results."""


def is_chosen() -> bool:
    """Return whether the operator has asked for sources to run on the work pool."""
    choice = os.environ.get(VARIABLE, "").strip().lower()
    if choice not in ("", "pool", "threads"):
        raise UsageError(f"Expected pool or threads in {VARIABLE}, but saw {choice!r}.")
    return choice == "pool"


def run(deployment: str, parameters: Mapping[str, Any], lake: Lake) -> RunResults:
    """Run a deployment and return its results. If its worker dies it is started once more, and resumes from bronze."""
    _require_worker(deployment)
    for _ in range(ATTEMPTS):
        ended: FlowRun = run_deployment(deployment, parameters=dict(parameters), tags=[TAG], poll_interval=POLL_SECONDS)  # type: ignore[assignment]
        if (handed := _handed_back(ended.id)) or not (ended.state and ended.state.is_crashed()):
            break
    if not handed:
        raise LandbrugetError(f"Its run on the work pool ended {ended.state_name}. See {ended.name} in Prefect.")
    lake_id, results = handed
    if lake_id and lake_id != lake.state().id:
        raise LandbrugetError("The worker wrote to another lake than this run reads. Give both one bucket or home.")
    return results


def hand_back(results: RunResults, lake: Lake) -> None:
    """Store the results as an artifact if the unified flow started this run, since that flow is in another process."""
    if TAG in flow_run.tags:
        record = HANDED_BACK.dump_python((lake.state().id, dict(results)), mode="json")
        Artifact(type="result", description="For the parent run.", data=record).create()


def _handed_back(run_id: UUID) -> tuple[str | None, RunResults] | None:
    wanted = ArtifactFilter.model_validate({"flow_run_id": {"any_": [run_id]}, "type": {"any_": ["result"]}})
    with get_client(sync_client=True) as client:
        found: list[Any] = client.read_artifacts(artifact_filter=wanted)
    return HANDED_BACK.validate_json(found[0].data) if found else None


def _require_worker(deployment: str) -> None:
    """Raise an error unless a worker polls the deployment's pool, since the run would otherwise never start."""
    remedy = f"Start `landbruget serve` or a worker, or unset {VARIABLE}."
    with get_client(sync_client=True) as client:
        try:
            pool = client.read_work_pool(str(client.read_deployment_by_name(deployment).work_pool_name))
        except ObjectNotFound:
            raise LandbrugetError(f"Prefect has no deployment {deployment}. {remedy}") from None
    if pool.status is WorkPoolStatus.NOT_READY:
        raise LandbrugetError(f"No worker is polling the pool {pool.name}. {remedy}")
