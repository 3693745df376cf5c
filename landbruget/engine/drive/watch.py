"""Tells when the operator's folder holds something that a run should take."""

import posixpath
from dataclasses import dataclass, field

from landbruget.clients.folders import Entry, Folder
from landbruget.engine.drive.folder import due, folder_fingerprint, key_of, stamp_of
from landbruget.engine.spreadsheets.file_rules import shown
from landbruget.lake import drive_ledger
from landbruget.lake.lake import Lake
from landbruget.schema.datasets import Dataset


@dataclass
class Watcher:
    """Tells of each version once. A new watcher tells again of all that is still due, so nothing stays lost."""

    dataset: Dataset
    lake: Lake
    folder: Folder
    _entries: list[Entry] = field(default_factory=list)
    _told: set[tuple[str, str, str]] = field(default_factory=set)

    def news(self) -> str | None:
        """The path of the new file, or of the nearest folder that holds them all, which is empty for the top."""
        if self.folder.changed():
            self._entries = self.folder.entries()
        recipe = folder_fingerprint(self.dataset, self.lake.home)
        versions = {
            (key_of(e), stamp_of(e), recipe): e for e in due(self._entries, drive_ledger.read(self.lake), recipe)
        }
        new = {version: e for version, e in versions.items() if version not in self._told and self.folder.settled(e)}
        self._told = self._told & versions.keys() | new.keys()
        if not new:
            return None
        path = posixpath.commonpath([entry.path for entry in new.values()])
        # Prefect stores the event, and a name may hold a CPR number.
        return path if shown(path) == path else ""
