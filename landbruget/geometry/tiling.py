"""Runs spatial work of any size: splits the rows into tiles, on disk if they are many, and measures each tile."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import numpy as np
import pyarrow as pa

from landbruget.geometry import shapes
from landbruget.geometry.kernels import Floats, Ints, Shapes
from landbruget.geometry.measures import Measure, Zones
from landbruget.geometry.tile import Tile
from landbruget.runtime import cluster
from landbruget.runtime.duck import Connection, quote, row
from landbruget.runtime.threads import ahead

T = TypeVar("T")
BATCH_ROWS = 32_768
MEMORY_BYTES = 128 << 20
"""How much of the input is held before it goes to disk."""
TILE_M2 = 2e9
"""The ground that a tile's boxes may cover. Large base features draw in many zones, so fewer share a tile."""

Reader = Callable[[Zones], pa.RecordBatchReader]
"""Gives a layer's `key`, `class` and `wkb`, one layer at a time."""
Bucket = tuple[Zones | None, int]
"""A layer, or None for the base, and a tile."""
UNSORTED: Bucket = (None, -1)


class Spool:
    """Record batches by bucket, each given back once and in the order in which they came."""

    def __init__(self, folder: str | None) -> None:
        self.folder = folder
        self.held: dict[Bucket, deque[pa.RecordBatch]] = defaultdict(deque)
        self.written: dict[Bucket, list[Path]] = defaultdict(list)
        self.size = self.files = 0

    def add(self, bucket: Bucket, batch: pa.RecordBatch) -> None:
        self.held[bucket].append(batch)
        self.size += batch.get_total_buffer_size()
        if self.folder and self.size > MEMORY_BYTES:
            while self.held:
                self.files += 1
                self._write(Path(self.folder, f"{self.files}.arrows"), *self.held.popitem())
            self.size = 0

    def _write(self, path: Path, bucket: Bucket, batches: deque[pa.RecordBatch]) -> None:
        with pa.OSFile(str(path), "w") as file, pa.ipc.new_stream(file, batches[0].schema) as writer:
            for batch in batches:
                writer.write(batch)
        self.written[bucket].append(path)

    def drain(self, bucket: Bucket) -> Iterator[pa.RecordBatch]:
        held = self.held.pop(bucket, deque())
        self.size -= sum(batch.get_total_buffer_size() for batch in held)
        for path in self.written.pop(bucket, []):
            with pa.OSFile(str(path)) as file:
                yield from pa.ipc.open_stream(file)
            path.unlink()
        while held:
            yield held.popleft()


class Tiling:
    """Assigns features to tiles.

    Tiles are stretches of a Hilbert curve through the base features, so each feature is in exactly one.
    """

    def __init__(self, boxes: Floats, size: int) -> None:
        self.tree = shapes.Tree(boxes)
        ground = np.maximum(self.tree.boxes[:, 2:] - self.tree.boxes[:, :2], 0).prod(axis=1)
        load = np.clip(ground * (size / TILE_M2), 1, size)
        self.by_place = ((load.cumsum() - load) // size).astype(np.int64)
        self.count = int(self.by_place.max(initial=0)) + 1
        self.by_row = np.empty_like(self.by_place)
        self.by_row[self.tree.order] = self.by_place
        self.next_tile = self.by_place.searchsorted(self.by_place, side="right")

    def near(self, outlines: Shapes, margin: float) -> tuple[Ints, Ints]:
        """Tiles and rows of zones, for each zone whose box comes within the margin of that of a feature in the tile."""
        place, ring = self.tree.search(shapes.grown(outlines.ring_boxes, margin), self.next_tile)
        found = np.sort(self.by_place[place] << 32 | shapes.owners(outlines)[ring])
        found = found[np.diff(found, prepend=-1) != 0]
        return found >> 32, found & 0xFFFFFFFF


def overlay(
    base: Zones, measures: tuple[Measure, ...], tile_size: int, read: Reader, scratch: Path | None, threads: int
) -> dict[str, pa.Table]:
    """Return a table for each measure. Without a scratch folder, the tiles stay in memory."""
    layers = list(dict.fromkeys(layer for measure in measures for layer in measure.layers))
    job = Job(base, layers, tile_size)
    results = list(job.map(lambda tile: tile.measure(measures), read, scratch, threads))
    return {name: pa.concat_tables(result[name] for result in results) for name in results[0]}


@dataclass(frozen=True)
class Job:
    """A base layer and other layers, to be processed tile by tile."""

    base: Zones
    layers: Sequence[Zones]
    tile_size: int
    margin: float | None = None
    """How far from its base features a tile needs the layers. With a margin, lines and points are allowed too."""

    def map(self, work: Callable[[Tile], T], read: Reader, scratch: Path | None, threads: int) -> Iterator[T]:
        """Yield the result of each tile, and there is always one. All is read before the first result is given."""
        schemas: dict[Zones, pa.Schema] = {}
        runner = cluster.CURRENT.get() or cluster.LocalCluster(threads)
        outline = partial(shapes.read, vertices=False, polygons=self.margin is None)

        def batches(layer: Zones) -> Iterator[pa.RecordBatch]:
            reader = read(layer)
            schemas[layer] = reader.schema.set(2, pa.field("wkb", pa.large_binary()))
            return (batch.cast(schemas[layer]) for batch in reader)

        def do(number: int) -> T:
            base = pa.Table.from_batches(spool.drain((None, number)), schemas[self.base])
            zones = {each: pa.Table.from_batches(spool.drain((each, number)), schemas[each]) for each in self.layers}
            return runner.run(partial(work, Tile(base, zones)))

        def near(batch: pa.RecordBatch) -> tuple[Ints, Ints]:
            return tiling.near(outline(batch["wkb"]), self.margin or 0)

        disk = TemporaryDirectory(dir=scratch) if scratch else nullcontext()
        with disk as folder, ThreadPoolExecutor(runner.width) as pool:
            spool = Spool(folder)
            boxed = ahead(pool, lambda batch: outline(batch["wkb"]).boxes, batches(self.base))
            tiling = _deal_base(boxed, self.tile_size, spool)
            for layer in self.layers:
                unread = batches(layer)
                for batch, (tiles, rows) in ahead(pool, near, unread if len(tiling.by_row) else ()):
                    _deal(spool, layer, batch, tiles, rows)
            yield from (result for _, result in ahead(pool, do, range(tiling.count), 2 * runner.width))
        pa.default_memory_pool().release_unused()  # Else Arrow keeps it from the query that follows.

    def into(self, name: str, work: Callable[[Tile], pa.Table], con: Connection, scratch: Path) -> None:
        """Leave the rows of all tiles as a temporary table, which unlike Arrow's can spill to disk."""
        statement = f"CREATE OR REPLACE TEMP TABLE {quote(name)} AS"
        for rows in self.map(work, reader(con), scratch, threads_of(con)):
            con.register("_tile", rows)
            con.execute(f"{statement} FROM _tile")
            statement = f"INSERT INTO {quote(name)}"
        con.unregister("_tile")


def reader(con: Connection) -> Reader:
    """Return a function that streams a layer's rows from a connection."""
    return lambda zones: con.execute(zones.query).to_arrow_reader(BATCH_ROWS)


def threads_of(con: Connection) -> int:
    """Return the number of threads that a connection may use."""
    return row(con, "SELECT current_setting('threads')")[0]


def _deal_base(boxed: Iterable[tuple[pa.RecordBatch, Floats]], size: int, spool: Spool) -> Tiling:
    boxes = [np.empty((0, 4))]
    for batch, found in boxed:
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
