"""Which bucket, if any, holds a home's lakes. Commands that only read learn it here, without Prefect."""

import json
from dataclasses import asdict

from landbruget.lake.stores import Location
from landbruget.runtime.errors import UsageError
from landbruget.runtime.files import atomic_write
from landbruget.runtime.home import Home

FILE = "storage.json"


def chosen(home: Home) -> Location | None:
    """Return the bucket that holds a home's lakes, or None if they are on disk."""
    path = home.path / FILE
    if not path.exists():
        return None
    try:
        return permitted(home, Location(**json.loads(path.read_bytes())))
    except (ValueError, TypeError):
        raise UsageError(
            f"{path} should name the lake's bucket, but is damaged. Delete it, and set the bucket anew with "
            "`landbruget credentials set gcs` or `s3`."
        ) from None


def choose(home: Home, location: Location) -> None:
    """Save the bucket that holds a home's lakes."""
    path, text = home.folder("") / FILE, json.dumps(asdict(permitted(home, location)))
    if path.exists() and path.read_bytes() == text.encode():
        return
    with atomic_write(path) as draft:
        draft.touch(mode=0o600)
        draft.write_text(text, encoding="ascii")


def permitted(home: Home, location: Location) -> Location:
    """Return the location, unless it is a real bucket and the home is the demo's."""
    if home.synthetic and not location.emulated:
        raise UsageError(
            f"This is the demo's home, which uses no real bucket such as {location.url}, only an emulator on "
            "127.0.0.1. Use another home."
        )
    return location
