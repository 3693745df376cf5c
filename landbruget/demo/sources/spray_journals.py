"""Spraying journals: a row for each company, crop and product, for the crops of the next year's fields."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from landbruget.demo.documents import rows, workbook
from landbruget.demo.service import Layer
from landbruget.demo.values import runs, some, text
from landbruget.demo.world import World

PLAN_YEAR = World.years[-1] - 1
UNITS = {"kg": (2, 1), "l": (4, 3)}
"""Each unit's code, and that of its thousandth."""
PRODUCTS_A_CROP = 1.6


def build(world: World) -> pa.Table:
    """A tenth of the areas are far from the fields'. One row is in the wrong dimension, and one in tablets."""
    random, products = world.random("spray_journals"), world.layer("pesticide_products")
    products = products.filter(pc.equal(products["product_type"], "Pesticid"))[:300]
    fields = world.layer("fields", PLAN_YEAR + 1)
    crops = fields.group_by(["farm", "crop_code", "crop_name"], use_threads=False).aggregate(
        [("declared_area_ha", "sum")]
    )
    unsprayed = some(random, np.ones(len(world.farms), bool), 0.1)
    crops = crops.filter(~unsprayed[crops["farm"].to_numpy()])
    error = np.where(
        random.random(len(crops)) < 0.9, random.uniform(0.99, 1.01, len(crops)), random.choice([0.7, 1.3], len(crops))
    )
    crop, place = runs(np.minimum(random.poisson(PRODUCTS_A_CROP, len(crops)), 10))
    product = products.take((random.integers(len(products), size=len(crops))[crop] + place) % len(products))
    area = (crops["declared_area_ha_sum"].to_numpy() * error).round(2)[crop]

    unit = np.array(product["unit"].to_pylist(), object)
    odd = random.choice(len(crop), 2, replace=False)
    unit[odd] = "kg" if unit[odd[0]] == "l" else "l", "tablets"
    sprayed = pa.table(
        {
            **{name: crops[name].take(crop) for name in ("farm", "crop_code", "crop_name")},
            "area_ha": area,
            "product_id": product["product_id"],
            "product_name": product["name"],
            "quantity": (area * random.lognormal(-1, 1, len(crop))).round(3) + 0.125,
            "unit": pa.array(unit, pa.string()),
        }
    )
    table = pa.concat_tables([sprayed, pa.table({"farm": np.flatnonzero(unsprayed)})], promote_options="default")
    table = table.append_column("plan_year", pa.repeat(PLAN_YEAR, len(table)))
    table = table.append_column("no_pesticides", table["product_id"].is_null())
    return table.append_column("cvr", world.farms["cvr"].take(table["farm"]))


def files(world: World) -> dict[str, bytes]:
    truth = world.layer("spray_journals")
    farms, number, unit = world.farms.take(truth["farm"]), np.arange(len(truth)), truth["unit"].to_pylist()
    small = (number % 3 == 0) & np.isin(np.array(unit, object), list(UNITS))
    in_m2 = number % 20 == 0
    columns = {
        "CompanyName": farms["name"],
        "CompanyRegistrationNumber": farms["stated_cvr"],
        "StreetName": pa.repeat("Demovej", len(truth)),
        "StreetBuildingIdentifier": text(farms["farm"], "A"),
        "FloorIdentifier": pa.nulls(len(truth)),
        "PostCodeIdentifier": pa.repeat(9999, len(truth)),
        "City": pa.repeat("Demoby", len(truth)),
        "AcreageSize": pc.multiply(truth["area_ha"], np.where(in_m2, 10_000, 1)),
        "AcreageUnit": pc.if_else(truth["no_pesticides"], None, np.where(in_m2, 1, 2)),
        "Name": truth["crop_name"],
        "Code": truth["crop_code"],
        "PesticideName": truth["product_name"],
        "PesticideRegistrationNumber": truth["product_id"],
        "DosageQuantity": pc.multiply(truth["quantity"], np.where(small, 1000, 1)),
        "DosageUnit": [each and UNITS.get(each, (5,))[int(part)] for each, part in zip(unit, small, strict=True)],
        "NoPesticides": truth["no_pesticides"].cast(pa.int8()),
    }
    return {f"pesticides/pesticiddata_{PLAN_YEAR}_{PLAN_YEAR + 1}.xlsx": workbook({"Ark1": rows(columns)})}


LAYERS: list[Layer] = []
