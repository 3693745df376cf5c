"""Rows that a source's own code has picked out of a document, as records."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import chain

import orjson
import pyarrow as pa

from landbruget.schema.feeds import Records


def records(rows: Iterable[Mapping[str, object]]) -> Records:
    """Turn dictionaries into records.

    Numbers, flags, lists and objects become their JSON text. A `_problem` rejects its row.
    """
    listed = list(rows)
    names = dict.fromkeys(chain.from_iterable(listed))
    # Arrow takes rows that hold only text apart by itself, in half the time.
    with suppress(pa.ArrowTypeError):
        texts = pa.array(listed, pa.struct([(name, pa.string()) for name in names]))
        return Records(pa.table(dict(zip(names, texts.flatten(), strict=True))))
    return Records(pa.table({name: _texts([row.get(name) for row in listed]) for name in names}))


def _texts(values: list[object]) -> pa.Array:
    """Convert values to text. Arrow spells flags and integers as JSON does, without a call for each."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {str}:
        return pa.array(values, pa.string())
    if kinds in ({int}, {bool}):
        with suppress(OverflowError):
            return pa.array(values, pa.int64() if int in kinds else pa.bool_()).cast(pa.string())
    return pa.array(list(map(_text, values)), pa.string())


def _text(value: object) -> str | None:
    return value if value is None or isinstance(value, str) else orjson.dumps(value).decode()
