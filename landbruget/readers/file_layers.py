"""The layers of imported files, and whether those that are saved pages add up to their whole result."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import ior

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from landbruget.schema.feeds import MADE_UP_ID, Paging
from landbruget.schema.names import without_cpr


@dataclass(eq=False)
class FileLayer:
    """One layer or sheet of one file, or of one member of an archive."""

    number: int
    file: str
    member: str
    name: str | None
    paging: Paging | None
    folder: str = ""
    """The folder that the file lay in. Its name can contradict the layer's year, but does not tell it."""
    features: Counter[int] = field(default_factory=Counter)
    """A hash of each feature, if the layer is part of a stated total."""
    outlines: int = 0
    """A hash of all their shapes, which tells the same page saved twice whatever its ids."""
    ids: list[np.ndarray] = field(default_factory=list)
    """The numbers that end the features' ids, or -1, if the layer states no total."""

    def remember(self, rows: pa.Table) -> None:
        """Note what `shortfall` needs of a batch of the layer's rows."""
        if not self.paging:
            return
        if documents := self.paging.ids:
            self.features, self.outlines = Counter(map(hash, documents)), hash(documents)
            self.ids = [np.full(1, -1)]
            return
        ids = pc.if_else(pc.match_substring(rows["_id"], MADE_UP_ID), None, rows["_id"])
        if self.paging.total is None:
            numbers = pc.struct_field(pc.extract_regex(ids, r"(?:^|\D)(?P<n>\d{1,18})$"), "n")
            self.ids.append(numbers.cast(pa.int64()).fill_null(-1).to_numpy())
        elif self.paging.is_part:
            shapes, labels = rows["_geometry"].to_pylist(), ids.to_pylist()
            if ids.null_count:
                values = rows.drop_columns(["_id", "_geometry"]).to_pylist()
                labels = [frozenset(item for item in row.items() if item[1]) for row in values]
            self.features.update(map(hash, zip(shapes, labels, strict=True)))
            self.outlines += sum(map(hash, shapes))


def shortfall(layers: Sequence[FileLayer]) -> str | None:
    """Say why the layers of one partition are not the complete map by their own counts, or None if they may be."""
    by_total: dict[int | None, list[tuple[FileLayer, Paging]]] = defaultdict(list)
    for layer in layers:
        if layer.paging and (layer.paging.is_part or layer.paging.total is None):
            by_total[layer.paging.total].append((layer, layer.paging))
    for total, pages in by_total.items():
        parts = [(layer, paging) for layer, paging in pages if paging.is_part]
        if not parts:
            continue
        layer, paging = parts[0]
        says = f"{without_cpr(layer.member or layer.file)} {paging}"
        if total is None and not _follow_on(pages):
            return says + ", and the ids of the pages given do not show that none is missing" * (len(pages) > 1)
        distinct = {layer.outlines: layer.features for layer, _ in pages}.values()
        if total is not None and (held := reduce(ior, distinct, Counter[int]()).total()) < total:
            return says + f", and the {len(pages):,} pages given hold {held:,} different ones" * (len(pages) > 1)
    return None


def _follow_on(pages: Sequence[tuple[FileLayer, Paging]]) -> bool:
    """Whether pages without a total reach from a first to a last one, with no room for another among their ids."""
    ids = [np.concatenate(layer.ids) for layer, _ in pages]
    sizes = [paging.rows for _, paging in pages if paging.has_next]
    _, first = pages[min(range(len(ids)), key=lambda at: ids[at].min())]
    _, last = pages[max(range(len(ids)), key=lambda at: ids[at].max())]
    every = np.unique(np.concatenate(ids))
    if not sizes or first.has_previous or last.has_next or every[0] < 0:
        return False
    return bool(every[0] < max(min(sizes), 2) and np.diff(every).max(initial=0) <= min(sizes))
