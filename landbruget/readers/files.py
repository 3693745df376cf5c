"""Reads map files of any size, as batches of the same rows that pages give."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory

from landbruget.readers.archives import member_names, unpack
from landbruget.readers.gdal_files import FORMATS, gdal_layers
from landbruget.readers.geoparquet import parquet_layers
from landbruget.readers.layers import Layer
from landbruget.readers.sidecars import SIDECARS, is_metadata, names_beside
from landbruget.readers.text_files import gml_layers, json_layers
from landbruget.readers.tree import NotFeaturesError
from landbruget.runtime.errors import ReadError
from landbruget.schema.feeds import Records

READERS = {
    **dict.fromkeys(FORMATS, gdal_layers),
    **dict.fromkeys((".geojson", ".json", ".topojson"), json_layers),
    **dict.fromkeys((".gml", ".xml"), gml_layers),
    **dict.fromkeys((".parquet", ".geoparquet"), parquet_layers),
}
SUFFIXES = (".zip", *READERS)
"""The suffixes of map files, in lower case."""

MAX_LAYERS = 500


def read_file(path: Path, *, layers: Sequence[str] = (), typed: bool = False) -> Iterator[Records]:
    """Read every layer that has geometry, or only those named in `layers` if the file has any of them.

    With `typed`, attributes keep the types that the file gives them. GML and JSON have no schema, so two
    batches of one layer can differ in their columns, and with `typed` in a column's type. Each batch names
    the members and layers that hold no map as `unread`.
    """
    with TemporaryDirectory(prefix="landbruget-") as scratch, _about(path.name):
        listed = _layers(path, Path(scratch), typed)
        found = [(member, layer.name, layer.batches) for member, layer in listed if layer.batches]
        unread = tuple(layer.name for _, layer in listed if not layer.batches)
        if len(found) > MAX_LAYERS:
            raise ReadError(f"Saw {len(found):,} layers, above the limit of {MAX_LAYERS}. Export those you need.")
        wanted = {name.casefold() for name in layers}
        empty = True
        for member, name, batches in [one for one in found if one[1].casefold() in wanted] or found:
            with _about(member):
                for records in batches():
                    empty = False
                    yield replace(records, layer=name, member=member, unread=unread)
        if empty:
            raise ReadError("Expected features with geometry, but found none. Check that it is the right file.")


@contextmanager
def _about(name: str) -> Iterator[None]:
    try:
        yield
    except ReadError as error:
        raise ReadError(f"{name}: {error}" if name else str(error)) from None


def _layers(path: Path, scratch: Path, typed: bool) -> list[tuple[str, Layer]]:
    """Each layer, with the name of the archive's member that holds it. A member that is no map is an empty layer."""
    suffix = path.suffix.lower()
    if not path.is_file():
        raise ReadError(f"Expected a file, but there is none at {path}. Check the path.")
    if suffix not in SUFFIXES:
        raise ReadError(f"Expected a map file ({', '.join(SUFFIXES)}), but saw {suffix!r}. Convert it to one.")
    if suffix != ".zip":
        return [("", layer) for layer in READERS[suffix](path, typed=typed)]
    found = []
    members = unpack(path, scratch, {*READERS, ".zip"}.union(*SIDECARS.values()))
    for name, member in members.items():
        with _about(name):
            found += [(name, layer) for layer in _member_layers(member, typed)]
    read = {name for name, _ in found}
    beside = names_beside(map(PurePath, read))
    return found + [
        (name, Layer(name)) for name in member_names(path) if name not in read and name.lower() not in beside
    ]


def _member_layers(member: Path, typed: bool) -> list[Layer]:
    suffix = member.suffix.lower()
    if suffix == ".zip":
        raise ReadError("Expected map files, but this is another archive. Unpack the outer one first.")
    if suffix not in READERS or is_metadata(member):
        return []
    try:
        return READERS[suffix](member, typed=typed)
    except NotFeaturesError:
        if suffix in (".xml", ".json"):  # Archives carry their metadata under these suffixes too.
            return []
        raise
