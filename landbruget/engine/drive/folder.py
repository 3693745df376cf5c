"""Opens the operator's folder of files, and finds those in it that are due."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager

from landbruget.clients.drive import DriveFolder
from landbruget.clients.folders import Entry, Folder, LocalFolder
from landbruget.clients.google import SET_IT
from landbruget.clients.http import HttpSession
from landbruget.engine import settings
from landbruget.engine.spreadsheets import file_rules
from landbruget.lake.drive_ledger import LedgerEntry
from landbruget.lake.fingerprints import code_fingerprint
from landbruget.runtime.errors import UsageError
from landbruget.runtime.hashing import short_hash
from landbruget.runtime.home import Home
from landbruget.schema.datasets import Dataset
from landbruget.schema.feeds import NothingToFetch


@contextmanager
def opened(
    home: Home, chosen: settings.Settings, key: Callable[[], Mapping[str, str] | None], mirror: str | None = None
) -> Iterator[Folder]:
    """Open the operator's folder.

    Open the folder that the settings name. `key` returns the service account's key, if it is in Google Drive.
    """
    if home.synthetic != bool(mirror):
        raise UsageError("Synthetic and real rows never meet: only the demo's home uses the replicas.")
    if chosen.folder_id:
        if not (account := key()):
            raise NothingToFetch(f"no credentials; set them with {SET_IT}")
        with HttpSession(chosen.hosts, home.folder("locks"), mirror=mirror) as session:
            yield DriveFolder(session, account, chosen.folder_id)
        return
    root = (chosen.folder or home.folder(home.inbox.name)).resolve()
    if home.lakes.resolve().is_relative_to(root):
        raise UsageError(f"{root} holds the lakes, which would be read as new files. Choose another [drive] folder.")
    yield LocalFolder(root)


def due(entries: Iterable[Entry], ledger: Mapping[str, LedgerEntry], recipe: str) -> list[Entry]:
    """Return the files that are new or changed, and those that failed under other code or layouts."""

    def is_settled(entry: Entry) -> bool:
        last = ledger.get(key_of(entry))
        if not last or last.gone or last.stamp != stamp_of(entry):
            return False
        return not last.problem or last.recipe == recipe

    return [entry for entry in entries if not is_settled(entry)]


def key_of(entry: Entry) -> str:
    """Return a file's key in the ledger. It is hashed, since a file's name may hold a CPR number."""
    return digest(entry.key)


def stamp_of(entry: Entry) -> str:
    """Return a hash that changes with the file or its name, since the name may be all that tells the year."""
    return digest(entry.path, entry.version, entry.problem)


def folder_fingerprint(dataset: Dataset, home: Home) -> str:
    """Hash the code and the rules that read the folder's files. A refused file is tried again when they change."""
    code = code_fingerprint("landbruget.engine.drive.sync", *(source.module for source in dataset.sources))
    layouts = home.path / file_rules.FILE
    return digest(code, layouts.read_bytes() if layouts.exists() else b"")


def digest(*parts: object) -> str:
    """Hash some values by their `ascii`, which the stored ledger depends on."""
    return short_hash(ascii(parts), 32)
