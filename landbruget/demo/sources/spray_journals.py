"""Spraying journals: a row for each company, crop and product, for the crops of the next year's fields."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from landbruget.demo.documents import rows, workbook
from landbruget.demo.sources import fields
from landbruget.demo.sources.organic_areas import organic_farms
from landbruget.demo.sources.pesticide_products import OLD_NUMBER, UNASSESSED, UNEVEN
from landbruget.demo.values import Array, runs, text
from landbruget.demo.world import World

PLAN_YEAR = World.years[-1] - 1
YEAR_WITHOUT_MAP = fields.YEARS[0] - 2
"""It has the planted rows only. Every product that is now past its deadline was allowed then."""
UNITS = {"kg": (2, 1), "l": (4, 3)}
"""Each unit's code, and that of its thousandth."""
PRODUCTS_A_CROP = {1: 2, 3: 1, 10: 3, 11: 4, 14: 2, 22: 4, 30: 3, 31: 2, 101: 2, 151: 8, 160: 6, 216: 2}
"""On average, by crop code. Grass and fallow are not sprayed, and so not reported."""
FAVOURITES = 3
"""The register's first products hold glyphosate and PFAS, and are used far more than the others."""
PLANTED = {
    "banned": (UNASSESSED, "l"),
    "deadline inside the year": (f"997-{PLAN_YEAR + 1 - 2000}", "l"),
    "old number": (OLD_NUMBER, "l"),
    "unknown product": ("999-999", "l"),
    "no concentration": (UNEVEN, "kg"),
    "wrong dimension": ("1-10", "kg"),
    "tablets": ("998-2", "tablets"),
}
"""A row of each, named in the truth's `planted`. No other row has anything wrong with its product."""


def build(world: World) -> pa.Table:
    """Return the journals' rows. A tenth of the areas are far from the fields'. Organic farms report no use."""
    random, farms = world.random("spray_journals"), world.farms
    crops = world.layer("fields", PLAN_YEAR + 1).group_by(["farm", "crop_code", "crop_name"], use_threads=False)
    crops = crops.aggregate([("declared_area_ha", "sum")])
    count, farm = len(crops), crops["farm"].to_numpy()
    error = np.where(random.random(count) < 0.91, random.uniform(0.995, 1.005, count), random.choice([0.7, 1.3], count))
    area = (crops["declared_area_ha_sum"].to_numpy() * error).round(2)
    crops = crops.drop_columns("declared_area_ha_sum").append_column("area_ha", pa.array(area))

    reporting, organic = farms["stated_cvr"].is_valid().to_numpy(), world.once(organic_farms)
    usual = np.array([PRODUCTS_A_CROP.get(code, 0) for code in crops["crop_code"].to_pylist()])
    usual *= (reporting & ~organic)[farm]
    # The smallest worlds may have no better place for the planted rows than grass on an organic farm.
    fitness = farms["cvr_valid"].fill_null(False).to_numpy()[farm] * (usual + 1e-9)
    hosts = random.choice(count, len(PLANTED), p=fitness / fitness.sum())
    planted = _planted_rows(world, crops.take(hosts))
    ordinary = _ordinary(world, random, crops, usual)
    # A journal is refused if most of its rows lack a CVR, which in a small world one farm could bring about.
    has_cvr = farms["cvr"].take(ordinary["farm"]).is_valid().to_numpy()
    years = {
        PLAN_YEAR: [
            ordinary.filter(has_cvr | (np.cumsum(~has_cvr) <= has_cvr.sum())),
            planted,
            pa.table({"farm": np.setdiff1d(np.flatnonzero(reporting & organic), farm[hosts])}),
        ],
        YEAR_WITHOUT_MAP: [planted],
    }
    dated = [part.append_column("plan_year", pa.repeat(y, len(part))) for y, parts in years.items() for part in parts]
    table = pa.concat_tables(dated, promote_options="permissive")
    table = table.append_column("no_pesticides", table["product_id"].is_null())
    return table.append_column("cvr", farms["cvr"].take(table["farm"]))


def _ordinary(world: World, random: np.random.Generator, crops: pa.Table, usual: Array) -> pa.Table:
    products = world.layer("pesticide_products")
    allowed = (pc.field("product_type") == "Pesticid") & pc.field("use_deadline").is_null()
    products = products.filter(allowed & (pc.field("product_id") != UNEVEN))[:300]
    crop, place = runs(np.where(usual > 0, np.minimum(1 + random.poisson(0.75 * usual), 12), 0))
    favourite = (place < FAVOURITES) & (random.random(len(crop)) < 0.35)
    other = (random.integers(len(products), size=len(crops))[crop] + place) % (len(products) - FAVOURITES)
    chosen = np.where(favourite, place, FAVOURITES + other)
    # Each product has its dose and each farm its habits, so that neighbouring fields look alike.
    dose = random.lognormal(-0.4, 0.5, len(products))[chosen] * random.lognormal(0, 0.2, len(crop))
    dose *= random.lognormal(0, 0.3, len(world.farms))[crops["farm"].to_numpy()[crop]]
    product = products.take(chosen)
    return _usage_rows(crops.take(crop), product["product_id"], product["name"], product["unit"], dose)


def _planted_rows(world: World, crops: pa.Table) -> pa.Table:
    products = world.layer("pesticide_products")
    ids, units = (pa.array(each) for each in zip(*PLANTED.values(), strict=True))
    names = products["name"].take(pc.index_in(ids, products["product_id"])).fill_null("Demo Ukendt")
    return _usage_rows(crops, ids, names, units, np.ones(len(ids))).append_column("planted", pa.array(PLANTED))


def _usage_rows(crops: pa.Table, ids: pa.Array, names: pa.Array, units: pa.Array, dose: Array) -> pa.Table:
    quantity = (crops["area_ha"].to_numpy() * dose).round(2) + 0.005
    used = {"product_id": ids, "product_name": names, "quantity": quantity, "unit": units}
    return pa.table({**{name: crops[name] for name in crops.column_names}, **used})


def files(world: World) -> dict[str, bytes]:
    truth = world.layer("spray_journals")
    return {
        f"pesticides/pesticiddata_{year}_{year + 1}.xlsx": _journal(world, truth.filter(pc.field("plan_year") == year))
        for year in (YEAR_WITHOUT_MAP, PLAN_YEAR)
    }


def _journal(world: World, truth: pa.Table) -> bytes:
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
    return workbook({"Ark1": rows(columns)})
