"""Defines a `Page`, and the `Site` from which each page reads the lakes and to which it writes its data."""

import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import orjson

from landbruget import datasets
from landbruget.export.snapshot import Snapshot
from landbruget.lake.fingerprints import code_fingerprint, fingerprint
from landbruget.lake.lake import Lake

RECEIPT = "built.json"


@dataclass
class Site:
    """One build of the site: its folder, and a snapshot of each lake that all pages share."""

    denmark: Snapshot
    folder: Path
    year: int | None = None
    """The year to map, if not the newest."""
    rebuilt: dict[str, bool] = field(default_factory=dict)
    """For each folder of data in this build, whether it had to be made anew."""
    _others: dict[str, Snapshot] = field(default_factory=dict)

    def snapshot(self, name: str) -> Snapshot:
        """Return the snapshot of a dataset's lake. A lake that does not exist has no tables."""
        first = self.denmark
        if name != first.lake.name and name not in self._others:
            self._others[name] = Snapshot.take(
                datasets.load(name), Lake(first.lake.home, name), first.con, first.scratch
            )
        return self._others.get(name, first)

    def data(self, name: str, inputs: object, write: Callable[[Path], Any]) -> Any:
        """Have `write` fill the folder `data/<name>/`, unless `inputs` and the code are unchanged since the last build.

        Return what `write` returned, in this build or the last, after a round trip through JSON.
        """
        code = code_fingerprint(__name__, getattr(write, "func", write).__module__)
        # The declarations say what is public, and what a page calls it.
        digest = fingerprint(inputs, self.denmark.lake.home.synthetic, code, self.denmark.dataset.tables)
        folder = self.folder / "data" / name
        receipt = folder / RECEIPT
        self.rebuilt[name] = not receipt.exists() or orjson.loads(receipt.read_bytes())["recipe"] != digest
        if self.rebuilt[name]:
            staged = self.denmark.scratch / f"data-{name}"
            staged.mkdir()
            (staged / RECEIPT).write_bytes(orjson.dumps({"recipe": digest, "result": write(staged)}))
            folder.parent.mkdir(exist_ok=True)
            if folder.exists():
                folder.rename(self.denmark.scratch / f"old-{name}")
            shutil.move(staged, folder)
        return orjson.loads(receipt.read_bytes())["result"]


@dataclass(frozen=True)
class Page:
    """A page of the site."""

    title: str
    position: int
    """Its position in the menu. The first page is the front page."""
    prepare: Callable[[Site], Mapping[str, object]]
    """Returns its template's variables. The frame shows `attribution`, and passes `data` to the page's script."""
