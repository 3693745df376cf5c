"""JSON-stat version 1: a cube of numbers as a flat list, in which the last axis varies fastest."""

from dataclasses import dataclass
from math import prod
from typing import Any

from landbruget.runtime.errors import ReadError


@dataclass(frozen=True)
class Cube:
    """A JSON-stat dataset's axes and values."""

    axes: dict[str, dict[str, str]]
    """Each axis with the label of each code, both in the order of the cells."""
    values: list[float | None]
    marks: list[str | None]
    """Each cell's status, such as `..` for a missing one."""
    unit: str | None
    updated: str | None


def read_cube(dataset: Any) -> Cube:
    """Read a cube. `dataset` is the member of that name in the document."""
    try:
        dimension, values = dataset["dimension"], dataset["value"]
        categories = {name: dimension[name]["category"] for name in dimension["id"]}
        axes = {name: _labels(category) for name, category in categories.items()}
        sizes = [len(codes) for codes in axes.values()]
        if sizes != dimension["size"] or not isinstance(values, list) or len(values) != prod(sizes):
            raise ReadError(f"Expected {prod(sizes):,} cells on axes of {sizes}, but saw {len(values):,}.")
        status = dataset.get("status") or {}
        units = [unit.get("base") for category in categories.values() for unit in category.get("unit", {}).values()]
        marks = [status.get(str(position)) for position in range(len(values))]
        return Cube(axes, values, marks, units[0] if len(units) == 1 else None, dataset.get("updated"))
    except (KeyError, TypeError, AttributeError) as error:
        raise ReadError(f"Expected JSON-stat version 1, but it differs at {error}. Ask for JSONSTAT.") from None


def _labels(category: dict[str, Any]) -> dict[str, str]:
    index = category["index"]
    if sorted(index.values()) != list(range(len(index))):
        raise ReadError("Expected the codes of each axis to be numbered from 0, but they are not. Get it anew.")
    return {code: category["label"][code] for code in sorted(index, key=index.get)}
