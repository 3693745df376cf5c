"""Tracks a shared server and its users by file locks, which are released even if a process is killed."""

import json
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from landbruget.runtime.files import atomic_write

POLL_SECONDS = 0.2


@dataclass(frozen=True)
class Presence:
    """The lock files of a server and its users.

    Hold `guard` around every other call: testing a lock takes it for a moment, which misleads others.
    """

    folder: Path

    def guard(self) -> BaseFileLock:
        return FileLock(self.folder / "guard.lock")

    def new_lock(self, role: str) -> BaseFileLock:
        return FileLock(self.folder / f"{role}-{uuid.uuid4().hex}.lock", thread_local=False)

    def in_use(self) -> bool:
        return bool(self._held("user"))

    def address(self) -> str | None:
        """Return the server's URL, if it has announced one and is still alive."""
        alive = self._held("server")
        if not self._announcement.exists():
            return None
        announced = json.loads(self._announcement.read_bytes())
        return announced["url"] if announced["lock"] in alive else None

    def announce(self, url: str, lock: str) -> None:
        with atomic_write(self._announcement) as draft:
            draft.write_text(json.dumps({"url": url, "lock": lock}))

    def withdraw(self) -> None:
        """Remove the announcement, which tells the server to stop."""
        self._announcement.unlink(missing_ok=True)

    def wait_until_unwanted(self, url: str) -> None:
        """Block until the server at `url` is replaced or has no users. It takes the guard itself."""
        # The home may be deleted at any time, and then nobody wants the server either.
        with suppress(OSError):
            while self.folder.exists():
                with self.guard():
                    if self.address() != url:
                        return
                    if not self.in_use():
                        self.withdraw()
                        return
                # Last, so that the guard does not make a folder again that was deleted meanwhile.
                time.sleep(POLL_SECONDS)

    @property
    def _announcement(self) -> Path:
        return self.folder / "address.json"

    def _held(self, role: str) -> list[str]:
        held = []
        for path in self.folder.glob(f"{role}-*.lock"):
            try:
                with FileLock(path, blocking=False):
                    pass
            except Timeout:
                held.append(path.name)
            else:
                path.unlink(missing_ok=True)
        return held
