"""Well-known binary, assembled for a whole page at once from offsets into its coordinates."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from landbruget.readers.scanners import Doubles
from landbruget.readers.strings import null_where, slices
from landbruget.readers.tree import Nodes

POINT, LINE, POLYGON, MULTIPOINT, MULTILINE, MULTIPOLYGON, COLLECTION = range(1, 8)

UNSUPPORTED = "the geometry is of an unsupported kind"
MALFORMED = "the geometry is malformed"
BAD_COORDINATES = "the coordinates are not whole points"
TOO_SHORT = "a ring or line has too few points"
UNCLOSED = "a ring is not closed"
PROBLEMS = (None, UNSUPPORTED, MALFORMED, BAD_COORDINATES, TOO_SHORT, UNCLOSED)

HEADER = np.dtype([("order", "u1"), ("type", "<u4"), ("count", "<u4")])


class Problems:
    """Why rows have no geometry. The first reason given for a row stands."""

    def __init__(self, rows: int) -> None:
        self.codes = np.zeros(rows, np.int8)

    def note(self, rows: Nodes, reason: str) -> None:
        self.codes[rows[self.codes[rows] == 0]] = PROBLEMS.index(reason)

    def rows_with(self, reason: str) -> Nodes:
        return np.flatnonzero(self.codes == PROBLEMS.index(reason))

    def column(self) -> pa.Array:
        return pa.array(PROBLEMS, pa.string()).take(self.codes)


@dataclass
class Shapes:
    """A row has parts, and a part has runs of points: its rings, shell first, or its one line or point.

    Parts are in the order of their rows, and runs in the order of their parts.
    """

    xy: Doubles
    container: Nodes
    """For each row, the type that holds its parts, or 0 if it is a single part."""
    part_row: Nodes
    part_type: Nodes
    run_part: Nodes
    run_first: Nodes
    run_points: Nodes
    problems: Problems = field(repr=False)

    def wkb(self) -> pa.Array:
        """One value a row, null where it has a problem or no points."""
        self._check()
        rows, parts, runs = len(self.container), len(self.part_row), len(self.run_part)
        run_row, run_type = self.part_row[self.run_part], self.part_type[self.run_part]
        parts_in_row = np.bincount(self.part_row, minlength=rows)
        runs_in_part = np.bincount(self.run_part, minlength=parts)
        runs_in_row = np.bincount(run_row, minlength=rows)

        # Every row, part and run is a piece of the output: some bytes of a header, then some points.
        row_at = np.concatenate([[0], np.cumsum(1 + parts_in_row + runs_in_row)])
        part_at = self.part_row + 1 + np.arange(parts) + np.cumsum(runs_in_part) - runs_in_part
        run_at = run_row + 1 + self.run_part + 1 + np.arange(runs)
        headers = np.ones(row_at[-1], HEADER)
        headers["type"][row_at[:-1]], headers["count"][row_at[:-1]] = self.container, parts_in_row
        headers["type"][part_at], headers["count"][part_at] = self.part_type, runs_in_part
        headers["count"][run_at] = self.run_points
        used = np.ones((len(headers), HEADER.itemsize), np.bool_)
        used[row_at[:-1][self.container == 0]] = False
        used[part_at[self.part_type != POLYGON], 5:] = False
        used[run_at, :5] = False
        used[run_at[run_type == POINT]] = False

        heads = _binary(headers.view(np.uint8)[used.ravel()], np.concatenate([[0], np.cumsum(used.sum(axis=1))]))
        starts, ends = np.zeros((2, len(headers)), np.intp)
        starts[run_at], ends[run_at] = self.run_first * 16, (self.run_first + self.run_points) * 16
        points = slices(self.xy.astype("<f8", copy=False).reshape(-1), starts, ends)
        _, offsets, data = pc.binary_join_element_wise(heads, points, b"").buffers()
        joined = _binary(data, np.frombuffer(offsets, np.int32)[row_at])
        return null_where(joined, pa.array((runs_in_row == 0) | (self.problems.codes > 0)))

    def _check(self) -> None:
        run_row, run_type = self.part_row[self.run_part], self.part_type[self.run_part]
        infinite = np.flatnonzero(np.isinf(self.xy)) // 2
        has_infinite = np.diff(np.searchsorted(infinite, [self.run_first, self.run_first + self.run_points]), axis=0)
        self.problems.note(run_row[has_infinite[0] > 0], BAD_COORDINATES)
        self.problems.note(run_row[(run_type == POINT) & (self.run_points > 1)], BAD_COORDINATES)
        # The type numbers happen to be the fewest points of a point, a line and a ring.
        self.problems.note(run_row[self.run_points < run_type], TOO_SHORT)
        runs = np.bincount(self.run_part, minlength=len(self.part_row))
        parts = np.bincount(self.part_row, minlength=len(self.container))
        has_points = np.bincount(run_row, minlength=len(self.container)) > 0
        container = self.container[self.part_row]
        misfit = ~np.isin(container, (0, COLLECTION)) & (container != self.part_type + 3)
        misfit |= (self.part_type != POLYGON) & (runs != 1) & has_points[self.part_row]
        self.problems.note(self.part_row[misfit], MALFORMED)
        self.problems.note(np.flatnonzero((self.container == 0) & (parts > 1)), MALFORMED)


def _binary(data: object, offsets: Nodes) -> pa.Array:
    buffers = [None, pa.py_buffer(offsets.astype(np.int32)), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.binary(), len(offsets) - 1, buffers)
