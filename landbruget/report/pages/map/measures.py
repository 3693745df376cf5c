"""The measures that the map can be coloured by. Classes are computed here, so the map and its legend agree."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

NOTHING = "#ece7d3"
CROP_COLOURS = ("#e9c14f", "#d9822b", "#3f8450", "#93c47d", "#a98bc0", "#4f8fbf", "#a8452f", "#8fd0d0", "#e79ab0")
OTHER_CROPS = "#b9a88c"


class Class(NamedTuple):
    """One colour in a legend."""

    label: str
    colour: str
    holds: str
    """SQL over the value `{}`. The first class that holds is the shape's."""


@dataclass(frozen=True)
class Measure:
    """A value to colour the map by, with its legend."""

    name: str
    """Its column in the tiles, beside `<name>_class`."""
    label: str
    title: str
    note: str
    classes: Sequence[Class]
    needs: str
    """What the lake must hold for it to be known."""

    def class_sql(self, value: str) -> str:
        """Return SQL for the position of a value's class, or null if the value is unknown."""
        cases = (f"WHEN {each.holds.format(value)} THEN {place}" for place, each in enumerate(self.classes))
        return f"CASE WHEN ({value}) IS NULL THEN NULL {' '.join(cases)} END"


def scale(zero: str, steps: Sequence[float], unit: str, colours: str) -> list[Class]:
    """Return the classes of a numeric measure: zero, and the intervals that `steps` divide the rest into."""
    labels = [
        f"Under {steps[0]:g}{unit}",
        *(f"{low:g} to {high:g}{unit}" for low, high in pairwise(steps)),
        f"{steps[-1]:g}{unit} or more",
    ]
    tests = [*(f"({{}}) < {step}" for step in steps), "true"]
    return [Class(zero, NOTHING, "({}) = 0"), *map(Class, labels, colours.split(), tests)]


def crops(largest: Sequence[tuple[int, str]]) -> Measure:
    """Return the crop measure, with a colour for each of the largest crops."""
    named = (Class(name, CROP_COLOURS[place], f"({{}}) = {code:d}") for place, (code, name) in enumerate(largest))
    return Measure(
        "crop",
        "Crop",
        "What the fields grow",
        "The crop declared for area support, under the agency's Danish name.",
        [*named, Class("Other crops", OTHER_CROPS, "true")],
        "a field map with crop codes",
    )


AMOUNTS = (
    Measure(
        "load",
        "Pesticides",
        "Estimated pesticide load",
        "Load (B) per hectare. Firms report by crop, not by field, so each field's share is an estimate.",
        scale("None", (0.5, 1, 2, 4), " B/ha", "#fbd9a0 #f6a95f #e5703c #b93a32 #701a38"),
        "the spray journals of the year before, and the product register",
    ),
    Measure(
        "bnbo",
        "BNBO",
        "Fields near drinking water wells",
        "The share of each field that lies in a well protection zone (BNBO), whether or not it needs action.",
        scale("None", (10, 25, 50), "%", "#a9d3ea #62a8d6 #2b74b5 #12407c"),
        "the well protection zones (bnbo)",
    ),
    Measure(
        "peat",
        "Peat",
        "Fields on peat soil",
        "The share of each field that lies on carbon-rich lowland soil.",
        scale("None", (10, 25, 50), "%", "#e2c493 #c4955a #94602f #573318"),
        "the map of carbon-rich soil (wetlands)",
    ),
)
