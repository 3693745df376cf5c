"""The flow that only uploads."""

from typing import TYPE_CHECKING, Literal

from prefect import State

from flows.support.decorator import our_flow
from flows.support.results import conclude, run_and_record
from landbruget import datasets
from landbruget.schema.datasets import DEFAULT
from tasks import upload as uploading

if TYPE_CHECKING:
    DatasetName = str
else:
    # The UI offers these as a list to choose from.
    DatasetName = Literal[tuple(datasets.NAMES)]


@our_flow()
def upload(replace: bool = False, dataset: DatasetName = DEFAULT) -> State:
    """Upload the public tables, as they are now, to the database in the `supabase` block.

    Args:
        replace: Overwrite what another lake, a newer snapshot or complete data put there.
        dataset: Whose tables to upload.
    """
    return conclude(run_and_record("upload", lambda: uploading.upload(replace, True, dataset), dataset=dataset))
