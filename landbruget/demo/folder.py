"""The demo's folder of files: those in its replica of Google Drive, and those dropped in its inbox."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from landbruget.clients.folders import Entry, Folder, LocalFolder
from landbruget.demo.replicas import SUPPLIED


@dataclass
class DemoFolder:
    """Both as one `Folder`. The replica does not change, so it is listed once."""

    replica: Folder
    inbox: LocalFolder

    def __str__(self) -> str:
        return f"{self.replica} and {self.inbox}"

    @property
    def poll_seconds(self) -> float:
        return self.inbox.poll_seconds

    def entries(self) -> list[Entry]:
        """Return every file, except the demo's own exports in the inbox, which their source reads itself."""
        return [*self._in_replica, *(entry for entry in self.inbox.entries() if entry.path not in SUPPLIED)]

    def changed(self) -> bool:
        return self.inbox.changed()

    def settled(self, entry: Entry) -> bool:
        return self._holder(entry).settled(entry)

    def copy(self, entry: Entry, target: Path) -> None:
        self._holder(entry).copy(entry, target)

    @cached_property
    def _in_replica(self) -> list[Entry]:
        return self.replica.entries()

    def _holder(self, entry: Entry) -> Folder:
        return self.replica if entry in self._in_replica else self.inbox
