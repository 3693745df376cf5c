"""Finds the responses and files in bronze that silver rows were read from."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from landbruget.lake.bronze import Run
from landbruget.lake.lake import Lake
from landbruget.runtime.files import atomic_write

Place = tuple[str, str]
"""A silver row's `_bronze_run` and `_bronze_page`."""


@dataclass(frozen=True)
class Original:
    """One response or imported file, as it is stored in bronze."""

    run: Run
    pages: tuple[str, ...]
    """The bronze pages that hold it. A large file takes several."""
    position: int
    """Its position among the responses that share a page, from 0."""
    request: str
    fetched_at: datetime
    sha256: str
    format: str

    def chunks(self) -> Iterator[bytes]:
        """Yield its bytes, checked against their hashes."""
        return (self.run.pack(page)[self.position].body for page in self.pages)

    def holds(self, text: str) -> bool:
        """Return whether it has this ASCII text. Without its zero bytes, UTF-16 spells that as UTF-8 does."""
        return text.encode() in b"".join(self.chunks()).replace(b"\0", b"")

    def save(self, folder: Path) -> None:
        """Write it to `folder`, named by its hash so that it never overwrites a different file."""
        kind = Path(self.request).suffix if self.format == "file" else self.format
        name = f"{self.run.id.partition('/')[0]}-{self.sha256[:16]}.{re.sub('[^a-z0-9]', '', kind.lower()) or 'bytes'}"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with atomic_write(folder / name) as temporary, temporary.open("wb") as file:
            file.writelines(self.chunks())


def find_originals(lake: Lake, places: Iterable[Place]) -> dict[Place, list[Original]]:
    """Return the original for each place, with an imported file's companions, such as a shapefile's .dbf."""
    wanted = defaultdict(set)
    for run, page in places:
        wanted[run].add(page)
    return {(run, page): found for run, pages in wanted.items() for page, found in _of_run(Run(lake, run), pages)}


def _of_run(run: Run, labels: Iterable[str]) -> Iterator[tuple[str, list[Original]]]:
    manifest, described = run.manifest, {}
    files = {next(iter(group.values()))[0]: group for group in manifest.whole_files}
    for label in labels:
        name, _, number = label.partition("#")
        if name in files:
            yield label, [_file(run, pages) for pages in files[name].values()]
        else:
            if name not in described:
                described[name] = run.describe(name)
            position = int(number or 1) - 1
            yield label, [Original(run, (name,), position, *described[name][position])]


def _file(run: Run, pages: list[str]) -> Original:
    original = Original(run, tuple(pages), 0, *run.describe(pages[0])[0])
    if len(pages) == 1:
        return original
    digest = hashlib.sha256()
    for chunk in original.chunks():
        digest.update(chunk)
    return replace(original, sha256=digest.hexdigest())
