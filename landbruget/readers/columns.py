"""Turns the values of a page's features into the table of a `Records`."""

from collections.abc import Iterable

import numpy as np
import orjson
import pyarrow as pa

from landbruget.readers.strings import composed, empty_to_null
from landbruget.readers.tree import Nodes, Tree
from landbruget.runtime.errors import ReadError

RESERVED = ("_id", "_geometry", "_problem")
MAX_COLUMNS = 2_000
MAX_CELLS = 100_000_000

Columns = list[tuple[str, pa.Array]]


def pivot(tree: Tree, nodes: Nodes, values: pa.Array, row: Nodes, rows: int) -> Columns:
    """Return a column for each name among `nodes`, in order of first appearance.

    The values of a name that one feature repeats become a JSON array, so that none is lost.
    """
    distinct = pa.array(tree.name[nodes]).dictionary_encode()
    names, column = tree.names.take(distinct.dictionary), distinct.indices.to_numpy().astype(np.intp)
    if len(names) > MAX_COLUMNS or len(names) * rows > MAX_CELLS:
        raise ReadError(
            f"Saw {len(names):,} attribute names on {rows:,} features, above the limit of {MAX_COLUMNS:,} "
            f"columns or {MAX_CELLS:,} cells. Keep only the attributes that you need."
        )
    cell = column * rows + row
    source = np.full(len(names) * rows, -1, np.int32)
    source[cell] = np.arange(len(nodes))
    repeated = np.flatnonzero(np.isin(cell, cell[source[cell] != np.arange(len(nodes))]))
    lists: dict[int, list[str]] = {}
    for place, value in zip(cell[repeated].tolist(), values.take(repeated).to_pylist(), strict=True):
        lists.setdefault(place, []).append(value)
    source[list(lists)] = len(values) + np.arange(len(lists))
    merged = [many[0] if len(set(many)) == 1 else orjson.dumps(many) for many in lists.values()]
    values = empty_to_null(pa.concat_arrays([values, pa.array(merged, pa.string())]))
    return [
        (name, values.take(pa.array(places, mask=places < 0)))
        for name, places in zip(names.to_pylist(), source.reshape(len(names), rows), strict=True)
    ]


def table(columns: Iterable[tuple[str, pa.Array]], ids: pa.Array, geometry: pa.Array, problems: pa.Array) -> pa.Table:
    """Assemble the table. An attribute whose name is reserved or taken gains an underscore."""
    named: dict[str, pa.Array] = {}
    for name, values in columns:
        while name in RESERVED or name in named:
            name += "_"
        named[name] = composed(values)
    return pa.table(named | dict(zip(RESERVED, (empty_to_null(ids), geometry, problems), strict=True)))
