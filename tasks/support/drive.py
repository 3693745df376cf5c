"""Takes new files from the operator's folder. This module does not import Prefect."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from landbruget.clients.folders import Folder, LocalFolder
from landbruget.demo import google as demo
from landbruget.demo.folder import DemoFolder
from landbruget.demo.replicas import mirror_url
from landbruget.denmark import DENMARK, WITH_OWN_INBOX
from landbruget.engine import settings
from landbruget.engine.drive import folder, sync
from landbruget.lake.lake import Lake
from landbruget.runtime.home import Home
from landbruget.schema.feeds import NothingToFetch
from landbruget.schema.results import Outcome, RunResults, StepResult
from landbruget.schema.sources import DRIVE

Key = Callable[[], Mapping[str, str] | None]
"""Returns the key of the service account that reads Google Drive, if one is set."""


@contextmanager
def opened(home: Home, key: Key) -> Iterator[Folder]:
    """Open the operator's folder. The demo reads its replica of Drive and its inbox, whatever the settings say."""
    chosen = settings.load(home, DENMARK, DRIVE)
    if not home.synthetic:
        with folder.opened(home, chosen, key) as found:
            yield found
        return
    with folder.opened(home, replace(chosen, folder_id=demo.FOLDER_ID), demo.key, mirror_url(home)) as replica:
        yield DemoFolder(replica, LocalFolder(home.folder(home.inbox.name)))


def take_files(lake: Lake, key: Key, named: str = "", *, force: bool = False, accept_loss: bool = False) -> RunResults:
    """Load the folder's new and changed files into bronze and silver."""
    own = [DENMARK.source(name) for name in WITH_OWN_INBOX]
    mirror = mirror_url(lake.home) if lake.home.synthetic else None
    try:
        with opened(lake.home, key) as found:
            return sync.collect(
                DENMARK, lake, found, named, force=force, accept_loss=accept_loss, own=own, mirror=mirror
            )
    except NothingToFetch as reason:
        return {DRIVE: [StepResult(DRIVE, Outcome.SKIPPED, why=str(reason))]}
