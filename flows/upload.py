"""The upload by itself."""

from prefect import State

from flows.declaring import our_flow
from flows.ending import accounted, conclude
from flows.liveness import alive
from landbruget.schema.datasets import DEFAULT
from tasks import steps
from tasks import upload as uploading


@our_flow()
def upload(replace: bool = False, dataset: str = DEFAULT) -> State:
    """Upload the public tables, as they are now, to the database in the `supabase` block.

    Args:
        replace: Overwrite what another lake, a newer snapshot or complete data put there.
        dataset: Whose tables to upload.
    """
    with alive(steps.current_lake().home):
        return conclude(accounted("upload", lambda: uploading.upload(replace, True, dataset), dataset=dataset))
