"""Holds the rows that the replicas serve, with tests' edits, sort orders and a cache of rendered pages."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from landbruget.demo import size
from landbruget.demo.faults import Fault
from landbruget.demo.service import BadRequestError, Layer, Service
from landbruget.demo.values import Array
from landbruget.demo.world import World

BLOCK_ROWS = 1000
CACHE_BYTES = 256 << 20

Sort = tuple[tuple[str, str], ...]
"""Attributes, each with `ascending` or `descending`."""
Render = Callable[[Layer, pa.Table, Array], list[bytes]]
"""Gives the bytes of each row, from the rows and their numbers (from 1) in the layer."""


@dataclass(frozen=True)
class Filter:
    """The rows that a request asks for: those that touch a box, and that have one of some values."""

    box: tuple[float, ...] = ()
    attribute: str = ""
    values: tuple[str, ...] = ()
    span: range | None = None
    """Or else the whole numbers that the attribute must be among."""

    @classmethod
    def of_box(cls, numbers: Sequence[str], parameter: str) -> "Filter":
        try:
            west, south, east, north = map(float, numbers)
        except ValueError:
            raise BadRequestError("Expected a box of four numbers", parameter) from None
        return cls((west, south, east, north))


class Rows:
    """One version of a layer's rows."""

    def __init__(self, table: pa.Table, numbers: Array | None = None) -> None:
        self.table = table
        self._numbers = numbers
        self._orders: dict[Sort, Array] = {}
        self._filtered = {Filter(): self}
        self._filtering = threading.Lock()

    def numbers(self, positions: Array) -> Array:
        """Return the numbers, from 1, that the rows at these positions have in the whole layer."""
        return (positions if self._numbers is None else self._numbers[positions]) + 1

    def filtered(self, wanted: Filter) -> "Rows":
        """Return the rows that pass a filter. Boxes are compared, as in GeoServer's default `loose bbox`."""
        with self._filtering:
            if wanted not in self._filtered:
                passes = np.ones(len(self.table), bool)
                if wanted.box:
                    passes &= (self._boxes[:, :2] <= wanted.box[2:]).all(1)
                    passes &= (self._boxes[:, 2:] >= wanted.box[:2]).all(1)
                if wanted.span is not None:
                    keys = _plain(self.table[wanted.attribute]).cast(pa.int64()).to_numpy()
                    passes &= (keys >= wanted.span.start) & (keys < wanted.span.stop)
                elif wanted.attribute:
                    passes &= pc.is_in(_plain(self.table[wanted.attribute]), pa.array(wanted.values)).to_numpy()
                self._filtered[wanted] = Rows(self.table.filter(passes), np.flatnonzero(passes))
            return self._filtered[wanted]

    @cached_property
    def _boxes(self) -> Array:
        batches = self.table.select(["geometry"]).to_batches(50_000)
        return np.vstack([np.empty((0, 4)), *(shapely.bounds(shapely.from_wkb(batch[0])) for batch in batches)])

    def order(self, sort: Sort) -> Array:
        if sort not in self._orders:
            keys = {name: _plain(self.table[name]) for name, _ in sort}
            self._orders[sort] = (
                pc.sort_indices(pa.table(keys), sort).to_numpy().astype(np.int32)
                if sort
                else np.arange(len(self.table), dtype=np.int32)
            )
        return self._orders[sort]

    def take(self, positions: Array) -> pa.Table:
        """Return the rows at these positions, batch by batch, since `Table.take` would first copy the whole layer."""
        ascending = np.sort(positions)
        pieces, start = [], 0
        for batch in self.table.to_batches():
            low, high = np.searchsorted(ascending, [start, start + len(batch)])
            if high > low:
                pieces.append(batch.take(ascending[low:high] - start))
            start += len(batch)
        rows = pa.Table.from_batches(pieces).take(np.searchsorted(ascending, positions))
        return pa.table([_plain(column) for column in rows.columns], rows.column_names)


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column


