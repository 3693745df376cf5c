"""An xlsx workbook, a window of its XML at a time.

The libraries hold a whole sheet in memory before they give its first row, and size it by its farthest cell.
"""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from landbruget.readers.cells import DAY_ZERO, Array, Block, Sheet, readable, serial_date
from landbruget.readers.scanners import ELEMENT
from landbruget.readers.strings import composed, holding, rewrite, shortest
from landbruget.readers.tree import Nodes, Tree, windows
from landbruget.runtime.errors import ReadError
from landbruget.runtime.threads import ahead

WORKBOOK = "xl/workbook.xml"
WINDOW_BYTES = 4 * 2**20
MAX_ROW_BYTES = 16 * 2**20
MAX_TEXT_BYTES = 256 * 2**20
MAX_WINDOW_TEXT_BYTES = 128 * 2**20
DATE_FORMATS = {*range(14, 23), *range(27, 37), 45, 46, 47, *range(50, 59)}
LAST_DAY = 2_950_000
NOT_CALCULATED = "#FORMULA"


class Workbook:
    """An open xlsx file."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._book = self._whole(WORKBOOK)
        links = _attributes(self._whole("xl/_rels/workbook.xml.rels"), "Relationship", "Id", "Type", "Target")
        self._parts = {
            key: (kind.rpartition("/")[2], posixpath.normpath(posixpath.join("/xl", target)).lstrip("/"))
            for key, kind, target in links
        }

    def sheets(self) -> Iterator[Sheet]:
        for name, key, state in _attributes(self._book, "sheet", "name", "id", "state"):
            kind, part = self._parts[key]
            if kind == "worksheet":
                yield Sheet(name, self._blocks(part), hidden=state not in ("", "visible"), day_zero=self._day_zero)

    def _blocks(self, part: str) -> Iterator[Block]:
        with ThreadPoolExecutor(1) as pool:
            yield from (block for _, block in ahead(pool, self._block, self._windows(part, "row")))

    def _windows(self, part: str, element: str) -> Iterator[tuple[Tree, Nodes]]:
        with self._archive.open(part) as file:
            try:
                yield from windows(file, "XML", partial(_elements, name=element), WINDOW_BYTES)
            except ReadError as error:
                raise ReadError(f"The workbook's {part} is refused. {error}".replace("features in ", "")) from None

    def _whole(self, part: str) -> Tree:
        ((tree, _),) = self._windows(part, "")
        return tree

    def _of_kind(self, wanted: str) -> list[str]:
        return [part for kind, part in self._parts.values() if kind == wanted][:1]

    @cached_property
    def _strings(self) -> pa.Array:
        parts = self._of_kind("sharedStrings")
        if any(self._archive.getinfo(part).file_size > MAX_TEXT_BYTES for part in parts):
            raise ReadError(f"The workbook's texts are above the limit of {MAX_TEXT_BYTES >> 20} MB. Split it.")
        texts = [_joined(tree, items) for part in parts for tree, items in self._windows(part, "si")]
        return pa.concat_arrays([pa.array([], pa.string()), *texts])

    def _shared(self, places: pa.Array) -> pa.Array:
        """Look up shared strings, within a size limit, since one long text in many cells takes no room in the file."""
        _, offsets, _ = self._strings.buffers()
        ends, at = np.frombuffer(offsets, np.int32), places.to_numpy()
        if (ends[at + 1] - ends[at]).sum(dtype=np.int64) > MAX_WINDOW_TEXT_BYTES:
            raise ReadError(f"A few thousand rows hold over the limit of {MAX_WINDOW_TEXT_BYTES >> 20} MB of text.")
        return self._strings.take(places)

    @cached_property
    def _date_styles(self) -> NDArray[np.intp]:
        """The styles that show a number as a date."""
        styles = []
        for tree in map(self._whole, self._of_kind("styles")):
            own = {f[0]: f[1] for f in _attributes(tree, "numFmt", "numFmtId", "formatCode", within="numFmts")}
            for (number,) in _attributes(tree, "xf", "numFmtId", within="cellXfs"):
                letters = re.sub(r'"[^"]*"|\[[^]]*]|[\\_*].|general|standard', "", own.get(number, "").lower())
                styles.append(
                    bool(re.search("[dmyhs]", letters)) if number in own else int(number or 0) in DATE_FORMATS
                )
        return np.flatnonzero(styles)

    @cached_property
    def _day_zero(self) -> np.datetime64:
        from_1904 = any(flag in ("1", "true") for (flag,) in _attributes(self._book, "workbookPr", "date1904"))
        return np.datetime64("1904-01-01", "s") if from_1904 else DAY_ZERO

    def _block(self, window: tuple[Tree, Nodes]) -> Block:
        tree, rows = window
        cells = np.flatnonzero(tree.named(["c"]))
        cells = cells[tree.marked(rows)[tree.parent[cells]]]
        row = (np.cumsum(tree.marked(rows), dtype=np.int32) - 1)[cells]
        address, kinds, style, value, formula, inline = _members(tree, cells, "r", "t", "s", "v", "f", "is")
        first, length = tree.data[tree.start[kinds]], tree.end[kinds] - tree.start[kinds]
        kind = np.where(kinds < 0, ord("n"), np.where(length == len("str"), ord("t"), first))
        has_value = tree.end[value] > tree.start[value]
        # What a cell holds counts for more than the type that it states.
        kind[(inline >= 0) & ~has_value] = ord("i")
        kind[(inline < 0) & has_value & (kind == ord("i"))] = ord("t")
        is_number, is_date = has_value & (kind == ord("n")), np.zeros(len(cells), bool)
        if len(self._date_styles) and len(styled := np.flatnonzero(is_number & (style >= 0))):
            is_date[styled] = np.isin(_trimmed(tree, style[styled]).cast(pa.int32()).to_numpy(), self._date_styles)
        readers = (
            (is_number & ~is_date, lambda at: composed(_numbers(_trimmed(tree, value[at])))),
            (is_date, lambda at: _dates(_trimmed(tree, value[at]), self._day_zero)),
            (has_value & (kind == ord("s")), lambda at: self._shared(_trimmed(tree, value[at]).cast(pa.int32()))),
            (has_value & (kind == ord("b")), lambda at: _trimmed(tree, value[at]).cast(pa.bool_()).cast(pa.string())),
            (has_value & ~np.isin(kind, list(b"nsbi")), lambda at: readable(tree.texts(value[at]))),
            (kind == ord("i"), lambda at: _joined(tree, cells[at])),
            (~has_value & (formula >= 0) & ~np.isin(kind, list(b"ti")), lambda at: pa.repeat(NOT_CALCULATED, len(at))),
        )
        places = [np.flatnonzero(chosen) for chosen, _ in readers]
        texts = [read(at) for (_, read), at in zip(readers, places, strict=True) if len(at)]
        at = np.concatenate(places)
        lines = tree.raw(tree.child(rows, "r")).cast(pa.int64()).fill_null(0).to_numpy()
        column = _columns(tree, address, row)
        if ((np.diff(row) == 0) & (np.diff(column) <= 0)).any() or (np.diff(lines[lines > 0]) <= 0).any():
            raise ReadError("The workbook has a cell or row twice, or out of order. Open it and save it anew.")
        block = Block.of(
            pa.concat_arrays([pa.array([], pa.string()), *texts]), row[at], column[at], lines, is_number[at]
        )
        ranges = (re.fullmatch(r"([A-Z]+)(\d+):\1(?!\2$)\d+", ref) for (ref,) in _attributes(tree, "mergeCell", "ref"))
        return replace(block, merged=[int(found[2]) for found in ranges if found])


def _elements(tree: Tree, name: str) -> Nodes:
    if len(tree.body) > MAX_ROW_BYTES:
        raise ReadError(f"One row or part of it is above the limit of {MAX_ROW_BYTES >> 20} MB.")
    found = np.flatnonzero(tree.named([name])[:-1])
    # A comment's anchor has a row too, deeper down.
    return found[(tree.kind[found] == ELEMENT) & (tree.parent[tree.parent[found]] <= 0)]


def _attributes(tree: Tree, element: str, *names: str, within: str | None = None) -> list[tuple[str, ...]]:
    nodes = np.flatnonzero(tree.named([element]))
    nodes = nodes[tree.named([within], tree.parent[nodes])] if within else nodes
    if not len(nodes):
        return []
    return list(zip(*(tree.texts(tree.child(nodes, name)).fill_null("").to_pylist() for name in names), strict=True))


def _members(tree: Tree, nodes: Nodes, *names: str) -> Array:
    """For each name, each node's attribute or child element of that name. One pass finds them all."""
    rank = pc.index_in(tree.names, pa.array(names)).fill_null(len(names)).to_numpy().astype(np.intp)
    place = np.full(len(tree.parent), len(nodes))
    place[nodes] = np.arange(len(nodes))
    found = np.full((len(names) + 1, len(nodes) + 1), -1)
    found.reshape(-1)[(rank * found.shape[1]).take(tree.name) + place.take(tree.parent)] = np.arange(len(place))
    return found[:-1, :-1]


