"""Fingerprints decide whether a step must run again: they change with its inputs, declaration or code."""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

CORE = Path(__file__).parents[1]
SHARED_CODE = ("schema", "readers", "geometry", "engine", "runtime/text.py")
LIBRARIES = ("duckdb", "shapely", "pyproj")


def fingerprint(*parts: object) -> str:
    """Each part must have a `repr` that says all about it and is the same in every process."""
    return hashlib.sha256(repr((_shared_code(), parts)).encode()).hexdigest()[:32]


@cache
def _shared_code() -> str:
    digest = hashlib.sha256(repr([version(library) for library in LIBRARIES]).encode())
    for path in sorted(CORE.rglob("*")):
        if path.suffix in (".py", ".sql") and path.relative_to(CORE).as_posix().startswith(SHARED_CODE):
            digest.update(path.read_bytes())
    return digest.hexdigest()
