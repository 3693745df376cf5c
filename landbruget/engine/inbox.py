"""Files that the operator leaves in the home, for a source that has no service to fetch from."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Self

from landbruget.runtime.errors import RefusedError
from landbruget.runtime.home import DEMO_FILE
from landbruget.schema.feeds import Download, Page, Pages, ProgressCallback, Proof, Session
from landbruget.schema.names import listed
from landbruget.schema.results import Outcome, StepResult

if TYPE_CHECKING:
    from landbruget.lake.lake import Lake
    from landbruget.lake.versions import State
    from landbruget.schema.sources import Source

MAX_BYTES = 64 << 20


def unread(source: "Source", lake: "Lake", state: "State") -> list[Path]:
    """Return the files in a source's inbox that are not read yet.

    A file counts as read if its bytes are in a run that silver was built from, under whatever name.
    """
    from landbruget.lake.bronze import Run

    found = (lake.home.inbox / source.name).glob(DEMO_FILE if lake.home.synthetic else "[!.~]*")
    files = [path for path in found if path.is_file() and path.suffix.lower() in source.feed.suffixes]
    if not files:
        return []
    runs = [Run(lake, run) for version in state.of(source.tables[0].name) for run in version.bronze]
    read = {_digest(run.get(name)) for run in runs for name in run.manifest.pages}
    files.sort(key=lambda path: (path.stat().st_mtime, path))
    return [path for path in files if _digest(_page(path)) not in read]


def passed_over(source: "Source", lake: "Lake") -> list[StepResult]:
    """Report what lies in a source's inbox and is never read: subfolders, and files of other kinds."""
    found = sorted((lake.home.inbox / source.name).glob("[!.~]*")) if source.feed.has_inbox else []
    if not found:
        return []
    names = [path.name for path in found if path.is_dir() or path.suffix.lower() not in source.feed.suffixes]
    why = f"not read, as no file of {', '.join(source.feed.suffixes)}: {listed(names)}"
    return [StepResult(source.name, Outcome.SKIPPED, "inbox", why)] if names else []


@dataclass(frozen=True)
class Files(Download):
    """A download from the inbox."""

    paths: tuple[Path, ...] = field(repr=False)
    digest: str
    url: str = ""

    @classmethod
    def of(cls, paths: Sequence[Path]) -> Self:
        return cls(tuple(paths), _digest(*map(_page, paths)))

    def sample(self, session: Session) -> Sequence[Page]:
        return [_page(self.paths[-1])]

    def fetch(self, session: Session, pages: Pages, on_progress: ProgressCallback) -> Proof:
        held, files = pages.begin(""), {f"{number:05}": path for number, path in enumerate(self.paths)}
        for name, path in files.items():
            if name not in held:
                pages.add(name, _page(path))
        return Proof(tuple(files), None, "every new file in the inbox")


def _page(path: Path) -> Page:
    if path.stat().st_size > MAX_BYTES:
        raise RefusedError(f"{path} is over the inbox's limit of {MAX_BYTES >> 20} MB. Take it out.")
    return Page(path.read_bytes(), f"file:{path.name}", datetime.now(UTC), "file")


def _digest(*pages: Page) -> str:
    return hashlib.sha256(b"".join(page.body for page in pages)).hexdigest()
