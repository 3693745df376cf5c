"""Work permits as a pivot in a PDF, where an empty cell leaves nothing in the text."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np
import pyarrow as pa

from landbruget.demo.documents import LETTER_WIDTH, Placed, Row, pdf
from landbruget.demo.values import runs
from landbruget.demo.world import World

NATIONALITIES = ("Demoland", "Nordre Demoland", "Østdemoland")
LINES_A_PAGE = 24
RIGHT_EDGES = (290, 350, 410, 470)


def build(world: World) -> pa.Table:
    """Return permits by company, nationality and year. The last company is unknown."""
    random, farms = world.random("work_permits"), world.farms
    cvrs = [*farms.filter(farms["cvr_valid"])["cvr"][: world.scaled(2_300, 6)].to_pylist(), None]
    company, nationality = runs(random.integers(1, len(NATIONALITIES) + 1, len(cvrs)))
    line, step = runs(random.integers(1, 3, len(company)))
    return pa.table(
        {
            "cvr": pa.array(cvrs).take(company[line]),
            "nationality": np.array(NATIONALITIES)[nationality[line]],
            "year": np.array(World.years)[(line + step) % len(World.years)],
            "permits": random.integers(1, 14, len(line)),
        }
    )


def _lines(truth: pa.Table) -> Iterator[Row]:
    def figures(cells: list[dict[str, int]]) -> list[int]:
        by_year = [sum(cell["permits"] for cell in cells if cell["year"] == year) for year in World.years]
        return [*by_year, sum(by_year)]

    for cvr, group in groupby(truth.to_pylist(), lambda row: row["cvr"]):
        cells = list(group)
        yield [cvr or "Ukendt CVR", None, *figures(cells)]
        for nationality, own in groupby(cells, lambda row: row["nationality"]):
            yield [None, nationality, *figures(list(own))]
    yield ["Hovedtotal", None, *figures(truth.to_pylist())]


def _page(lines: list[Row], number: int) -> Iterator[Placed]:
    yield 50, 800, "Landbrugsvisum (syntetisk)"
    yield 280, 30, f"Side {number}"
    for place, line in enumerate([["CVR-nummer", "Nationalitet", *World.years, "Total"], *lines]):
        texts = [str(cell or "") for cell in line]
        lefts = [50, 130, *(edge - LETTER_WIDTH * len(each) for edge, each in zip(RIGHT_EDGES, texts[2:], strict=True))]
        yield from ((left, 770 - 14 * place, each) for left, each in zip(lefts, texts, strict=True) if each)


def files(world: World) -> dict[str, bytes]:
    lines = list(_lines(world.layer("work_permits")))
    starts = enumerate(range(0, len(lines), LINES_A_PAGE), 1)
    return {
        "work permits/Landbrugsvisum_statistik.pdf": pdf([_page(lines[at : at + LINES_A_PAGE], n) for n, at in starts])
    }
