"""The public tables of a lake, to Supabase's PostgreSQL, in one transaction."""

from landbruget.lake.lake import Lake
from landbruget.schema.datasets import Dataset
from landbruget.schema.reports import Report


def upload(dataset: Dataset, lake: Lake, database_url: str, *, replace: bool = False) -> list[Report]:
    """Make the database hold what the lake has published. A refusal or failure is raised, and changes nothing."""
    raise NotImplementedError
