"""Defines a `Page`, and the `Site` from which each page reads the lake and to which it writes its data."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import orjson

from landbruget.export.attribution import Attribution
from landbruget.export.snapshot import Snapshot
from landbruget.lake.fingerprints import code_fingerprint, fingerprint
from landbruget.report.options import Options
from landbruget.schema.datasets import DEFAULT

RECEIPT = "built.json"


@dataclass
class Site:
    """One build of a lake's site: its folder, and the snapshot that all pages share."""

    snapshot: Snapshot
    folder: Path
    options: Options
    rebuilt: dict[str, bool] = field(default_factory=dict)
    """For each folder of data in this build, whether it had to be made anew."""

    def data(self, name: str, inputs: object, write: Callable[[Path], Any]) -> Any:
        """Have `write` fill the folder `data/<name>/`, unless `inputs` and the code are unchanged since the last build.

        Return what `write` returned, in this build or the last, after a round trip through JSON.
        """
        folder = self.folder / "data" / name
        receipt = folder / RECEIPT
        if name not in self.rebuilt:
            code = code_fingerprint(__name__, getattr(write, "func", write).__module__)
            # The declarations say what is public, and what a page calls it.
            digest = fingerprint(inputs, self.snapshot.lake.home.synthetic, code, self.snapshot.dataset.tables)
            self.rebuilt[name] = not receipt.exists() or orjson.loads(receipt.read_bytes())["recipe"] != digest
            if self.rebuilt[name]:
                staged = self.snapshot.scratch / f"data-{name}"
                staged.mkdir()
                write_json(staged / RECEIPT, {"recipe": digest, "result": write(staged)})
                folder.parent.mkdir(exist_ok=True)
                if folder.exists():
                    folder.rename(self.snapshot.scratch / f"old-{name}")
                shutil.move(staged, folder)
        return orjson.loads(receipt.read_bytes())["result"]

    def contents(self, *tables: str, partition: str | None = None) -> list[object]:
        """Return what identifies the rows of some public tables, as the `inputs` of `data`."""
        return [(v.key, v.meaning) for table in tables for v in self.snapshot.versions(table, partition)]

    def credit(self, table: str, sources: Sequence[str], partition: str | None = None) -> dict[str, object]:
        """Return which of the named sources a table was built from, and the day on which the oldest was fetched."""
        snapshot = self.snapshot
        fetched = {each.title: each.fetched for each in Attribution.of(snapshot, [table], partition).sources}
        days = {name: fetched.get(snapshot.dataset.source(name).title) for name in sources}
        return {
            "sources": [name for name in days if days[name]],
            "fetched": min(filter(None, days.values()), default=None),
        }


@dataclass(frozen=True)
class Page:
    """A page of a site. Its `page.js` or `page.html` draws it, and its title is the text `pages.<name>`."""

    position: int
    """Its position in the menus. The first page is the front page."""
    prepare: Callable[[Site], Mapping[str, object]]
    """Writes the files that the page loads, and returns the data that the page itself holds."""
    menu: str = "top"
    """`top`, or `foot` for a page that is linked from the footer only."""
    lakes: Sequence[str] = (DEFAULT,)


def write_json(path: Path, value: object) -> None:
    """Write a value to a file as JSON."""
    path.write_bytes(orjson.dumps(value, option=orjson.OPT_NON_STR_KEYS))
