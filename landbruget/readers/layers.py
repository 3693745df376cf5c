"""What every file format gives `read_file`: named layers that are read only when asked for."""

import re
from collections.abc import Callable, Iterable, Iterator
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
from landbruget.readers.curves import linearise_wkb
from landbruget.readers.strings import empty_to_null, shortest
from landbruget.schema.feeds import Paging, Records
from landbruget.schema.wkb import from_wkb

BATCH_ROWS = 10_000
PLAIN_HEADERS = pa.array([bytes([1, kind, 0, 0, 0]) for kind in range(wkb.POINT, wkb.COLLECTION + 1)])


@dataclass
class Layer:
    """A named layer of a file, which is read on demand."""

    name: str
    batches: Callable[[], Iterator[Records]] | None = None
    """None for a layer without geometry, which is only named."""

    def __post_init__(self) -> None:
        self.name = normalize("NFC", self.name)  # File names from macOS have their accents apart.


def stated_paging(
    rows: int, matched: Iterable[object], returned: Iterable[object], *, has_next: bool, has_previous: bool
) -> Paging:
    """Gather what a response of `rows` features says of itself. A count such as "unknown" says nothing."""

    def numbers(values: Iterable[object]) -> list[int]:
        return [int(str(value)) for value in values if re.fullmatch(r"[0-9]{1,18}", str(value))]

    # A server that has not counted may state 0, or the size of the page, as the total.
    least = rows + (has_next or has_previous)
    totals = [n for n in numbers(matched) if n >= least] + [n for n in numbers(returned) if n > rows]
    return Paging(rows, max(totals, default=None), has_next, has_previous)


def typed_rows(columns: Columns, numbers: pa.Array, geometry: pa.Array, crs: str | None, *, typed: bool) -> pa.Table:
    """The table for a format that has types and WKB. A file made from a WFS keeps its ids in `gml_id`."""
    ids = dict(columns).get("gml_id", numbers)
    columns = columns if typed else [(name, as_text(values)) for name, values in columns]
    return table(columns, as_text(ids), *_plain(geometry, crs))


def as_text(values: pa.Array) -> pa.Array:
    """Convert a column of any type to text."""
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


def _plain(geometry: pa.Array, crs: str | None) -> tuple[pa.Array, pa.Array]:
    """Make WKB linear, two-dimensional, little-endian and x first. What is so already is passed on unparsed."""
    geometry = linearise_wkb(empty_to_null(geometry.cast(pa.binary())))
    problems = wkb.Problems(len(geometry))
    sample = from_wkb(geometry.take(np.arange(0, len(geometry), len(geometry) // 20 + 1)), "fix")[0]
    swap = needs_swap(shapely.get_coordinates(sample), crs)
    plain = np.asarray(pc.is_in(pc.binary_slice(geometry, 0, 5), PLAIN_HEADERS))
    other = np.asarray(geometry.is_valid()) & (swap | ~plain)
    if other.any():
        shapes, _ = from_wkb(geometry.filter(other), "fix")
        problems.note(np.flatnonzero(other)[shapely.is_missing(shapes)], wkb.MALFORMED)
        if swap:
            shapes = shapely.transform(shapes, lambda xy: xy[:, ::-1])
        flat = pa.array(shapely.to_wkb(shapes, output_dimension=2, byte_order=1), pa.binary())
        geometry = pc.replace_with_mask(geometry, other, flat)
    return geometry, problems.column()