class Store:
    """The rows of every layer, built on first use."""

    def __init__(self, world: World, layers: Iterable[Layer], cap: int | None = None) -> None:
        self.world = world
        self.layers = {layer.name: layer for layer in layers}
        # Low enough that every size of world has to page, and at most what Datafordeler declares.
        self.cap = cap or min(30_000, max(50, world.fields * 3 // 10))
        self.sample = World(size.FEWEST_FIELDS, world.seed)
        self.edited: dict[str, Rows] = {}
        self._blocks: OrderedDict[tuple[Any, ...], list[bytes]] = OrderedDict()
        self._cached_bytes = 0
        self._rendering = threading.Lock()

    def rows(self, name: str) -> Rows:
        return self.edited.get(name) or self.world.once(_unedited, self.layer(name))

    def layer(self, name: str) -> Layer:
        if name not in self.layers:
            raise BadRequestError(f"No layer is called {name}. There are {', '.join(self.layers)}.")
        return self.layers[name]

    def columns(self, name: str) -> pa.Schema:
        """Return a layer's schema. It comes from a tiny world, since a client may ask about every year's layer."""
        return self.sample.once(_unedited, self.layer(name)).take(np.array([0])).schema

    def drop_last(self, layer: str, rows: int) -> None:
        table = self.rows(layer).table
        self.edited[layer] = Rows(table.slice(0, max(0, len(table) - rows)))

    def change(self, layer: str, attribute: str, value: Any, rows: int) -> None:
        table = self.rows(layer).table
        column = _plain(table[attribute])
        changed = pc.if_else(np.arange(len(table)) < rows, pa.scalar(value).cast(column.type), column)
        self.edited[layer] = Rows(table.set_column(table.column_names.index(attribute), attribute, changed))

    def restore(self) -> None:
        self.edited.clear()

    def block(self, key: tuple[Any, ...], render: Callable[[], list[bytes]]) -> list[bytes]:
        """Return the rendered rows for `key`, from a cache of limited size."""
        with self._rendering:
            if key not in self._blocks:
                self._blocks[key] = render()
                self._cached_bytes += sum(map(len, self._blocks[key]))
            self._blocks.move_to_end(key)
            block = self._blocks[key]
            while self._cached_bytes > CACHE_BYTES:
                self._cached_bytes -= sum(map(len, self._blocks.popitem(last=False)[1]))
            return block


def _unedited(world: World, layer: Layer) -> Rows:
    return Rows(layer.rows(world))


@dataclass(frozen=True)
class View:
    """One service's layers as one request sees them, with that request's faults applied."""

    store: Store
    service: Service
    faults: Sequence[Fault]
    filter: Filter = Filter()

    @property
    def layers(self) -> dict[str, Layer]:
        moved = {fault.layer for fault in self.faults if fault.kind == "move"}
        return {
            name: layer
            for name, layer in self.store.layers.items()
            if layer.service == self.service and not moved & {name, None}
        }

    def rows(self, layer: Layer) -> Rows:
        rows = self.store.rows(layer.name)
        if self.filter.attribute not in ("", *rows.table.column_names):
            raise BadRequestError(f"Illegal property name: {self.filter.attribute}", "filter")
        return rows.filtered(self.filter)

    def count(self, layer: Layer) -> int:
        return len(self.rows(layer).table)

    def attributes(self, layer: Layer) -> dict[str, pa.DataType]:
        columns = self.store.columns(layer.name)
        return {self._served_name(each.name): each.type for each in columns if each.name != "geometry"}

    def page(self, layer: Layer, render: Render, start: int, count: int, sort: Sort = ()) -> list[bytes]:
        rows = self.rows(layer)
        sort = self._stored_sort(layer, sort)
        names = tuple(map(self._served_name, rows.table.column_names))

        def block(number: int) -> list[bytes]:
            positions = rows.order(sort)[number * BLOCK_ROWS : (number + 1) * BLOCK_ROWS]
            return self.store.block(
                (rows, render, sort, names, number),
                lambda: render(layer, rows.take(positions).rename_columns(list(names)), rows.numbers(positions)),
            )

        def span(low: int, high: int) -> list[bytes]:
            numbers = range(low // BLOCK_ROWS, (high - 1) // BLOCK_ROWS + 1) if low < high else ()
            return [row for number in numbers for row in block(number)][low % BLOCK_ROWS :][: high - low]

        page = span(start, min(start + count, len(rows.table)))
        if page and start and any(fault.kind == "shift" for fault in self.faults):
            page[:1] = span(start - 1, start)
        return page

    def _served_name(self, name: str) -> str:
        return next((f.to for f in self.faults if f.kind == "rename" and f.attribute == name), name)

    def _stored_sort(self, layer: Layer, sort: Sort) -> Sort:
        stored = {self._served_name(name): name for name in self.store.columns(layer.name).names}
        for name, _ in sort:
            if name not in stored:
                raise BadRequestError(f"Illegal property name: {name} for feature type {layer.name}", "sortBy")
        return tuple((stored[name], direction) for name, direction in sort)
