"""The upload by itself."""

from prefect import State

from flows.support.decorator import our_flow
from flows.support.liveness import alive
from flows.support.results import conclude, run_and_record
from landbruget.schema.datasets import DEFAULT
from tasks import upload as uploading
from tasks.support.context import current_lake


@our_flow()
def upload(replace: bool = False, dataset: str = DEFAULT) -> State:
    """Upload the public tables, as they are now, to the database in the `supabase` block.

    Args:
        replace: Overwrite what another lake, a newer snapshot or complete data put there.
        dataset: Whose tables to upload.
    """
    with alive(current_lake().home):
        return conclude(run_and_record("upload", lambda: uploading.upload(replace, True, dataset), dataset=dataset))
