"""Fertiliser accounts in two parts, as Danish CSV files, beside a detail table that must not be counted."""

from collections.abc import Iterator

import pyarrow as pa

from landbruget.demo.documents import Row, rows
from landbruget.demo.world import World

YEAR = World.years[-2]


def build(world: World) -> pa.Table:
    random, farms = world.random("fertiliser_accounts"), world.farms
    area = (farms["fields"].to_numpy() * random.uniform(3, 6, len(farms))).round(1)
    manure, mineral, quota = (
        area * random.uniform(low, high, len(farms)) for low, high in ((-10, 90), (20, 80), (150, 190))
    )
    # One account has lost its decimal mark, and is doubtful.
    mineral[0] *= 1000
    return pa.table(
        {
            "year": pa.repeat(YEAR, len(farms)),
            **{name: farms[name] for name in ("stated_cvr", "cvr", "name")},
            "area_ha": area,
            "manure_kg_n": (manure / 0.75).round(1),
            "manure_counted_kg_n": manure.round(1),
            "mineral_kg_n": mineral.round(),
            "used_kg_n": (manure + mineral).round(1),
            "quota_left_kg_n": (quota - manure - mineral).round(1),
        }
    )


def _csv(content: Iterator[Row]) -> bytes:
    def cell(value: object) -> str:
        if isinstance(value, float):
            return f"{value:,.1f}".removesuffix(".0").translate(str.maketrans(",.", ".,"))
        return str(value or "")

    return "".join(";".join(map(cell, row)) + "\r\n" for row in content).encode("cp1252")


def files(world: World) -> dict[str, bytes]:
    truth, folder = world.layer("fertiliser_accounts"), f"fertiliser/In-depth/GR {YEAR}"
    names = {
        "CVR": "stated_cvr",
        "vir_navn": "name",
        "F_101_1": "area_ha",
        "F_308_1": "manure_kg_n",
        "F_610_1": "manure_counted_kg_n",
        "F_706_1": "mineral_kg_n",
        "F_901_1": "used_kg_n",
        "F_902_1": "quota_left_kg_n",
    }
    parts = {"6A": truth[: len(truth) // 2], "6B": truth[len(truth) // 2 :]}
    made = {f"ISKV1_{letter}": {box: part[name] for box, name in names.items()} for letter, part in parts.items()}
    made["B_DYRERK"] = {"CVR": truth["stated_cvr"], "C_2016": truth["manure_counted_kg_n"]}
    return {f"{folder}/V_4061GR_{YEAR % 100}_{name}.csv": _csv(rows(columns)) for name, columns in made.items()}
