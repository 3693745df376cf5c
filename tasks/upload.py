"""The upload as a step. It loads its own credentials, since parameters are shown."""

from blocks import credentials
from landbruget.denmark import DENMARK
from landbruget.publish import postgres
from landbruget.runtime.errors import LandbrugetError
from landbruget.schema.reports import Outcome, Report
from tasks.addresses import DATABASE_URL
from tasks.guard import guarded, step
from tasks.steps import current_lake


@step("upload")
def upload(replace: bool, required: bool) -> list[Report]:
    """Having no database is a failure only where the upload is all that was asked for."""
    lake, url = current_lake(), DATABASE_URL.get()
    why = "the demo uploads only with `upload --database-url URL`"
    if not url and not lake.home.synthetic:
        why = "no database; set one with `landbruget credentials set supabase`"
        with guarded():
            url = (credentials.load("supabase") or {}).get("database_url")
    if not url:
        if required:
            raise LandbrugetError(why)
        return [Report("upload", Outcome.SKIPPED, why=why)]
    with guarded({"database_url": url}):
        return postgres.upload(DENMARK, lake, url, replace=replace)
