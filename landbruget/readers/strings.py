"""Whole-column work on Arrow text."""

import codecs
import re
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache, reduce
from operator import or_
from typing import Any
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from landbruget.runtime.errors import ReadError
from landbruget.runtime.text import decode

_decode = lru_cache(maxsize=50_000)(decode)


def slices(data: Any, starts: NDArray[Any], ends: NDArray[Any], null: NDArray[np.bool_] | None = None) -> pa.Array:
    """Copy byte ranges of a buffer into a binary array."""
    buffer = pa.py_buffer(data)
    # Arrow trusts offsets, and would read outside the buffer.
    if len(starts) and (starts.min() < 0 or ends.max() > buffer.size or (ends < starts).any()):
        raise IndexError("a range lies outside its buffer")
    offsets = np.zeros(2 * len(starts) + 1, np.int32)
    offsets[1::2], offsets[2::2] = starts, ends
    # Every second value is a range. Those in between are never touched, so their lengths can be anything.
    ranges = pa.Array.from_buffers(pa.binary(), 2 * len(starts), [None, pa.py_buffer(offsets), buffer])
    return ranges.take(pa.array(np.arange(1, 2 * len(starts), 2, dtype=np.int32), mask=null))


def holding(values: pa.Array, letters: bytes) -> NDArray[np.bool_]:
    """Which values have one of these bytes. Several times as fast as a regular expression."""
    _, offsets, data = values.buffers()
    content = np.frombuffer(data, np.uint8)
    hits = np.flatnonzero(reduce(or_, (content == letter for letter in letters)))
    bounds = np.frombuffer(offsets, np.int32)[values.offset :][: len(values) + 1]
    return np.diff(np.searchsorted(hits, bounds)) > 0


def rewrite(values: pa.Array, where: Any, change: Callable[[list[Any]], list[Any]]) -> pa.Array:
    """Pass the distinct values that need Python through `change`, all in one call."""
    where = pa.array(where).fill_null(False)
    if not where.true_count:
        return values
    distinct = values.filter(where).dictionary_encode()
    changed = pa.array(change(distinct.dictionary.to_pylist()), values.type)
    return pc.replace_with_mask(values, where, changed.take(distinct.indices))


def text(values: pa.Array, encoding: str | None = None) -> pa.Array:
    """Decode binary values as strings.

    Without an `encoding` each is decoded by itself, since one layer can mix them.
    """

    def decoded(many: list[bytes]) -> list[str]:
        try:
            return [one.decode(encoding) if encoding else _decode(one) for one in many]
        except UnicodeError:
            raise ReadError(f"The file says that its text is in {encoding}, but it is not. Save it as UTF-8.") from None

    return rewrite(values, pc.invert(pc.string_is_ascii(values.view(pa.string()))), decoded).view(pa.string())


def stated_encoding(label: str) -> str | None:
    """The codec that a label names, or None for those that programs write whatever the bytes are.

    Raises LookupError for a label that names no text encoding.
    """
    if number := re.fullmatch(r"(?:ansi|oem|cp|ibm|windows|iso)?[-_ ]*(8859[-_ ]?)?(\d+)", label, re.IGNORECASE):
        label = f"iso8859-{number[2]}" if number[1] else f"cp{number[2]}"
    "a".encode(label)  # Python also has codecs that are not for text.
    name = codecs.lookup(label).name
    return None if name.startswith("utf") or name in ("ascii", "cp1252", "iso8859-1") else name


def composed(values: pa.Array) -> pa.Array:
    """Compose accents (NFC), since macOS can store å as an a and a ring.

    All such marks begin with one of a few bytes.
    """
    if values.type != pa.string():
        return values
    return rewrite(values, holding(values, b"\xcc"), lambda many: [normalize("NFC", one) for one in many])


def shortest(numbers: pa.Array) -> pa.Array:
    """Write doubles as the shortest text that reads back the same, never with an exponent. NaN is null."""
    texts = null_where(numbers, pc.is_nan(numbers)).cast(pa.string())
    return rewrite(texts, holding(texts, b"e"), lambda many: [f"{Decimal(one):f}" for one in many])


def empty_to_null(values: pa.Array) -> pa.Array:
    """Return the texts with null for each empty one."""
    return null_where(values, pc.equal(pc.binary_length(values), 0))


def null_where(values: pa.Array, where: pa.Array) -> pa.Array:
    """Return the values with null wherever `where` is true."""
    return pc.if_else(where, None, values) if where.true_count else values
