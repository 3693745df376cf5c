"""Finds a block of rows that was pasted into a table twice. Single twin rows are left alone: real files have them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from landbruget.readers.cells import Array

# The agency's 38,000 focus areas repeat up to three rows in a row by chance.
CHANCE_ROWS = 4
CHANCE_SHARE = 0.05
NEARLY_ALL = 0.9


class Repeats:
    """Keeps a hash and a line number for each row that it is shown."""

    def __init__(self) -> None:
        self._hashes, self._lines = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]

    def add(self, rows: pa.Table, lines: Array) -> None:
        joined = pc.binary_join_element_wise(*rows.columns, "\x1f", null_handling="replace")
        self._hashes.append(np.fromiter(map(hash, joined.to_pylist()), np.int64, len(rows)))
        self._lines.append(lines)

    def pasted(self, unit: str, *, header_repeated: bool = False) -> str | None:
        """Say which rows repeat which, if chance cannot explain it. `unit` is what the lines count."""
        hashes, lines = np.concatenate(self._hashes), np.concatenate(self._lines)
        _, first, kind, counts = np.unique(hashes, return_index=True, return_inverse=True, return_counts=True)
        if len(first) == len(hashes):
            return None
        order = np.argsort(kind, kind="stable")
        is_twin = kind[order[1:]] == kind[order[:-1]]
        previous = np.arange(len(kind))
        previous[order[1:][is_twin]] = order[:-1][is_twin]
        # The block may have twins of its own. So a row's original is its first twin, its nearest, or a period back.
        period = len(kind) // np.gcd.reduce(counts)
        back = np.arange(len(kind)) % period
        for original in (np.where(kind[back] == kind, back, first[kind]), first[kind], previous):
            distance = np.arange(len(kind)) - original
            edges = np.flatnonzero(np.diff(distance, prepend=0, append=0))
            starts, ends = edges[:-1], edges[1:]
            long = (distance[starts] > 0) & (ends - starts > 1)
            for start, end in zip(starts[long], ends[long], strict=True):
                distinct = len(set(kind[start:end]))
                if distinct > CHANCE_ROWS or (distinct > 1 and end - start > CHANCE_SHARE * len(kind)):
                    copy, block = lines[[start, end - 1]], lines[original[[start, end - 1]]]
                    return f"{_span(unit, *copy)} repeat{'s' * int(copy[0] == copy[1])} {_span(unit.lower(), *block)}"
        # Sorting after pasting leaves no block to be seen.
        if (counts > 1).mean() >= NEARLY_ALL and (len(first) > 1 or header_repeated):
            return f"{len(kind) - len(first):,} of its {len(kind):,} rows repeat another"
        return None


def _span(unit: str, first: int, last: int) -> str:
    return f"{unit} {first:,}" if first == last else f"{unit}s {first:,} to {last:,}"
