"""The compiled loops that turn XML or JSON bytes into a table of nodes and an array of coordinates.

They share one file because Numba's cache notices changes only in the file of the function that it compiled.
Every array access is bounds-checked, and the GIL is released.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit, types
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Table = NDArray[np.int32]
Doubles = NDArray[np.float64]

# The rows of a node table. START and END enclose the content; POINTS counts the coordinate pairs of a node.
PARENT, KIND, NAME_START, NAME_END, START, END, POINTS = range(7)
# The kinds of node. A POSITION is an array of numbers, and POSITIONS an array of those.
ELEMENT, ATTRIBUTE, OBJECT, ARRAY, STRING, NUMBER, BOOLEAN, NULL, POSITION, POSITIONS = range(10)
# How a scan ends.
WHOLE, BROKEN, DOCTYPE, TOO_DEEP, TOO_MANY = range(5)
# Strides of a coordinate list that are not a fixed count.
TUPLES, ONE_POINT = 0, -1

MAX_DEPTH = 64

# Numba compiles a function again for every integer literal that it is called with, but only once for these.
int64: Callable[..., int] = np.int64  # type: ignore[assignment]

LT, GT, SLASH, BANG, QUESTION, EQUALS, QUOTE, APOSTROPHE, COLON, COMMA, BACKSLASH = b"<>/!?=\"':,\\"
OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT, PLUS, MINUS, DOT, ZERO, NINE, E, SPACE = b"[]{}+-.09e "
TRUE, FALSE, NIL, NAN, COMMENT, COMMENT_END, CDATA, CDATA_END, INSTRUCTION_END = (
    int64(int.from_bytes(word))
    for word in (b"true", b"false", b"null", b"NaN", b"<!--", b"-->", b"<![CDA", b"]]>", b"?>")
)
POWERS = np.array([float(10**exponent) for exponent in range(19)])

# Nothing here allocates, so reference counting and Python wrappers would only cost time.
OPTIONS: dict[str, Any] = {"boundscheck": True, "_nrt": False, "no_cfunc_wrapper": True}
kernel = njit(**OPTIONS, cache=True, nogil=True)
helper = njit(**OPTIONS, no_cpython_wrapper=True, forceinline=True)  # type: ignore[call-overload]
memchr: Any = types.ExternalFunction("memchr", types.uintp(types.uintp, types.intc, types.uintp))


@helper
def _at(data: Bytes, i: int) -> int:
    """The byte at `i`, or 0 beyond the end. A 0 is valid nowhere, so it ends every loop."""
    return int64(data[np.uint64(i)]) if np.uint64(i) < np.uint64(data.size) else 0


@helper
def _skip_space(data: Bytes, i: int) -> int:
    while 0 < _at(data, i) <= SPACE:
        i += 1
    return i


@helper
def _starts(data: Bytes, i: int, word: int) -> int:
    """The length of `word`, which holds its letters as bytes of an integer, if it stands at `i`. Else 0."""
    seen = length = 0
    while seen < word and length < 6:
        seen = seen << 8 | _at(data, i + length)
        length += 1
    return length if seen == word else 0


@helper
def _past(data: Bytes, i: int, word: int) -> int:
    while _at(data, i) and not _starts(data, i, word):
        i += 1
    return i + _starts(data, i, word)


@helper
def _digits(data: Bytes, i: int, value: int) -> tuple[int, int]:
    while ZERO <= _at(data, i) <= NINE:
        value = value * 10 + (_at(data, i) - ZERO)
        i += 1
    return i, value


@helper
def _number(data: Bytes, start: int) -> tuple[int, float]:
    """Where the number at `start` ends, or -1, and its value.

    One division of two exactly held numbers rounds as `float` does. Any other number gives NaN.
    """
    first = _at(data, start)
    whole = start + (first == MINUS) + (first == PLUS)
    i, mantissa = _digits(data, whole, int64(0))
    digits, decimals = i - whole, 0
    if _at(data, i) == DOT:
        end, mantissa = _digits(data, i + 1, mantissa)
        i, decimals = end, end - i - 1
    digits += decimals
    value = np.nan
    if _at(data, i) | 32 == E:
        i += 1 + (_at(data, i + 1) == MINUS) + (_at(data, i + 1) == PLUS)
        end, _ = _digits(data, i, mantissa)
        i = end if end > i else -1
    elif digits <= 18 and mantissa <= 2**53:
        value = mantissa / POWERS[decimals]
    return (i if digits else -1), (-value if first == MINUS else value)


@helper
def _ordinate(data: Bytes, start: int, xy: Doubles, spans: Table, point: int, axis: int) -> int:
    """Read one number of a point, dropping any after the second. A NaN keeps its span, for a full parser."""
    end, value = _number(data, start)
    if end >= 0 and axis < 2:
        xy[point, axis] = value
        if value != value:
            spans[point, axis, 0] = start
            spans[point, axis, 1] = end
    return end


@helper
def _add(nodes: Table, node: int, parent: int, kind: int, name: int, name_end: int, start: int) -> None:
    nodes[PARENT, node] = parent
    nodes[KIND, node] = kind
    nodes[NAME_START, node] = name
    nodes[NAME_END, node] = name_end
    nodes[START, node] = start
    nodes[END, node] = start


@helper
def _name_end(data: Bytes, i: int) -> int:
    while True:
        byte = _at(data, i)
        if byte <= SPACE or byte == SLASH or LT <= byte <= GT:
            return i
        i += 1


@helper
def _next_tag(data: Bytes, i: int) -> int:
    """Most of a map's bytes are coordinates, which the C library passes over three times as fast as a loop."""
    if not 0 <= i < data.size or data[i] == LT:
        return i
    found = memchr(data.ctypes.data + np.uint64(i), LT, data.size - i)
    return int64(found - data.ctypes.data) if found else data.size


