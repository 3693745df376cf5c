"""What became of each file in the operator's folder. `status` reads it without Prefect."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass

from landbruget.lake.lake import Lake
from landbruget.runtime.errors import LandbrugetError
from landbruget.runtime.files import whole

FILE = "drive/ledger.json"


@dataclass(frozen=True)
class Taken:
    path: str
    """As it may be shown."""
    identity: str
    """What the lake knows the file by. It survives a renaming."""
    stamp: str
    """Of the version that was tried. Empty if the next run should try again in any case."""
    recipe: str
    """Of the code and the operator's layouts that tried it."""
    sha256: str = ""
    problem: str = ""
    """Why it is not loaded."""
    gone: bool = False


def read(lake: Lake) -> dict[str, Taken]:
    path = lake.path / FILE
    try:
        return {key: Taken(**each) for key, each in json.loads(path.read_bytes()).items()} if path.exists() else {}
    except (ValueError, TypeError):
        raise LandbrugetError(f"{path} is damaged. Restore it, or remove it to have every file read again.") from None


def write(lake: Lake, ledger: Mapping[str, Taken]) -> None:
    lake.folder("drive")
    with whole(lake.path / FILE) as draft:
        draft.write_text(json.dumps({key: asdict(each) for key, each in ledger.items()}, indent=1))


def stuck(ledger: Mapping[str, Taken]) -> list[Taken]:
    """The files that are in the folder and not in the tables."""
    return [each for each in ledger.values() if each.problem and not each.gone]
