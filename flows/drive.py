"""The flow that loads the agencies' files from a Google Drive folder or a local one."""

from prefect import State

from flows.support.decorator import our_flow
from flows.support.results import conclude, gold_and_upload, run_and_record
from landbruget.denmark import DENMARK
from landbruget.lake import run_status
from landbruget.schema.results import Outcome, StepResult
from landbruget.schema.sources import DRIVE
from tasks.drive import collect
from tasks.support.context import current_lake

FILE_SOURCES = [source.name for source in DENMARK.sources if source.pipeline == DRIVE]


@our_flow()
def drive(path: str = "", force: bool = False, publish: bool = True, accept_loss: bool = False) -> State:
    """Load the folder's new and changed files, build gold, and upload. One failed file stops no other.

    Args:
        path: Only this file or subfolder, by its path in the folder or its Drive id. By default, all of it.
        force: Read the files again although they are unchanged.
        publish: Then build gold and upload.
        accept_loss: Publish although rows or values of the last version have gone.
    """
    results = run_and_record(DRIVE, lambda: collect(path, force, accept_loss))
    if not results[DRIVE]:
        # Each file has a result of its own. This clears an earlier failure to read the folder.
        run_status.record(current_lake(), DRIVE, [StepResult(DRIVE, Outcome.PUBLISHED)])
    return conclude({**results, **(gold_and_upload(force, FILE_SOURCES) if publish else {})}, DRIVE)
