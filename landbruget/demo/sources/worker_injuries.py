"""Injuries as a pivot with small counts withheld, a pooled row, a total, and a second sheet of details."""

from itertools import groupby

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from landbruget.demo.documents import Row, workbook
from landbruget.demo.values import runs
from landbruget.demo.world import World

SMALLEST_SHOWN = 5


def build(world: World) -> pa.Table:
    """Return injuries by company and year. The last company is the pooled row.

    `actual` is the true count, and `injuries` is null where the agency withholds it.
    """
    random, farms = world.random("worker_injuries"), world.farms
    cvrs = [*farms.filter(farms["cvr_valid"])["cvr"][: world.scaled(190, 3)].to_pylist(), None]
    company, year = runs(random.integers(1, len(World.years) + 1, len(cvrs)))
    actual = np.where(np.arange(len(year)) % 2, random.integers(1, 5, len(year)), random.integers(5, 30, len(year)))
    return pa.table(
        {
            "cvr": pa.array(cvrs).take(company),
            "year": World.years[-1] - year,
            "actual": actual,
            "injuries": pa.array(actual, mask=actual < SMALLEST_SHOWN),
        }
    )


def files(world: World) -> dict[str, bytes]:
    truth, companies = world.layer("worker_injuries"), []
    for cvr, cells in groupby(truth.to_pylist(), lambda row: row["cvr"]):
        counts = {row["year"]: row["actual"] for row in cells}
        figures = (*map(counts.get, World.years), sum(counts.values()))
        companies.append([cvr or "Øvrige", *("<5" if n and n < SMALLEST_SHOWN else n for n in figures)])
    title, years = [["Anmeldte arbejdsulykker (syntetisk)"], []], [*World.years, "i alt"]
    total = ["I alt", *(pc.sum(truth.filter(pc.equal(truth["year"], year))["actual"]).as_py() for year in World.years)]
    sheets: dict[str, list[Row]] = {
        "Landbrug mv": [*title, ["CVR", *years], *companies, total],
        "Skadeart": [*title, ["CVR", "Skadeart", *years], *([cvr, "Sårskader", *rest] for cvr, *rest in companies)],
    }
    return {"worker safety/worker_safety.xlsx": workbook(sheets)}
