"""Rows that a source's own code has picked out of a document, as records."""

from collections.abc import Iterable, Mapping

import orjson
import pyarrow as pa

from landbruget.schema.feeds import Records


def records(rows: Iterable[Mapping[str, object]]) -> Records:
    """Numbers, flags, lists and objects become their JSON text. A `_problem` rejects its row."""
    listed = list(rows)
    names = dict.fromkeys(name for row in listed for name in row)
    return Records(pa.table({name: pa.array([_text(row.get(name)) for row in listed], pa.string()) for name in names}))


def _text(value: object) -> str | None:
    return value if value is None or isinstance(value, str) else orjson.dumps(value).decode()
