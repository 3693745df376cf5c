"""An overlay of any size: deal the rows out to tiles, on disk if they are many, and measure each tile."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa

from landbruget.geometry import shapes
from landbruget.geometry.kernels import Floats, Ints
from landbruget.geometry.overlay import Overlay, Zones
from landbruget.geometry.tile import Tile
from landbruget.runtime.threads import ahead

MEMORY_BYTES = 128 << 20
"""How much of the input is held before it goes to disk."""
TILE_M2 = 2e9
"""The ground that a tile's boxes may cover. Large base features draw in many zones, so fewer share a tile."""

Reader = Callable[[Zones], pa.RecordBatchReader]
Shelf = tuple[Zones | None, int]
"""A layer, or None for the base, and a tile."""
UNSORTED: Shelf = (None, -1)


class Spool:
    """Record batches by shelf, each given back once and in the order in which they came."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.held: dict[Shelf, deque[pa.RecordBatch]] = defaultdict(deque)
        self.written: dict[Shelf, list[Path]] = defaultdict(list)
        self.size = self.files = 0

    def add(self, shelf: Shelf, batch: pa.RecordBatch) -> None:
        self.held[shelf].append(batch)
        self.size += batch.get_total_buffer_size()
        if self.size > MEMORY_BYTES:
            while self.held:
                self._write(*self.held.popitem())
            self.size = 0

    def _write(self, shelf: Shelf, batches: deque[pa.RecordBatch]) -> None:
        self.files += 1
        path = self.folder / f"{self.files}.arrows"
        with pa.OSFile(str(path), "w") as file, pa.ipc.new_stream(file, batches[0].schema) as writer:
            for batch in batches:
                writer.write(batch)
        self.written[shelf].append(path)

    def drain(self, shelf: Shelf) -> Iterator[pa.RecordBatch]:
        held = self.held.pop(shelf, deque())
        self.size -= sum(batch.get_total_buffer_size() for batch in held)
        for path in self.written.pop(shelf, []):
            with pa.OSFile(str(path)) as file:
                yield from pa.ipc.open_stream(file)
            path.unlink()
        while held:
            yield held.popleft()


class Tiling:
    """Tiles are stretches of a Hilbert curve through the base features, so each feature is in exactly one."""

    def __init__(self, boxes: Floats, size: int) -> None:
        self.tree = shapes.Tree(boxes)
        ground = np.maximum(self.tree.boxes[:, 2:] - self.tree.boxes[:, :2], 0).prod(axis=1)
        load = np.clip(ground * (size / TILE_M2), 1, size)
        self.by_place = ((load.cumsum() - load) // size).astype(np.int64)
        self.count = int(self.by_place.max(initial=0)) + 1
        self.by_row = np.empty_like(self.by_place)
        self.by_row[self.tree.order] = self.by_place
        self.next_tile = self.by_place.searchsorted(self.by_place, side="right")

    def near(self, batch: pa.RecordBatch) -> tuple[Ints, Ints]:
        """Tiles and rows of zones, for each zone whose box meets that of a feature in the tile."""
        outlines = shapes.read(batch["wkb"], vertices=False)
        place, ring = self.tree.search(outlines.ring_boxes, self.next_tile)
        found = np.sort(self.by_place[place] << 32 | shapes.owners(outlines)[ring])
        found = found[np.diff(found, prepend=-1) != 0]
        return found >> 32, found & 0xFFFFFFFF


def overlay(plan: Overlay, read: Reader, scratch: Path, threads: int) -> dict[str, pa.Table]:
    """A table for each measure. `read` gives a layer's `key`, `class` and `wkb`, one layer at a time."""
    layers = list(dict.fromkeys(layer for measure in plan.measures for layer in measure.layers))
    schemas: dict[Zones, pa.Schema] = {}

    def batches(layer: Zones) -> Iterator[pa.RecordBatch]:
        reader = read(layer)
        schemas[layer] = reader.schema.set(2, pa.field("wkb", pa.large_binary()))
        return (batch.cast(schemas[layer]) for batch in reader)

    with TemporaryDirectory(dir=scratch) as folder, ThreadPoolExecutor(threads) as pool:
        spool = Spool(Path(folder))
        tiling = _deal_base(batches(plan.base), plan.tile_size, spool, pool)
        for layer in layers:
            for batch, (tiles, rows) in ahead(pool, tiling.near, batches(layer)):
                _deal(spool, layer, batch, tiles, rows)

        def measure(number: int) -> dict[str, pa.Table]:
            base = pa.Table.from_batches(spool.drain((None, number)), schemas[plan.base])
            zones = {layer: pa.Table.from_batches(spool.drain((layer, number)), schemas[layer]) for layer in layers}
            return Tile(base, zones).measure(plan.measures)

        results = list(pool.map(measure, range(tiling.count)))
    pa.default_memory_pool().release_unused()  # Else Arrow keeps it from the query that follows.
    return {name: pa.concat_tables(result[name] for result in results) for name in results[0]}


def _deal_base(batches: Iterable[pa.RecordBatch], size: int, spool: Spool, pool: Executor) -> Tiling:
    boxes = [np.empty((0, 4))]
    for batch, found in ahead(pool, lambda batch: shapes.read(batch["wkb"], vertices=False).boxes, batches):
        boxes.append(found)
        spool.add(UNSORTED, batch)
    tiling, start = Tiling(np.concatenate(boxes), size), 0
    for batch in spool.drain(UNSORTED):
        tiles = tiling.by_row[start : start + len(batch)]
        rows = np.argsort(tiles, kind="stable")
        _deal(spool, None, batch, tiles[rows], rows)
        start += len(batch)
    return tiling


def _deal(spool: Spool, layer: Zones | None, batch: pa.RecordBatch, tiles: Ints, rows: Ints) -> None:
    heads = np.flatnonzero(np.diff(tiles, prepend=-1))
    for tile, part in zip(tiles[heads].tolist(), np.split(rows, heads)[1:], strict=True):
        spool.add((layer, tile), batch.take(part))
