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
    """Reports each version of a file once. A new watcher reports all that is still due, so nothing stays lost."""

    dataset: Dataset
    lake: Lake
    folder: Folder
    _entries: list[Entry] = field(default_factory=list)
    _reported: set[tuple[str, str, str]] = field(default_factory=set)
    _removed: set[str] = field(default_factory=set)

    def news(self) -> str | None:
        """Return the path that a run should read, or None if nothing has happened.

        It is that of the new file, or of the nearest folder that holds them all. An empty path is the whole folder,
        and is also returned when a refused file has been removed.
        """
        if self.folder.changed():
            self._entries = self.folder.entries()
        recipe = folder_fingerprint(self.dataset, self.lake.home)
        ledger = drive_ledger.read(self.lake)
        versions = {(key_of(e), stamp_of(e), recipe): e for e in due(self._entries, ledger, recipe)}
        new = {
            version: e for version, e in versions.items() if version not in self._reported and self.folder.settled(e)
        }
        self._reported = self._reported & versions.keys() | new.keys()
        removed = {key for key, last in ledger.items() if last.problem and not last.gone}
        removed -= set(map(key_of, self._entries))
        newly_removed, self._removed = removed - self._removed, removed
        if newly_removed:
            return ""
        if not new:
            return None
        path = posixpath.commonpath([entry.path for entry in new.values()])
        # Prefect stores the event, and a name may hold a CPR number.
        return path if shown(path) == path else ""
