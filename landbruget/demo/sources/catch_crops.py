"""Catch crops in two years, whose form boxes have different numbers."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from landbruget.demo.documents import rows, workbook
from landbruget.demo.values import pick, text
from landbruget.demo.world import World

FIRST_BOX = {World.years[-2]: 18, World.years[-1]: 19}
KINDS = {"Målrettede efterafgrøder": 3, "Tidlig såning af visse vinterafgrøder": 1}


def build(world: World) -> pa.Table:
    random = world.random("catch_crops")
    fields = pa.concat_tables(world.layer("fields", year) for year in FIRST_BOX)
    fields = fields.filter(np.arange(len(fields)) % 11 == 0)
    table = fields.select(["year", "farm", "stated_cvr", "cvr", "block_id", "field_number"])
    return table.append_column("area_ha", fields["declared_area_ha"]).append_column(
        "kind", pick(random, KINDS, len(table))
    )


def files(world: World) -> dict[str, bytes]:
    truth, made = world.layer("catch_crops"), {}
    for year, box in FIRST_BOX.items():
        part = truth.filter(pc.equal(truth["year"], year))
        columns = {
            "PROD_AAR": part["year"],
            "CapNumber": text(pc.add(part["farm"], 1000)),
            "CVR": part["stated_cvr"],
            "Reklamebeskyttelse": pc.if_else(part["farm"].to_numpy() % 2 == 0, "Reklamebeskyttelse", None),
            "MARKBLOKNUMMER": part["block_id"],
            "MARKNUMMER": part["field_number"],
            f"A{box}_INDBERETEFTERAFGALTERNATIV": part["kind"],
            f"A{box + 1}_FAKTISKHAUDLAGTEAALTERNATIV": part["area_ha"],
            f"A{box + 2}_OMREGNETHAMEDEA": pc.divide(part["area_ha"], 2),
        }
        made[f"fertiliser/{year}/Efterafgrøder {year}.xlsx"] = workbook({"EFTERAFG_ANS_MARK": rows(columns)})
    return made
