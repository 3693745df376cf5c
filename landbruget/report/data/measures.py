"""The measures that the map can be coloured by. Classes are computed here, so the map and its legend agree."""

from collections.abc import Sequence
from dataclasses import dataclass

NOTHING = "#efe9d4"
CROP_COLOURS = ("#f0d442", "#e69f00", "#009e73", "#56b4e9", "#cc79a7", "#0072b2", "#a84300")
"""After Okabe and Ito's colours for the colour-blind. The scales below differ in lightness."""
OTHER_CROPS = "#ded5bd"


@dataclass(frozen=True)
class Measure:
    """A value to colour the map by. Its texts are `measures.<name>`."""

    name: str
    """A column of the fields."""
    sources: tuple[str, ...]
    unit: str = ""
    steps: Sequence[float] = ()
    """The first class is zero, and these divide the rest."""
    colours: Sequence[str] = ()
    crops: Sequence[int] = ()
    """In place of `steps`: the crops that have a class each. The last class is the other crops."""

    def class_sql(self, value: str) -> str:
        """Return SQL for the position of a value's class, or null if the value is unknown."""
        tests = ["= 0", *(f"< {step}" for step in self.steps)] if self.steps else [f"= {c:d}" for c in self.crops]
        cases = " ".join(f"WHEN ({value}) {test} THEN {place}" for place, test in enumerate(tests))
        return f"CASE WHEN ({value}) IS NULL THEN NULL {cases} ELSE {len(tests)} END"


def crops(largest_first: Sequence[int], sources: tuple[str, ...]) -> Measure:
    """Return the crop measure, with a colour for each of the largest crops."""
    named = largest_first[: len(CROP_COLOURS)]
    return Measure("crop", sources, colours=(*CROP_COLOURS[: len(named)], OTHER_CROPS), crops=named)


def _scale(colours: str) -> tuple[str, ...]:
    return (NOTHING, *colours.split())


JOURNALS = ("spray_journals", "pesticide_products", "fields")
SHARES = (10, 25, 50)
AMOUNTS = (
    Measure("load", JOURNALS, "B/ha", (0.5, 1, 2, 4), _scale("#fbc97f #f39a4c #dc6232 #ab2f2f #601233")),
    Measure("bnbo", ("fields", "bnbo"), "%", SHARES, _scale("#a9d3ea #62a8d6 #2b74b5 #12407c")),
    Measure("peat", ("fields", "wetlands"), "%", SHARES, _scale("#dbb77c #bb884b #8a5628 #4d2c13")),
)