def _trimmed(tree: Tree, nodes: Nodes) -> pa.Array:
    return pc.ascii_trim_whitespace(tree.texts(nodes))


def _columns(tree: Tree, address: Nodes, row: Array) -> Array:
    """Return each cell's column, from an address such as AB12. A cell without one follows the cell before it."""
    column, start, reading = np.zeros(len(address), np.int32), tree.start[address], address >= 0
    for step in range(3):
        letter = tree.data[start + step].astype(np.int32) - (ord("A") - 1)
        reading = reading & (letter > 0)
        column = np.where(reading, column * 26 + letter, column)
    place = np.arange(len(address))
    anchor = np.maximum.accumulate(np.where((column > 0) | (np.diff(row, prepend=-1) > 0), place, 0))
    return np.maximum(column[anchor], 1) - 1 + place - anchor


def _joined(tree: Tree, items: Nodes) -> pa.Array:
    """The text of each item, which has several runs if parts of it are styled."""
    runs = np.flatnonzero(tree.named(["t"]) & (tree.kind == ELEMENT))
    owner = tree.above(runs, tree.marked(items))
    mine = (owner >= 0) & ~tree.named(["rPh"], tree.parent[runs])
    offsets = np.r_[np.searchsorted(owner[mine], items), mine.sum()].astype(np.int32)
    return readable(pc.binary_join(pa.ListArray.from_arrays(offsets, tree.texts(runs[mine])), ""))


def _numbers(texts: pa.Array) -> pa.Array:
    """Normalise numbers, since Excel stores 18.55 as 18.550000000000001, and others store 5 as 5.0."""
    unusual = pc.or_(pc.greater(pc.binary_length(texts), 15), pc.ends_with(texts, ".0"))
    unusual = pc.or_(unusual, pa.array(holding(texts, b"eE")))
    if not unusual.true_count:
        return texts
    return pc.replace_with_mask(texts, unusual, shortest(texts.filter(unusual).cast(pa.float64())))


def _dates(texts: pa.Array, day_zero: np.datetime64) -> pa.Array:
    def iso(text: str, days: float) -> str:
        return serial_date(days, day_zero) if 0 <= days < LAST_DAY else text

    def read(many: list[str]) -> list[str]:
        return list(map(iso, many, pa.array(many).cast(pa.float64()).to_pylist()))

    return rewrite(texts, np.ones(len(texts), bool), read)
