"""A stretch of a sheet's cells, whichever kind of file they come from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from landbruget.readers.strings import composed, holding, rewrite
from landbruget.runtime.errors import ReadError
from landbruget.schema.names import unescaped

Array = NDArray[Any]

MAX_COLUMNS = 1_000
MAX_BLOCK_CELLS = 2**25
EMPTY = -1
DAY_ZERO = np.datetime64("1899-12-30", "s")


@dataclass(frozen=True)
class Block:
    """Some non-empty rows of a sheet."""

    texts: pa.Array
    cells: Array
    """For each row and column, its place in `texts`, or EMPTY."""
    lines: Array
    """Each row's number, as a person sees it in the file."""
    typed: Array
    """For each text, whether the file held it as a number or date. Those have only one reading."""
    widths: Array | None = None
    """In a CSV file, the number of fields in each row."""
    merged: Sequence[int] = ()
    """The first lines of the cells that are merged down a column, anywhere in the sheet."""

    @classmethod
    def of(cls, texts: pa.Array, row: Array, column: Array, lines: Array, typed: Array) -> "Block":
        """Build a block from a list of cells. `row` is each one's place in `lines`."""
        texts = pc.utf8_trim_whitespace(texts)
        filled = np.flatnonzero(pc.binary_length(texts).fill_null(0).to_numpy())
        row, column = row[filled], column[filled]
        used = np.zeros(len(lines), bool)
        used[row] = True
        height, width = int(used.sum()), int(column.max(initial=0)) + 1
        if width > MAX_COLUMNS or height * width > MAX_BLOCK_CELLS:
            raise ReadError(
                f"Row {lines[row[column.argmax()]]:,} has a cell in column {width:,}, far beyond any table's width. "
                f"The limit is {MAX_COLUMNS:,} columns. Remove the stray cells."
            )
        cells = np.full((height, width), EMPTY, np.int32)
        cells[(np.cumsum(used) - 1)[row], column] = filled
        return cls(texts, cells, lines[used], typed)

    @classmethod
    def of_rows(cls, rows: Sequence[Sequence[str]], lines: Sequence[int]) -> "Block":
        lists = pa.array(rows, pa.list_(pa.string()))
        offsets, row = lists.offsets.to_numpy(), pc.list_parent_indices(lists).to_numpy()
        texts, column = readable(lists.values), np.arange(len(row)) - offsets[row]
        return cls.of(texts, row, column, np.array(lines), np.zeros(len(row), bool))

    def __len__(self) -> int:
        return len(self.lines)

    def where(self, rows: Array | slice) -> "Block":
        widths = None if self.widths is None else self.widths[rows]
        return replace(self, cells=self.cells[rows], lines=self.lines[rows], widths=widths)

    def places(self, column: int) -> Array:
        return self.cells[:, column].copy() if column < self.cells.shape[1] else np.full(len(self), EMPTY, np.int32)

    def at(self, places: Array) -> pa.Array:
        return self.texts.take(pa.array(places, mask=places == EMPTY))

    def row(self, row: int) -> list[str]:
        return self.at(self.cells[row]).fill_null("").to_pylist()


@dataclass(frozen=True)
class Sheet:
    """One sheet of a file, read block by block."""

    name: str | None
    blocks: Iterator[Block]
    hidden: bool = False
    problem: str = ""
    """Why a member of a zip is not opened."""
    blank_pages: list[int] = field(default_factory=list)
    """The pages of a PDF that have no text, as far as its blocks have been read."""
    shortfalls: list[str] = field(default_factory=list)
    """How it shows that it is only a part of its table, as far as its blocks have been read."""
    day_zero: np.datetime64 = DAY_ZERO
    unit: str = "Row"
    """What the `lines` of its blocks count, for messages."""


def serial_date(days: float, day_zero: np.datetime64) -> str:
    """Convert a spreadsheet's count of days to an ISO date."""
    return str(day_zero + round(days * 86_400)).removesuffix("T00:00:00")


def readable(texts: pa.Array) -> pa.Array:
    """Undo Excel's escapes, and write each å as one character."""
    if not texts.nbytes or not len(texts):
        return texts
    return composed(rewrite(texts, holding(texts, b"_"), lambda many: list(map(unescaped, many))))
