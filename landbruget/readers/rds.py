"""A data frame in R's .rds format, read as a stream.

The file holds one column after another, so all must be read before the first row is whole. Each is kept as
batches of small codes into their distinct values, which takes one or two bytes a cell.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from landbruget.readers import strings
from landbruget.readers.rds_stream import BLOCK_BYTES, blocks
from landbruget.readers.scanners import kernel
from landbruget.runtime.errors import ReadError
from landbruget.schema.feeds import Records

# R's numbers for the types of object.
SYMBOL, PAIRS, CHARACTERS, LOGICAL, INTEGER, REAL, STRINGS, LIST, POINTER = 1, 2, 9, 10, 13, 14, 16, 19, 22
ALTERNATIVE, EMPTY_ENVIRONMENT, GLOBAL_ENVIRONMENT, NIL, REFERENCE = 238, 242, 253, 254, 255
HAS_ATTRIBUTES, HAS_TAG = 1 << 9, 1 << 10
MISSING_INTEGER = -(2**31)

BATCH_ROWS = 32_000
MAX_CELLS = 500_000_000
SEQUENCE_WEIGHT = 50
"""A sequence takes no room in the file, but all its values differ, so each counts as this many cells."""
MAX_OBJECTS = 100_000
MAX_STRING_BYTES = 16 * 2**20


@dataclass
class Vector:
    """An R vector and its attributes."""

    items: list[Any]
    """A list's members, or another vector's batches of coded text."""
    attributes: dict[str, "Vector"] = field(default_factory=dict)

    def texts(self) -> list[str]:
        return [text for batch in self.items for text in batch.to_pylist()]


def read_rds(file: IO[bytes]) -> Iterator[Records]:
    """Read a data frame. Factors become their labels, and NA and NaN null. Dates stay the numbers that R stores."""
    try:
        frame = _Parser(blocks(file)).document()
        if not isinstance(frame, Vector) or "data.frame" not in frame.attributes.get("class", Vector([])).texts():
            raise ReadError("Expected one data frame, but the .rds file holds another kind of R object.")
        names = frame.attributes["names"].texts()
        if len(set(names)) < len(names):
            raise ReadError("Expected each column to have a name of its own, but the .rds file repeats one.")
        for batch in zip(*map(_labelled, frame.items), strict=True):
            yield Records(pa.table([column.dictionary_decode() for column in batch], names))
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError):
        raise ReadError("Expected a data frame of plain columns, but the .rds file is damaged or nested.") from None


def _labelled(column: Vector) -> list[pa.DictionaryArray]:
    if "levels" not in column.attributes:
        return column.items
    levels = pa.array(column.attributes["levels"].texts(), pa.string())
    places = (pc.subtract(batch.dictionary.cast(pa.int64()), 1) for batch in column.items)
    return [
        pa.DictionaryArray.from_arrays(b.indices, levels.take(p)) for b, p in zip(column.items, places, strict=True)
    ]


def _coded(values: pa.Array) -> pa.DictionaryArray:
    """Dictionary-encode values, so that only the distinct ones are turned into text."""
    coded = pc.dictionary_encode(values)
    distinct = coded.dictionary
    as_text: Any = {pa.binary(): strings.text, pa.float64(): strings.shortest}.get(distinct.type)
    codes = coded.indices.cast(pa.int8() if len(distinct) <= 128 else pa.int16())
    return pa.DictionaryArray.from_arrays(codes, as_text(distinct) if as_text else distinct.cast(pa.string()))


@kernel
def _scan_strings(data: NDArray[np.uint8], at: int, starts: NDArray[np.int64], sizes: NDArray[np.int64]) -> int:
    """Each string is four bytes of flags, its size (-1 for NA) and its bytes. Gives how many lie whole in `data`."""
    for number in range(len(starts)):
        if at + 8 > data.size or data[at + 3] != CHARACTERS:
            return number
        size = (data[at + 4] * 256 + data[at + 5]) * 65536 + data[at + 6] * 256 + data[at + 7]
        starts[number], sizes[number] = at + 8, size if size < 2**31 else -1
        at += 8 + max(sizes[number], 0)
        if at > data.size:
            return number
    return len(starts)


class _Parser:
    def __init__(self, source: Iterator[bytes]) -> None:
        self._blocks, self._data, self._at = source, b"", 0
        self._known: list[Any] = []
        self._cells = self._objects = 0

    def document(self) -> Any:
        _, version, _, _ = struct.unpack(">2siii", self._take(14))
        if version == 3:
            self._take(self._integer())  # the name of the writer's encoding
        document = self._object()
        for _ in self._blocks:  # A checksum is tested only at the end.
            pass
        return document

    def _more(self) -> None:
        if len(self._data) - self._at > MAX_STRING_BYTES + BLOCK_BYTES or not (block := next(self._blocks, b"")):
            raise ReadError("The .rds file stops partway or is damaged. Download it again.")
        self._data, self._at = self._data[self._at :] + block, 0

    def _take(self, size: int) -> bytes:
        while self._at + size > len(self._data):
            self._more()
        self._at += max(size, 0)
        return self._data[self._at - size : self._at]

    def _integer(self) -> int:
        return int.from_bytes(self._take(4), signed=True)

    def _object(self) -> Any:
        self._objects += 1
        if self._objects > MAX_OBJECTS:
            raise ReadError(f"Expected a data frame, but the .rds file holds over {MAX_OBJECTS:,} objects.")
        flags = self._integer()
        kind = flags & 255
        if kind in (NIL, EMPTY_ENVIRONMENT, GLOBAL_ENVIRONMENT):
            return []
        if kind == REFERENCE:
            return self._known[(flags >> 8) - 1]
        if kind == SYMBOL:
            self._known.append(strings.text(self._strings(1))[0].as_py())
            return self._known[-1]
        if kind == PAIRS:
            if flags & HAS_ATTRIBUTES:
                self._object()
            pair, rest = (self._object() if flags & HAS_TAG else None, self._object()), self._object()
            return [pair, *rest] if isinstance(rest, list) else [pair, (None, rest)]
        if kind == ALTERNATIVE:
            return self._alternative()
        vector = self._vector(kind)
        if flags & HAS_ATTRIBUTES:
            vector.attributes = dict(self._object())
        return vector

    def _vector(self, kind: int) -> Vector:
        if kind == POINTER:  # Every data.table has one among its attributes.
            self._known.append(None)
            return Vector([self._object(), self._object()])
        if kind == LIST:
            return Vector([self._object() for _ in range(self._integer())])
        if kind not in (STRINGS, LOGICAL, INTEGER, REAL):
            raise ReadError(f"Expected a data frame of text and numbers, but the .rds file holds R's type {kind}.")
        counts = [len(batch) for batch in self._batches(self._integer())]
        return Vector([_coded(self._strings(n) if kind == STRINGS else self._numbers(kind, n)) for n in counts])

    def _batches(self, length: int, weight: int = 1) -> list[range]:
        self._cells += length * weight
        if length < 0 or self._cells > MAX_CELLS:
            raise ReadError(f"The .rds file is damaged, or over the limit of {MAX_CELLS:,} cells. Split it.")
        return [range(start, min(start + BATCH_ROWS, length)) for start in range(0, length, BATCH_ROWS)]

    def _numbers(self, kind: int, count: int) -> pa.Array:
        if kind == REAL:
            return pa.array(np.frombuffer(self._take(8 * count), ">f8").astype(np.float64), from_pandas=True)
        values = np.frombuffer(self._take(4 * count), ">i4").astype(np.int32)
        return pa.array(values != 0 if kind == LOGICAL else values, mask=values == MISSING_INTEGER)

    def _strings(self, count: int) -> pa.Array:
        starts, sizes, pieces = np.empty(count, np.int64), np.empty(count, np.int64), []
        while True:
            found = _scan_strings(np.frombuffer(self._data, np.uint8), self._at, starts[:count], sizes)
            if found:
                ends = starts[:found] + sizes[:found].clip(0)
                pieces.append(strings.slices(self._data, starts[:found], ends, sizes[:found] < 0))
                self._at, count = int(ends[-1]), count - found
            if not count:
                return pa.concat_arrays(pieces)
            self._more()

    def _alternative(self) -> Vector:
        """Read an ALTREP object: R 3.5 and later may store a sequence by its ends, or a vector inside a wrapper."""
        name, state, attributes = self._object()[0][1], self._object(), dict(self._object())
        if name in ("compact_intseq", "compact_realseq"):
            length, start, step = map(int, state.texts())
            batches = (np.arange(batch.start, batch.stop) for batch in self._batches(length, SEQUENCE_WEIGHT))
            return Vector([_coded(pa.array(start + step * places)) for places in batches], attributes)
        if name == "deferred_string" or name.startswith("wrap_"):
            return Vector(state[0][1].items, attributes)
        raise ReadError(f"Expected plain columns, but the .rds file holds R's {name[:40]}. Save it with version = 2.")
