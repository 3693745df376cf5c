"""The demo's sources, through silver to the company tables, against the rows that the generator made."""

from collections import Counter, defaultdict

import pytest
import shapely

from landbruget.demo import livestock
from landbruget.demo.sources import slaughter_premiums
from landbruget.engine.enrich import enrich
from tests.support.companies import model, models
from tests.support.files import drop
from tests.support.lakes import only, values
from tests.support.pipeline import demo_lake, run

YEAR = 2025
WHEAT = 11


@pytest.fixture(scope="module")
def lake(tmp_path_factory, world, _replicas):
    lake = demo_lake(tmp_path_factory.mktemp("profiled"))
    drop(lake, slaughter_premiums.files(world))
    run(lake, "fields", _replicas, years=(YEAR,))
    for name in ("dagi", "statistics", "chr", "svineflytning"):
        run(lake, name, _replicas)
    _replicas.reset()
    environment = map(model, ("gold.field_environment", "gold.company_environment"))
    enrich(only(*environment, *models("production", "livestock", "companies")), lake)
    return lake


@pytest.fixture(scope="module")
def firms(world):
    return {farm["farm"]: farm["cvr"] for farm in world.farms.to_pylist() if farm["cvr_valid"]}


@pytest.fixture(scope="module")
def fields(world):
    """Those of firms, each with the municipality that holds most of it."""
    borders = [area for area in world.layer("dagi").to_pylist() if area["kind"] == "municipality"]
    outlines = shapely.from_wkb([area["geometry"] for area in borders])

    def home(field):
        parts = shapely.intersection(outlines, shapely.make_valid(shapely.from_wkb(field["geometry"])))
        return borders[shapely.area(parts).argmax()]

    return [f | {"municipality": home(f)} for f in world.layer("fields", YEAR).to_pylist() if f["cvr_valid"]]


def summed(pairs):
    sums = defaultdict(float)
    for key, value in pairs:
        sums[key] += value
    assert sums
    return dict(sums)


def published(lake, sql):
    return {row[:-1] if len(row) > 2 else row[0]: row[-1] for row in values(lake, sql)}


def test_areas_ranks_and_wheat(lake, world, fields):
    areas = summed((field["cvr"], field["area_ha"]) for field in fields)
    found = published(lake, f"SELECT cvr, area_ha FROM gold.company_profiles WHERE year = {YEAR} AND fields > 0")
    assert found == pytest.approx(areas, abs=0.01)

    counts = Counter(field["cvr"] for field in fields)
    ranks = {cvr: 1 + sum(other > count for other in counts.values()) for cvr, count in counts.items()}
    assert published(lake, "SELECT cvr, national_rank FROM gold.rankings WHERE ranking = 'fields'") == ranks

    cells = {cell["cell"]: cell["value"] for cell in world.layer("statistics").to_pylist()}
    wheat = summed(
        (f["cvr"], f["area_ha"] * cells[f"{f['municipality']['region_code'][1:]}/H110/20/{YEAR}"] / 10)
        for f in fields
        if f["crop_code"] == WHEAT
    )
    found = published(lake, f"SELECT cvr, production_t FROM gold.company_crops WHERE crop = '{WHEAT}'")
    assert found == pytest.approx(wheat, abs=0.05)


def test_exactly_the_farms_that_cross_a_border_are_in_several_municipalities(lake, fields):
    farmed = defaultdict(set)
    for field in fields:
        farmed[field["cvr"]].add(field["municipality"]["code"])
    crossing = {cvr: len(places) for cvr, places in farmed.items() if len(places) > 1}
    assert 0 < len(crossing) < len(farmed)
    assert published(lake, "SELECT cvr, municipalities AS n FROM gold.company_profiles WHERE n > 1") == crossing


def test_the_harvests_are_likely_ones(lake):
    ((least, most, straw),) = values(
        lake,
        "SELECT min(yield_hkg_per_ha), max(yield_hkg_per_ha), max(straw_t / production_t) "
        "FROM gold.field_production WHERE is_cereal",
    )
    assert 40 < least <= most < 100
    assert 0.3 < straw < 0.8


def test_subsidies(lake, world, firms):
    paid = [row for row in world.layer("slaughter_premiums").to_pylist() if row["farm"] in firms]
    found = "SELECT cvr, year, slaughter_premium_dkk AS paid FROM gold.company_profiles WHERE paid IS NOT NULL"
    assert published(lake, found) == pytest.approx(summed(((r["cvr"], r["year"]), r["amount_dkk"]) for r in paid))


def test_animals_and_antibiotics(lake, world, firms):
    kept = [
        ((cvr, herd["species_code"]), herd["animals"])
        for herd in world.layer("chr").to_pylist()
        if (cvr := firms.get(herd["keeper_farm"]) or firms.get(herd["farm"])) and herd["animals"] is not None
    ]
    assert published(lake, "SELECT cvr, species_code, animals FROM gold.company_animals WHERE animals >= 0") == summed(
        kept
    )

    used = [row for row in livestock.antibiotics(world).to_pylist() if row["cvr"]]
    found = published(
        lake, "SELECT cvr, year, species_code, animal_doses FROM gold.company_animals WHERE animal_doses > 0"
    )
    assert found == summed(((row["cvr"], row["year"], row["species_code"]), row["animal_doses"]) for row in used)


def test_movements(lake, world):
    ((since,),) = values(lake, "SELECT min(first_day) FROM silver.svineflytning_windows")
    moves = [m for m in world.layer("svineflytning").to_pylist() if m["changed_on"] >= since and not m["deleted"]]
    sent = "SELECT species_code, sender_chr::INT, sum(animals + dead_animals) FROM gold.animal_movements GROUP BY ALL"
    sites = {herd["herd_number"]: herd["chr"] for herd in world.layer("chr").to_pylist()}
    cattle = [((12, sites[stay["herd_number"]]), 1) for stay in livestock.stays(world).to_pylist() if stay["left_on"]]
    assert published(lake, sent) == summed([*cattle, *(((15, move["sender_chr"]), move["animals"]) for move in moves)])
