"""The step that takes new files from the operator's folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from blocks import google
from landbruget.clients.folders import Folder, LocalFolder
from landbruget.demo import google as demo
from landbruget.demo.folder import DemoFolder
from landbruget.demo.replicas import mirror_url
from landbruget.denmark import DENMARK
from landbruget.engine import settings
from landbruget.engine.drive import folder, sync
from landbruget.runtime.home import Home
from landbruget.schema.feeds import NothingToFetch
from landbruget.schema.results import Outcome, RunResults, StepResult
from landbruget.schema.sources import DRIVE
from tasks.support.context import current_lake, replicas_url
from tasks.support.step import step

WITH_OWN_INBOX = ("work_inspections",)


@contextmanager
def opened(home: Home) -> Iterator[Folder]:
    """Open the operator's folder. The demo reads its replica of Drive and its inbox, whatever the settings say."""
    chosen = settings.load(home, DENMARK, DRIVE)
    if not home.synthetic:
        with folder.opened(home, chosen, google.load) as found:
            yield found
        return
    with folder.opened(home, replace(chosen, folder_id=demo.FOLDER_ID), demo.key, mirror_url(home)) as replica:
        yield DemoFolder(replica, LocalFolder(home.folder(home.inbox.name)))


@step("take new files")
def collect(named: str, force: bool, accept_loss: bool) -> RunResults:
    """Load the folder's new and changed files into bronze and silver."""
    lake, own = current_lake(), [DENMARK.source(name) for name in WITH_OWN_INBOX]
    try:
        with opened(lake.home) as found:
            return sync.collect(
                DENMARK, lake, found, named, force=force, accept_loss=accept_loss, own=own, mirror=replicas_url()
            )
    except NothingToFetch as reason:
        return {DRIVE: [StepResult(DRIVE, Outcome.SKIPPED, why=str(reason))]}
