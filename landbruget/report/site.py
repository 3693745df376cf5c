"""Defines a `Page`, and the `Site` from which each page reads the lake and to which it writes its data."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import orjson

from landbruget.export.attribution import Attribution
from landbruget.export.snapshot import Snapshot
from landbruget.lake.fingerprints import code_fingerprint, fingerprint
from landbruget.report.draft import Draft, files_in
from landbruget.report.options import Options
from landbruget.schema.datasets import DEFAULT

RECEIPT, DIGESTS = "built.json", "digests.json"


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
        return self._made(name, inputs, write, lambda draft: write(draft.path))

    def update(self, name: str, inputs: object, write: Callable[[Draft], Any]) -> Any:
        """As `data`, but `write` is given a `Draft`, and so can leave out the files that are as they were."""
        return self._made(name, inputs, write, write)

    def _made(self, name: str, inputs: object, author: object, write: Callable[[Draft], Any]) -> Any:
        folder = self.folder / "data" / name
        receipt, digests = folder / RECEIPT, folder / DIGESTS
        if name not in self.rebuilt:
            module = getattr(author, "func", author).__module__
            code = fingerprint(code_fingerprint(__name__, module), self._declarations)
            recipe, last = fingerprint(inputs, code), orjson.loads(receipt.read_bytes()) if receipt.exists() else {}
            last = last if last.get("files") == len(files_in(folder) - {RECEIPT}) else {}
            self.rebuilt[name] = last.get("recipe") != recipe
            if self.rebuilt[name]:
                earlier = orjson.loads(digests.read_bytes()) if last.get("code") == code and digests.exists() else {}
                draft = Draft(self.snapshot.scratch / f"data-{name}", folder, earlier)
                draft.path.mkdir()
                result = write(draft)
                if draft.digests:
                    write_json(draft.path / DIGESTS, draft.digests)
                # Without its receipt, a folder that is left half updated is made anew. So is one that has lost a file.
                receipt.unlink(missing_ok=True)
                folder.mkdir(parents=True, exist_ok=True)
                draft.apply()
                made = {"recipe": recipe, "code": code, "files": len(files_in(folder)), "result": result}
                write_json(draft.path / RECEIPT, made)
                shutil.move(draft.path / RECEIPT, receipt)
        return orjson.loads(receipt.read_bytes())["result"]

    @cached_property
    def _declarations(self) -> str:
        """A fingerprint of the declarations, which say what is public, and what a page calls it."""
        return fingerprint(self.snapshot.lake.home.synthetic, self.snapshot.dataset.tables)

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
