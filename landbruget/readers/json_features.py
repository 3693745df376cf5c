"""What GeoJSON and Esri JSON have in common: a list of features, each with an object of attributes."""

from collections.abc import Callable

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from landbruget.readers import wkb
from landbruget.readers.columns import Columns, pivot
from landbruget.readers.layers import stated_paging
from landbruget.readers.scanners import ARRAY, BOOLEAN, NULL, NUMBER, OBJECT
from landbruget.readers.strings import holding, shortest
from landbruget.readers.tree import Nodes, NotFeaturesError, Tree, server_error
from landbruget.runtime.errors import ReadError
from landbruget.schema.feeds import Paging


def json_features(tree: Tree) -> Nodes:
    """The features of a document that may be cut short. A lone GeoJSON feature is a list of one."""
    features = tree.children(tree.find("features"))
    return tree.find() if not len(features) and _word(tree, "type") == "Feature" else features


def check_collection(tree: Tree) -> None:
    """Refuse a whole document that reports an error or has no list of features."""
    if error := tree.value("error") or tree.value("exceptions"):
        raise server_error(_reason(error))
    if tree.kind[tree.find("features")[0]] != ARRAY and _word(tree, "type") != "Feature":
        keys = tree.names.take(tree.name[tree.children(tree.find())[:5]]).to_pylist()
        seen = f"an object with the keys {str(keys)[:200]}" if tree.kind[0] == OBJECT else "no object"
        raise NotFeaturesError(f'Expected JSON with a list of "features", but saw {seen}. Give a feature collection.')


def _word(tree: Tree, key: str) -> str | None:
    return tree.raw(tree.find(key))[0].as_py()


def _reason(error: object) -> str:
    parts = error.values() if isinstance(error, dict) else error if isinstance(error, list) else None
    return str(error) if parts is None else " ".join(map(_reason, parts))


def values_of(tree: Tree, nodes: Nodes) -> pa.Array:
    """Return the nodes' values as text. Integers are kept digit for digit, since an id can be longer than a double."""
    values = tree.texts(nodes)
    fractions = pa.array((tree.kind[nodes] == NUMBER) & holding(values, b".eE"))
    return pc.replace_with_mask(values, fractions, shortest(values.filter(fractions).cast(pa.float64())))


def attributes(tree: Tree, features: Nodes, key: str, *, typed: bool) -> Columns:
    """Return the features' attributes as columns."""
    holders = tree.child(features, key)
    nodes = tree.children(holders[tree.kind[holders] == OBJECT])
    row = np.searchsorted(features, tree.parent[tree.parent[nodes]])
    columns = pivot(tree, nodes, values_of(tree, nodes), row, len(features))
    if not typed:
        return columns
    nodes = nodes[tree.kind[nodes] != NULL]
    return [(name, _typed(tree, nodes[tree.named([name], nodes)], values)) for name, values in columns]


def _typed(tree: Tree, nodes: Nodes, values: pa.Array) -> pa.Array:
    """The values in the type that they share. Integers that a double would round stay text."""
    if not (kinds := set(tree.kind[nodes])):
        return pa.nulls(len(values))
    for kind, arrow_type in ((BOOLEAN, pa.bool_()), (NUMBER, pa.int64()), (NUMBER, pa.float64())):
        try:
            if kinds == {kind} and not (arrow_type == pa.float64() and _has_long_integer(tree, nodes)):
                return values.cast(arrow_type)
        except pa.ArrowInvalid:
            continue
    return values


def _has_long_integer(tree: Tree, nodes: Nodes) -> bool:
    long = tree.raw(nodes[tree.end[nodes] - tree.start[nodes] >= 16])
    return bool(pc.match_substring_regex(long, r"^-?\d{16,}$").true_count)


def systems_of(tree: Tree, holders: Nodes, key: str, name: Callable[[object], str | None]) -> list[str | None]:
    """The coordinate systems that features or geometries state for themselves, under `key`."""
    nodes = tree.child(holders, key) if tree.named([key]).any() else holders[:0]
    try:
        return [name(orjson.loads(one)) for one in tree.raw(nodes[tree.kind[nodes] == OBJECT]).unique().to_pylist()]
    except orjson.JSONDecodeError:
        raise ReadError(f'The member "{key}" is not valid JSON. Get the data anew.') from None


def json_paging(tree: Tree, rows: int) -> Paging:
    """Read the counts and links of WFS and OGC API, and the flag of ArcGIS, which its GeoJSON has as a property."""
    links = tree.value("links")
    relations = [link.get("rel") for link in links if isinstance(link, dict)] if isinstance(links, list) else []
    flags = (tree.value("exceededTransferLimit"), tree.value("properties", "exceededTransferLimit"))
    return stated_paging(
        rows,
        [tree.value(key) for key in ("numberMatched", "totalFeatures")],
        [tree.value("numberReturned")],
        has_next="next" in relations or True in flags or bool(tree.value("next")),
        has_previous="prev" in relations or "previous" in relations or bool(tree.value("previous")),
    )


def geometries_of(tree: Tree, features: Nodes) -> tuple[Nodes, wkb.Problems]:
    """Each feature's geometry object, or -1."""
    geometries = tree.child(features, "geometry")
    problems = wkb.Problems(len(features))
    odd = (tree.kind[features] != OBJECT) | ~np.isin(tree.kind[geometries], (OBJECT, NULL))
    problems.note(np.flatnonzero(odd), wkb.MALFORMED)
    return np.where(tree.kind[geometries] == OBJECT, geometries, -1), problems


def filled(tree: Tree, nodes: Nodes) -> Nodes:
    """The nodes that are neither null nor an empty array."""
    empty = (tree.kind[nodes] == ARRAY) & ~tree.marked(tree.parent)[nodes]
    return nodes[(tree.kind[nodes] != NULL) & ~empty]


def one_run_a_point(first: Nodes, points: Nodes, split: Nodes) -> tuple[Nodes, Nodes, Nodes]:
    """Break the runs marked in `split` into their points. Gives each new run's old one, start and length."""
    copies = np.where(split, points, 1)
    old = np.repeat(np.arange(len(first)), copies)
    within = np.arange(len(old)) - (np.cumsum(copies) - copies)[old]
    return old, first[old] + within, np.where(split, 1, points)[old]
