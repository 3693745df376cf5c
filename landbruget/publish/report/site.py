"""What a page is, and what it is given to build itself from."""

import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import orjson

from landbruget import datasets
from landbruget.lake.fingerprints import fingerprint
from landbruget.lake.lake import Lake
from landbruget.publish.exports.snapshot import Snapshot

PUBLISH = Path(__file__).parents[1]
RECEIPT = "built.json"


@dataclass
class Site:
    denmark: Snapshot
    folder: Path
    year: int | None = None
    """The year to map, if not the newest."""
    rebuilt: dict[str, bool] = field(default_factory=dict)
    """For each folder of data in this build, whether it had to be made anew."""

    def snapshot(self, name: str) -> Snapshot:
        """Of another dataset's lake. One that does not exist has no tables."""
        lake = Lake(self.denmark.lake.home, name)
        return replace(self.denmark, dataset=datasets.load(name), lake=lake, state=lake.state())

    def data(self, name: str, inputs: object, write: Callable[[Path], Any]) -> Any:
        """Have `write` fill the folder `data/<name>/`, unless `inputs` and the code are as they were last time.

        Gives what `write` returned, now or then, after a round trip through JSON.
        """
        folder, recipe = self.folder / "data" / name, fingerprint(inputs, self.denmark.lake.home.synthetic, _code())
        receipt = folder / RECEIPT
        self.rebuilt[name] = not receipt.exists() or orjson.loads(receipt.read_bytes())["recipe"] != recipe
        if self.rebuilt[name]:
            draft = self.denmark.scratch / f"data-{name}"
            draft.mkdir()
            (draft / RECEIPT).write_bytes(orjson.dumps({"recipe": recipe, "result": write(draft)}))
            folder.parent.mkdir(exist_ok=True)
            if folder.exists():
                folder.rename(self.denmark.scratch / f"old-{name}")
            shutil.move(draft, folder)
        return orjson.loads(receipt.read_bytes())["result"]


@dataclass(frozen=True)
class Page:
    title: str
    position: int
    """In the menu. The first page is the front page."""
    prepare: Callable[[Site], Mapping[str, object]]
    """Gives the variables of its template. The frame shows `credit`, and hands `data` to the page's script."""


@cache
def _code() -> str:
    return fingerprint([path.read_bytes() for path in sorted(PUBLISH.rglob("*")) if path.suffix in (".py", ".sql")])
