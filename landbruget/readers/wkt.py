"""Shapes that come as well-known text beside their rows."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import shapely

from landbruget.readers.curves import linearise_text
from landbruget.schema.feeds import Records

# GEOS reads collections by recursion, and crashes if they nest deeply enough.
MAX_COLLECTIONS = 100
# GEOS cannot linearise these, so they go to GDAL.
CURVED = ("CURVE", "CIRCULAR", "SURFACE")


def with_shapes(records: Records, texts: Sequence[str | None], crs: str) -> Records:
    """Add 2D shapes from WKT.

    Heights are dropped. A text that cannot be read rejects its row, while an absent one gives no shape.
    """
    safe = [text if text and _is_safe(text.upper()) else None for text in texts]
    shapes = shapely.from_wkt(np.array(safe, object), on_invalid="ignore")
    if curved := {row: text for row, text in enumerate(texts) if text and not safe[row]}:
        shapes[list(curved)] = shapely.from_wkb(linearise_text(list(curved.values())), on_invalid="ignore")
    malformed = shapely.is_missing(shapes) & np.array([bool(text) for text in texts], bool)
    rows = records.rows.append_column("_geometry", pa.array(shapely.to_wkb(shapes, output_dimension=2), pa.binary()))
    problems = pa.array(np.full(len(texts), "malformed geometry", object), pa.string(), mask=~malformed)
    return Records(rows.append_column("_problem", problems), crs)


def _is_safe(text: str) -> bool:
    return text.count("COLLECTION") <= MAX_COLLECTIONS and not any(map(text.__contains__, CURVED))
