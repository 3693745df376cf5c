"""The task that uploads the public tables. It loads its own credentials, since Prefect shows parameters."""

from blocks import credentials
from blocks.registry import SUPABASE
from landbruget import datasets
from landbruget.runtime.errors import LandbrugetError
from landbruget.schema.datasets import DEFAULT
from landbruget.schema.results import Outcome, StepResult
from tasks.support.addresses import UPLOAD_TARGET, no_target
from tasks.support.context import current_lake
from tasks.support.step import hide, step


@step("upload")
def upload(replace: bool, required: bool, dataset: str = DEFAULT) -> list[StepResult]:
    """Upload what has changed. With no database set, it fails if it is `required` and is otherwise skipped."""
    lake, target = current_lake(dataset), UPLOAD_TARGET.get()
    if not target and not lake.home.synthetic:
        target = credentials.load(SUPABASE)
    if not target or not any(target.values()):
        if required:
            raise LandbrugetError(no_target(lake.home))
        return [StepResult("upload", Outcome.SKIPPED, why=no_target(lake.home))]
    hide(target)
    # Each route's client is slow to import, and most runs need at most one.
    from landbruget.upload.run import add_note

    note = datasets.load(dataset).refresh(lake)
    if url := target.get("database_url"):
        from landbruget.upload import postgres

        reports = postgres.upload(datasets.load(dataset), lake, url, replace=replace)
    else:
        from landbruget.upload import rest

        project, key = target["project_url"], target["service_key"]
        reports = rest.upload(datasets.load(dataset), lake, project, key, replace=replace)
    return add_note(reports, note) if note else reports
