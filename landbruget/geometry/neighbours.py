"""One tile's distances. Neighbours are taken in the order of their keys, so no sum depends on the tiling."""

import numpy as np
import pyarrow as pa

from landbruget.geometry import distances, shapes
from landbruget.geometry.kernels import Floats, Ints
from landbruget.geometry.measures import Zones
from landbruget.geometry.tile import Tile, read_all

DECIMALS = 2


def pairs(layer: Zones, radius_m: float, tile: Tile) -> pa.Table:
    """Return one tile's rows of a `Near` step."""
    others = tile.layers[layer]
    base, other, metres = within(tile.base, others, radius_m)
    return pa.table(
        {
            "base": tile.base["key"].take(base),
            "other": others["key"].take(other),
            "class": others["class"].take(other),
            "distance_m": metres.round(DECIMALS),
        }
    )


def sums(layer: Zones, radius_m: float, at_one_metre: float, exponent: float, tile: Tile) -> pa.Table:
    """Return one tile's rows of a `Reach` step."""
    sources = tile.layers[layer].sort_by("key")
    base, source, metres = within(tile.base, sources, radius_m)
    shares = at_one_metre * np.maximum(metres, 1) ** exponent
    heads = np.flatnonzero(np.diff(base, prepend=-1))
    columns = {
        "base": tile.base["key"].take(base[heads]),
        "class": tile.base["class"].take(base[heads]),
        "sources": pa.ListArray.from_arrays(np.append(heads, len(base)), sources["key"].take(source).combine_chunks()),
        "nearest_m": np.minimum.reduceat(metres, heads).round(DECIMALS),
        "largest_share": np.maximum.reduceat(shares, heads),
    }
    for member, values in zip(sources["class"].type, sources["class"].flatten(), strict=True):
        total = np.add.reduceat(values.fill_null(0).to_numpy().take(source) * shares, heads)
        unknown = (
            np.logical_and.reduceat(values.is_null().to_numpy().take(source), heads) if values.null_count else None
        )
        columns[member.name] = pa.array(total, mask=unknown)
    return pa.table(columns)


def within(bases: pa.Table, others: pa.Table, radius: float) -> tuple[Ints, Ints, Floats]:
    """Return the rows of the pairs within the radius, and their distances.

    A base feature's pairs adjoin, in row order.
    """
    outlines, count = read_all(bases, others, polygons=False), len(bases)
    tree = shapes.Tree(outlines.boxes[:count])
    place, other = tree.search(shapes.grown(outlines.boxes[count:], radius))
    base, metres = tree.order.take(place), np.empty(len(place))
    if len(base):  # Else there is no need to compile.
        distances.measure(outlines, base, other + count, radius + 0.001, metres)
    near = np.flatnonzero(metres <= radius)
    return base.take(near), other.take(near), metres.take(near)
