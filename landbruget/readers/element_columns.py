"""Long lists of plain nested XML elements, read straight into columns."""

import numpy as np
import pyarrow as pa

from landbruget.readers.scanners import ELEMENT
from landbruget.readers.tree import Nodes, Tree


def elements(tree: Tree, name: str) -> Nodes:
    """Return the elements that have this local name."""
    return np.flatnonzero(tree.named([name]) & (tree.kind == ELEMENT))


def leaf_columns(tree: Tree, items: Nodes) -> dict[str, pa.Array]:
    """Return what `elements.leaves` gives for each item, as columns, and without a Python call for each element."""
    is_element, names = tree.kind == ELEMENT, tree.names.to_pylist()
    has_elements = tree.marked(tree.parent[is_element])
    row, path = np.zeros((2, len(is_element)), np.intp)
    row[items] = np.arange(len(items))
    columns, prefixes, level = {}, [""], items
    while len(level):
        level = tree.children(level)
        level = level[is_element[level]]
        row[level] = row[parents := tree.parent[level]]
        coded = pa.array(path[parents] * len(names) + tree.name[level]).dictionary_encode()
        paths = [prefixes[code // len(names)] + names[code % len(names)] for code in coded.dictionary.to_pylist()]
        path[level], prefixes = coded.indices.to_numpy(), [f"{each}/" for each in paths]
        leaves = level[~has_elements[level] & (tree.end[level] > tree.start[level])]
        texts, places = tree.texts(leaves), np.full((len(paths), len(items)), -1, np.int32)
        places[path[leaves], row[leaves]] = np.arange(len(leaves))
        for name, place in zip(paths, places, strict=True):
            if not (is_absent := place < 0).all():
                columns[name] = texts.take(pa.array(place, mask=is_absent))
        level = level[has_elements[level]]
    return columns