@kernel
def scan_xml(data: Bytes, i: int, nodes: Table) -> tuple[int, int, int]:
    """List elements and their attributes in document order. Gives the outcome, where, and the node count."""
    count = depth = int64(0)
    parent = int64(-1)
    while count < nodes.shape[1] and depth <= MAX_DEPTH:
        i = _next_tag(data, i) if depth else _skip_space(data, i)
        if _at(data, i) != LT:
            return (WHOLE if i >= data.size and count and not depth else BROKEN), i, count
        mark = _at(data, i + 1)
        if mark == QUESTION:
            i = _past(data, i, INSTRUCTION_END)
        elif mark == BANG:
            if _starts(data, i, COMMENT):
                i = _past(data, i + 4, COMMENT_END)
            elif _starts(data, i, CDATA):
                i = _past(data, i, CDATA_END)
            else:
                return (DOCTYPE if _at(data, i + 2) | 32 == ord("d") else BROKEN), i, count
        elif mark == SLASH:
            if depth == 0:
                return BROKEN, i, count
            nodes[END, parent] = i
            i += 2
            for letter in range(nodes[NAME_START, parent], nodes[NAME_END, parent]):
                if _at(data, i) != _at(data, letter):
                    return BROKEN, i, count
                i += 1
            i = _skip_space(data, i)
            if _at(data, i) != GT:
                return BROKEN, i, count
            i, parent, depth = i + 1, nodes[PARENT, parent], depth - 1
        else:
            element, end = count, _name_end(data, i + 1)
            if end == i + 1 or (count and not depth):
                return BROKEN, i, count
            _add(nodes, element, parent, int64(ELEMENT), i + 1, end, end)
            i, count = _skip_space(data, end), count + 1
            while _at(data, i) != GT and _at(data, i) != SLASH and count < nodes.shape[1]:
                name, end = i, _name_end(data, i)
                equals = _skip_space(data, end)
                i = _skip_space(data, equals + 1)
                quote = _at(data, i)
                if _at(data, equals) != EQUALS or (quote != QUOTE and quote != APOSTROPHE):
                    return BROKEN, i, count
                _add(nodes, count, element, int64(ATTRIBUTE), name, end, i + 1)
                i = _past(data, i + 1, quote)
                nodes[END, count] = i - 1
                i, count = _skip_space(data, i), count + 1
            if _at(data, i) == GT:
                i, parent, depth = i + 1, element, depth + 1
                nodes[START, element] = nodes[END, element] = i
            elif _at(data, i + 1) == GT:
                i += 2
            elif count < nodes.shape[1]:
                return BROKEN, i, count
    return (TOO_DEEP if depth > MAX_DEPTH else TOO_MANY), i, count


