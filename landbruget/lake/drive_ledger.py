"""What became of each file in the operator's folder. `status` reads it without Prefect."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass

from landbruget.lake.lake import Lake
from landbruget.runtime.errors import LandbrugetError

FILE = "drive/ledger.json"


@dataclass(frozen=True)
class LedgerEntry:
    """What became of one file. Its field names are a stored format."""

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


def read(lake: Lake) -> dict[str, LedgerEntry]:
    """Read the ledger, which is empty if there is none."""
    store = lake.private.store
    body = store.read(FILE)
    try:
        return {} if body is None else {key: LedgerEntry(**each) for key, each in json.loads(body).items()}
    except (ValueError, TypeError):
        raise LandbrugetError(
            f"{store.address(FILE)} is damaged. Restore it, or remove it to have every file read again."
        ) from None


def write(lake: Lake, ledger: Mapping[str, LedgerEntry]) -> None:
    """Replace the ledger."""
    text = json.dumps({key: asdict(each) for key, each in ledger.items()}, indent=1)
    lake.writable().store.write(FILE, text.encode())


def stuck(ledger: Mapping[str, LedgerEntry]) -> list[LedgerEntry]:
    """Return the files that are in the folder and not in the tables."""
    return [each for each in ledger.values() if each.problem and not each.gone]
