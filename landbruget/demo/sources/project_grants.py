"""Project grants as a pivot: schemes are headings among the rows, and only the years have headers."""

from itertools import groupby

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from landbruget.demo.documents import Row, workbook
from landbruget.demo.values import runs
from landbruget.demo.world import World

SCHEMES = ("Dyrevelfærd", "Bevaringsarbejde med husdyr- og plantegenetiske ressourcer")


def build(world: World) -> pa.Table:
    random, count = world.random("project_grants"), world.scaled(420, 6)
    recipient, year = runs(random.integers(1, len(World.years) + 1, count))
    farms = world.farms.take(recipient)
    return pa.table(
        {
            "scheme": np.array(SCHEMES)[2 * recipient // count],
            "recipient": farms["name"],
            "cvr": pc.if_else(farms["cvr_valid"], farms["cvr"], None),
            "year": World.years[-1] - year,
            "amount_dkk": random.lognormal(10, 1, len(year)).round(2),
        }
    )


def files(world: World) -> dict[str, bytes]:
    sheet: list[Row] = [[None, None, *World.years]]
    for scheme, grants in groupby(world.layer("project_grants").to_pylist(), lambda row: row["scheme"]):
        sheet += [[scheme]] if scheme == SCHEMES[0] else [[], [scheme, None, *World.years, "SUM"]]
        for (cvr, recipient), paid in groupby(grants, lambda row: (row["cvr"], row["recipient"])):
            amounts = {row["year"]: row["amount_dkk"] for row in paid}
            sheet.append([cvr and float(cvr), recipient, *map(amounts.get, World.years), sum(amounts.values())])
    return {"subsidies/Projekttilskud_data.xlsx": workbook({"Ark1": sheet})}
