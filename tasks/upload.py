"""The upload as a step. It loads its own credentials, since parameters are shown."""

from blocks import credentials
from blocks.registry import SUPABASE
from landbruget import datasets
from landbruget.runtime.errors import LandbrugetError
from landbruget.schema.datasets import DEFAULT
from landbruget.schema.results import Outcome, StepResult
from tasks.support.context import UPLOAD_TARGET, current_lake
from tasks.support.step import guarded, step


@step("upload")
def upload(replace: bool, required: bool, dataset: str = DEFAULT) -> list[StepResult]:
    """Having no database is a failure only where the upload is all that was asked for."""
    lake, target = current_lake(dataset), UPLOAD_TARGET.get()
    why = "the demo uploads only with `upload --database-url URL` or `--project-url URL`"
    if not target and not lake.home.synthetic:
        why = "no database; set one with `landbruget credentials set supabase`"
        with guarded():
            target = credentials.load(SUPABASE)
    if not target or not any(target.values()):
        if required:
            raise LandbrugetError(why)
        return [StepResult("upload", Outcome.SKIPPED, why=why)]
    # Each route's client is slow to import, and most runs need at most one.
    with guarded(target):
        from landbruget.upload.run import noted

        note = datasets.load(dataset).refresh(lake)
        if url := target.get("database_url"):
            from landbruget.upload import postgres

            reports = postgres.upload(datasets.load(dataset), lake, url, replace=replace)
        else:
            from landbruget.upload import rest

            project, key = target["project_url"], target["service_key"]
            reports = rest.upload(datasets.load(dataset), lake, project, key, replace=replace)
    return noted(reports, note) if note else reports
