"""What every file format gives `read_file`: named layers that are read only when asked for."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from landbruget.readers import wkb
from landbruget.readers.columns import Columns, table
from landbruget.readers.crs import needs_swap
from landbruget.readers.strings import empty_to_null, shortest
from landbruget.schema.feeds import Records
from landbruget.schema.wkb import from_wkb

BATCH_ROWS = 10_000
PLAIN_HEADERS = pa.array([bytes([1, kind, 0, 0, 0]) for kind in range(wkb.POINT, wkb.COLLECTION + 1)])


@dataclass
class Layer:
    name: str
    batches: Callable[[], Iterator[Records]]

    def __post_init__(self) -> None:
        self.name = normalize("NFC", self.name)  # File names from macOS have their accents apart.


def typed_rows(columns: Columns, numbers: pa.Array, geometry: pa.Array, *, typed: bool) -> pa.Table:
    """The table for a format that has types and WKB. A file made from a WFS keeps its ids in `gml_id`."""
    ids = dict(columns).get("gml_id", numbers)
    columns = columns if typed else [(name, _as_text(values)) for name, values in columns]
    return table(columns, _as_text(ids), *_plain(geometry))


def _as_text(values: pa.Array) -> pa.Array:
    if isinstance(values, pa.ExtensionArray):
        values = values.storage
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    if pa.types.is_floating(values.type):
        return shortest(values)
    if pa.types.is_timestamp(values.type):
        return pc.replace_substring(values.cast(pa.string()), " ", "T")
    if pa.types.is_nested(values.type) or "binary" in str(values.type):
        return pa.array(map(_spelled, values.to_pylist()), pa.string())
    return empty_to_null(values.cast(pa.string()))


def _spelled(value: object) -> str | None:
    if isinstance(value, bytes):
        return value.hex() or None
    return None if value is None else orjson.dumps(value, default=str).decode()


def _plain(geometry: pa.Array) -> tuple[pa.Array, pa.Array]:
    """Two-dimensional, little-endian and x first. What is so already is passed on unparsed."""
    geometry = empty_to_null(geometry.cast(pa.binary()))
    problems = wkb.Problems(len(geometry))
    sample = from_wkb(geometry.take(np.arange(0, len(geometry), len(geometry) // 20 + 1)), "fix")[0]
    swap = needs_swap(shapely.get_coordinates(sample))
    plain = np.asarray(pc.is_in(pc.binary_slice(geometry, 0, 5), PLAIN_HEADERS))
    other = np.asarray(geometry.is_valid()) & (swap | ~plain)
    if other.any():
        shapes, curved = from_wkb(geometry.filter(other), "fix")
        problems.note(np.flatnonzero(other)[curved], wkb.CURVED)
        problems.note(np.flatnonzero(other)[shapely.is_missing(shapes)], wkb.MALFORMED)
        if swap:
            shapes = shapely.transform(shapes, lambda xy: xy[:, ::-1])
        flat = pa.array(shapely.to_wkb(shapes, output_dimension=2, byte_order=1), pa.binary())
        geometry = pc.replace_with_mask(geometry, other, flat)
    return geometry, problems.column()
