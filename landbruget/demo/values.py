"""Columns of made-up attribute values."""

import uuid
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Array = NDArray[Any]


def text(*parts: Any) -> pa.Array:
    """Join strings and columns of any type, row by row."""
    pieces = [part if isinstance(part, str) else pc.cast(part, pa.string()) for part in parts]
    return pc.binary_join_element_wise(*pieces, "")


def padded(numbers: Any, width: int) -> pa.Array:
    """Return numbers as text, padded with leading zeros."""
    return pc.utf8_lpad(text(numbers), width, "0")


def draw(random: np.random.Generator, weights: Sequence[Any], count: int) -> Array:
    """Draw `count` weighted positions in `weights`, each of them at least once if there is room."""
    drawn = random.choice(len(weights), count, p=np.divide(weights, sum(weights)))
    sure = min(count, len(weights))
    drawn[random.choice(count, sure, replace=False)] = np.arange(sure)
    return drawn


def pick(random: np.random.Generator, weights: Mapping[Any, float], count: int) -> pa.Array:
    """Draw `count` keys of `weights`, as `draw` does."""
    return pa.array(list(weights)).take(draw(random, list(weights.values()), count))


def some(random: np.random.Generator, eligible: Array, share: float, floor: int = 1) -> Array:
    """Return a random mask of `share` of all rows, at least `floor`, taken from the eligible ones."""
    candidates = np.flatnonzero(eligible)
    wanted = min(len(candidates), max(floor, round(share * len(eligible))))
    chosen = np.zeros(len(eligible), bool)
    chosen[random.choice(candidates, wanted, replace=False)] = True
    return chosen


def with_gaps(random: np.random.Generator, values: Any, share: float) -> pa.Array:
    """Return the values with `share` of them made null."""
    return pc.if_else(some(random, np.ones(len(values), bool), share), None, values)


def constant(value: Any, count: int) -> pa.Array:
    """Return a column with one value in every row, at a byte a row."""
    return pa.DictionaryArray.from_arrays(np.zeros(count, np.int8), [value])


def uuids(random: np.random.Generator, count: int) -> pa.Array:
    """Return random UUIDs as text."""
    return pa.array([str(uuid.UUID(bytes=random.bytes(16), version=4)) for _ in range(count)])


def moments(random: np.random.Generator, first: str, last: str, count: int) -> pa.Array:
    """Return random times in UTC, to the millisecond, between two ISO dates."""
    low, high = np.array([first, last], "datetime64[ms]").astype(np.int64)
    return pa.array(random.integers(low, high, count), pa.timestamp("ms", "UTC"))


def runs(counts: Array) -> tuple[Array, Array]:
    """For consecutive groups of these sizes, return each member's group and its position in that group."""
    group = np.repeat(np.arange(len(counts)), counts)
    return group, np.arange(len(group)) - (np.cumsum(counts) - counts)[group]


def apportion(total: int, weights: Array) -> Array:
    """Split `total` into whole numbers of at least 1, in proportion to `weights`."""
    spare = np.round(np.cumsum(weights) / np.sum(weights) * (total - len(weights))).astype(np.int64)
    return 1 + np.diff(spare, prepend=0)


def days(random: np.random.Generator, year: int, count: int) -> pa.Array:
    """Return random dates in a year."""
    return pa.array(np.datetime64(f"{year}-01-01") + random.integers(365, size=count))
