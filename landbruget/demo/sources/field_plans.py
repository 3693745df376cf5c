"""Field plans, with a title and a row of form codes above the headers."""

from collections.abc import Iterator
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from landbruget.demo.documents import Row, rows, workbook
from landbruget.demo.values import days, text
from landbruget.demo.world import World

YEAR = World.years[-2]


def build(world: World) -> pa.Table:
    random, fields = world.random("field_plans"), world.layer("fields", YEAR)
    fields = fields.filter(random.random(len(fields)) < 0.95)
    area, in_harmony = fields["declared_area_ha"].to_numpy(), random.random(len(fields)) < 0.9
    norm = random.integers(60, 230, len(fields))
    return pa.table(
        {
            **{
                name: fields[name]
                for name in ("year", "stated_cvr", "cvr", "journal_number", "field_number", "crop_code")
            },
            "received_on": days(random, YEAR, len(world.farms)).take(fields["farm"]),
            "area_ha": area,
            "harmony_area_ha": area * in_harmony,
            "soil_type": text(random.integers(1, 12, len(fields))),
            "crop_norm_kg_n_per_ha": norm,
            "quota_kg_n_per_ha": norm - 18,
            "quota_kg_n": (area * in_harmony * (norm - 18)).round(1),
        }
    )


def sheet(truth: pa.Table) -> Iterator[Row]:
    def same(value: object) -> pa.Array:
        return pa.repeat(value, len(truth))

    columns = {
        "Journal Nummer": truth["journal_number"],
        "CVR": truth["stated_cvr"],
        "Modtaget Dato": truth["received_on"],
        "Marknummer": truth["field_number"],
        "Areal": truth["area_ha"],
        "Harmoni Areal Indikator": pc.if_else(pc.greater(truth["harmony_area_ha"], 0), "Ja", None),
        "Harmoni Areal": truth["harmony_area_ha"],
        "Jordbundstype": truth["soil_type"].cast(pa.int64()),
        "Jordbundstype Ændret": same(None),
        "Vanding Indikator": pc.if_else(pc.equal(truth["soil_type"], "1"), "Ja", None),
        "Hovedafgrøde": truth["crop_code"],
        "Forfrugt": same(22),
        "Udlæg": same(None),
        "N Fradrag Forfrugt": same(23),
        "N Norm Afgrøde": truth["crop_norm_kg_n_per_ha"],
        "N Norm Udlæg": same(0),
        "N Korrektion": same(0),
        "Korrektion N Prognose": same(5),
        "N Kvote pr. Ha": truth["quota_kg_n_per_ha"],
        "N Kvote Mark": truth["quota_kg_n"],
    }
    top = [["Markplan med gødningsoplysninger (syntetisk)"], [f"C{number + 1}" for number in range(len(columns))]]
    return chain(top, rows(columns))


def files(world: World) -> dict[str, bytes]:
    book = workbook({"Markplan": sheet(world.layer("field_plans"))})
    return {f"fertiliser/GKEA{YEAR}_Markplan_med_Gødningsoplysninger.xlsx": book}
