"""The areas applied for and found eligible, a row for each field."""

import numpy as np
import pyarrow as pa

from landbruget.demo.documents import rows, workbook
from landbruget.demo.values import some
from landbruget.demo.world import World

YEAR = World.years[-1]


def build(world: World) -> pa.Table:
    fields = world.layer("fields", YEAR)
    fields = fields.filter(fields["basic_payment"])
    area = fields["declared_area_ha"].to_numpy()
    cut = some(world.random("area_subsidies"), area > 0, 0.05)
    table = fields.select(["year", "stated_cvr", "cvr", "block_id", "field_number", "crop_name"])
    return table.append_column("area_ha", [area]).append_column(
        "grundbet_eligible_ha", [(area * np.where(cut, 0.9, 1)).round(2)]
    )


def files(world: World) -> dict[str, bytes]:
    truth = world.layer("area_subsidies")
    columns = {
        "CVR": truth["stated_cvr"],
        "MARKBLOKNUMMER": truth["block_id"],
        "MARKNUMMER": truth["field_number"],
        "AFG_KODE_NAVN": truth["crop_name"],
        "IMKAREAL": truth["area_ha"],
        "ANSOEGTHA_GRUNDBET": truth["area_ha"],
        "TILSKUDSBERETHA_GRUNDBET": truth["grundbet_eligible_ha"],
        "ANSOEGTHA_BIOVP": pa.nulls(len(truth)),
        "TILSKUDSBERETHA_BIOVP": pa.nulls(len(truth)),
    }
    return {f"subsidies/Landbrugsstoette_{YEAR}.xlsx": workbook({"Ark1": rows(columns)})}