@kernel
def scan_coordinates(data: Bytes, lists: NDArray[np.int64], xy: Doubles, spans: Table, counts: Table) -> None:
    """Read GML coordinate lists, each a start, an end and a stride. One that is not whole points counts -1."""
    point = int64(0)
    for index in range(counts.size):
        i, end, stride = _skip_space(data, lists[0, index]), lists[1, index], lists[2, index]
        first, axis, sound = point, int64(0), True
        while sound and i < end:
            after = _ordinate(data, i, xy, spans, point, axis)
            i, axis = _skip_space(data, after), axis + 1
            if stride == TUPLES and _at(data, i) == COMMA:
                i = _skip_space(data, i + 1)
            elif after < 0 or i == after < end:
                sound = False
            elif axis == stride or stride == TUPLES or (stride == ONE_POINT and i >= end):
                sound = axis > 1
                point, axis = point + sound, 0
        counts[index] = point - first
        if axis or not sound:
            point, counts[index] = first, -1


@helper
def _string_end(data: Bytes, i: int) -> int:
    while _at(data, i) != QUOTE and _at(data, i):
        i += 2 if _at(data, i) == BACKSLASH else 1
    return i


@helper
def _positions(data: Bytes, i: int, xy: Doubles, spans: Table, point: int) -> tuple[int, int, int]:
    """Read the array at `i` if it is `[x, y]` or `[[x, y], ...]`. Gives its kind, end and next free point."""
    first, start = point, i
    nested = _at(data, _skip_space(data, i + 1)) == OPEN_LIST
    i = _skip_space(data, i + nested)
    while _at(data, i) == OPEN_LIST:
        axis = int64(0)
        while i >= 0 and (axis == 0 or _at(data, i) == COMMA):
            i = _skip_space(data, i + 1)
            if axis > 1 and _starts(data, i, NIL):  # ArcGIS writes null for a missing height or measure.
                i += 4
            else:
                i = _ordinate(data, i, xy, spans, point, axis)
            i, axis = _skip_space(data, i), axis + 1
        if axis < 2 or _at(data, i) != CLOSE_LIST:
            break
        i, point = i + 1, point + 1
        if not nested:
            return POSITION, i, point
        i = _skip_space(data, i)
        if _at(data, i) == CLOSE_LIST:
            return POSITIONS, i + 1, point
        if _at(data, i) != COMMA:
            break
        i = _skip_space(data, i + 1)
    return ARRAY, start + 1, first


@kernel
def scan_json(data: Bytes, i: int, nodes: Table, xy: Doubles, spans: Table) -> tuple[int, int, int]:
    """List values in document order, with their keys. Gives the outcome, where, and the node count."""
    count = depth = point = int64(0)
    parent = int64(-1)
    while count < nodes.shape[1] and depth <= MAX_DEPTH:
        i = name = name_end = _skip_space(data, i)
        if depth and nodes[KIND, parent] == OBJECT:
            if _at(data, i) != QUOTE:
                return BROKEN, i, count
            name, name_end = i + 1, _string_end(data, i + 1)
            i = _skip_space(data, name_end + 1)
            if _at(data, name_end) != QUOTE or _at(data, i) != COLON:
                return BROKEN, i, count
            i = _skip_space(data, i + 1)
        byte, first = _at(data, i), point
        if byte == QUOTE:
            kind, end = STRING, _string_end(data, i + 1) + 1
            if _at(data, end - 1) != QUOTE:
                return BROKEN, end, count
        elif byte == OPEN_OBJECT:
            kind, end = OBJECT, i + 1
        elif byte == OPEN_LIST:
            kind, end, point = _positions(data, i, xy, spans, point)
        elif byte <= NINE:
            kind, end = NUMBER, _number(data, i)[0]
        elif byte | 32 == ord("n"):
            kind, end = NULL, i + _starts(data, i, NIL) + _starts(data, i, NAN)
        else:
            kind, end = BOOLEAN, i + _starts(data, i, TRUE) + _starts(data, i, FALSE)
        if end <= i:
            return BROKEN, i, count
        _add(nodes, count, parent, kind, name, name_end, i)
        nodes[END, count], nodes[POINTS, count] = end, point - first
        opened = OBJECT <= kind <= ARRAY
        if opened:
            parent, depth = count, depth + 1
        i, count = _skip_space(data, end), count + 1
        while depth and _at(data, i) == (CLOSE_OBJECT if nodes[KIND, parent] == OBJECT else CLOSE_LIST):
            nodes[END, parent] = i + 1
            i, parent, depth, opened = _skip_space(data, i + 1), nodes[PARENT, parent], depth - 1, False
        if depth == 0:
            return (WHOLE if i >= data.size else BROKEN), i, count
        if not opened:
            if _at(data, i) != COMMA:
                return BROKEN, i, count
            i += 1
    return (TOO_DEEP if depth > MAX_DEPTH else TOO_MANY), i, count
