"""GeoParquet, and Parquet whose geometry is marked only by its logical type."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from landbruget.readers.crs import DEGREES, crs_name
from landbruget.readers.layers import BATCH_ROWS, Layer, typed_rows
from landbruget.runtime.errors import ReadError
from landbruget.schema.feeds import Records


@contextmanager
def _opened(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        with path.open("rb") as raw, pq.ParquetFile(raw, pre_buffer=False, buffer_size=2**20) as file:
            yield file
    except (pa.ArrowException, OSError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise ReadError(f"Expected GeoParquet, but it is damaged ({str(error)[:200]}). Export it again.") from None


def parquet_layers(path: Path, *, typed: bool) -> list[Layer]:
    """List a Parquet file's layer."""
    with _opened(path) as file:
        metadata = file.metadata.metadata or {}
        described = _geo_columns(metadata) or _logical_columns(file.schema)
        if not described:
            return []
        name, about = next(iter(described.items()))
        crs = _crs(about.get("crs", DEGREES), metadata)
        # Other geometries and bounding boxes would be stale as attributes.
        boxes = [one["covering"]["bbox"]["xmin"][0] for one in described.values() if "covering" in one]
        names = [other for other in file.schema_arrow.names if other not in (*described, *boxes)]

    def batches() -> Iterator[Records]:
        done = 0
        with _opened(path) as file:
            for batch in file.iter_batches(BATCH_ROWS, columns=[*names, name], use_threads=False):
                batch.validate(full=True)
                numbers = pa.array(np.arange(done, done := done + len(batch)))
                geometry = _wkb(batch[name], about.get("encoding", "WKB"))
                columns = [(one, batch[one]) for one in names]
                yield Records(typed_rows(columns, numbers, geometry, crs, typed=typed), crs)

    return [Layer(path.stem, batches)]


def _geo_columns(metadata: dict[bytes, bytes]) -> dict[str, Any]:
    """The geometry columns, the primary one first."""
    if b"geo" not in metadata:
        return {}
    geo = orjson.loads(metadata[b"geo"])
    return {geo["primary_column"]: None} | geo["columns"]


def _logical_columns(schema: pq.ParquetSchema) -> dict[str, Any]:
    types = {column.path: orjson.loads(column.logical_type.to_json()) for column in schema}
    return {name: about for name, about in types.items() if about["Type"] in ("Geometry", "Geography")}


def _crs(declared: Any, metadata: dict[bytes, bytes]) -> str | None:
    if isinstance(declared, str) and declared.startswith("projjson:"):
        declared = orjson.loads(metadata[declared.removeprefix("projjson:").encode()])
    if declared in (None, "srid:0"):
        return None
    return crs_name(
        declared.replace("srid:", "EPSG:") if isinstance(declared, str) else orjson.dumps(declared).decode()
    )


def _wkb(geometry: pa.Array, encoding: str) -> pa.Array:
    if isinstance(geometry, pa.ExtensionArray):
        geometry = geometry.storage
    if encoding.upper() == "WKB":
        return geometry
    import geopandas  # Slow to import, and only the rarer GeoArrow encodings need it.

    field = pa.field("geometry", geometry.type, metadata={"ARROW:extension:name": f"geoarrow.{encoding}"})
    frame = geopandas.GeoDataFrame.from_arrow(pa.table([geometry], pa.schema([field])))
    return pa.array(frame.geometry.to_wkb(), pa.binary())
