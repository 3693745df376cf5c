"""Fingerprints decide whether a step must run again: they change with its inputs, declaration or code."""

import re
from functools import cache
from importlib.metadata import version
from pathlib import Path

from landbruget.runtime.hashing import short_hash

ROOT = Path(__file__).parents[2]
LIBRARIES = ("duckdb", "shapely", "pyproj", "pyogrio", "python-calamine", "pdfplumber")
LEFT_OUT = ("landbruget.lake", "landbruget.clients.http")
"""They store and carry bytes, and cannot change a row."""
IMPORT = re.compile(r"^ *(?:from (landbruget[\w.]*) import (\([^)]*\)|.*)|import (landbruget[\w.]*))", re.MULTILINE)


def fingerprint(*parts: object) -> str:
    """Hash some values. Each must have a `repr` that says all about it and is the same in every process.

    Bronze's manifests store the result, so the way that it is computed must not change.
    """
    return short_hash(repr(parts), 32)


@cache
def code_fingerprint(*modules: str) -> str:
    """Hash the named modules, all that they import from `landbruget`, the SQL macros and the libraries' versions.

    Imports inside functions count. A parent package counts only if a name of its own is imported.
    """
    digests, waiting = {}, list(modules)
    while waiting:
        name = waiting.pop()
        if name not in digests and not name.startswith(LEFT_OUT) and _file(name):
            digests[name], imported = _read(name)
            waiting += imported
    return fingerprint(sorted(digests.items()), _macros_and_libraries())


@cache
def _file(module: str) -> Path | None:
    path = ROOT.joinpath(*module.split("."))
    return next((file for file in (path.with_suffix(".py"), path / "__init__.py") if file.is_file()), None)


@cache
def _read(module: str) -> tuple[str, list[str]]:
    """Return a module's hash and its imports.

    Parsing the modules instead of searching them would cost each run a second.
    """
    file = _file(module)
    assert file
    text, imported = file.read_text(encoding="utf-8"), []
    for package, names, whole in IMPORT.findall(text):
        members = [f"{package}.{name}" for name in re.findall(r"(\w+)(?: as \w+)?", re.sub("#.*", "", names))]
        imported += [whole] if whole else [member if _file(member) else package for member in members]
    return fingerprint(text), imported


@cache
def _macros_and_libraries() -> str:
    macros = [path.read_bytes() for path in sorted(ROOT.glob("landbruget/schema/*.sql"))]
    return fingerprint(macros, [version(library) for library in LIBRARIES])
