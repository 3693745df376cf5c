"""The step that takes new files from the operator's folder."""

from blocks import google
from landbruget.schema.results import RunResults
from tasks.support.context import current_lake
from tasks.support.drive import take_files
from tasks.support.step import step


@step("take new files")
def collect(named: str, force: bool, accept_loss: bool) -> RunResults:
    """Load the folder's new and changed files into bronze and silver."""
    return take_files(current_lake(), google.load, named, force=force, accept_loss=accept_loss)
