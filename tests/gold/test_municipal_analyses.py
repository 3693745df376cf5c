"""Water, weather, forest zones, field blocks and exports, on worked examples."""

from datetime import date

import pytest

from landbruget.denmark import DENMARK
from landbruget.denmark.gold.areas import field_municipalities, municipalities
from landbruget.denmark.gold.livestock import exports
from landbruget.denmark.stories import STORIES
from landbruget.engine.enrich import enrich
from landbruget.export.snapshot import open_snapshot
from landbruget.export.stories import answer
from landbruget.lake.transaction import LakeTransaction
from landbruget.schema.areas import Area
from tests.support.lakes import add, new_lake, only, values
from tests.support.models import SOUTH, WEST, strip

OWN = [model for model in DENMARK.models if model.sql_file.parent.name in ("water", "land")]
# The second border lies across two cells of the weather's grid, a quarter of it in the first.
BORDERS = [strip(0, 9000, code="0001", name="Vest"), strip(9000, 13_000, code="0002", name="Øst")]


def at(east, **values):
    return {"easting_m": None if east is None else WEST + east, "northing_m": SOUTH + 50.0, **values}


def mean(well, east, level, substance="BAM", site="GRUMO", **more):
    code = {"BAM": 438, "DMS": 1655, "TFA": 2251, "SUM": 1}[substance]
    about = {"substance": substance, "substance_code": code, "is_sum": substance == "SUM", "year": 2020}
    return at(east, borehole_id=well, mean_ug_l=level, site_type=site, is_depot=site == "DEPOT") | about | more


MEANS = [
    *(mean(1, 10, 0.2), mean(1, 10, 0.3, "DMS"), mean(1, 10, 0.1, intake_id=2), mean(2, 20, 0.11, "DMS", "VF")),
    *(mean(3, 30, 0.015), mean(3, 30, 5.0, "TFA"), mean(3, 30, 0.4, "SUM"), mean(4, 40, 9.0, site="DEPOT")),
    *(mean(5, 9500, None), mean(6, None, 0.5), mean(7, -500, 0.01), mean(1, 10, 0.01, year=2021)),
]


def result(station, value, sign="=", unit="µg/l"):
    level = {"stated_value": value, "measured_value": value if sign == "=" else None, "is_below_limit": sign == "<"}
    sampled = {"sampled_at_local": date(2020, 5, 1), "medium": "Sø", "substance": "Glyphosat", "unit": unit}
    return at(station, station_id=str(station), **level, **sampled)


def weather(cell, parameter, value, days):
    place = {"cell_id": str(cell), "west_m": WEST + cell * 10_000, "south_m": SOUTH}
    return [{**place, "parameter": parameter, "value": value, "day": date(2021, 2, day)} for day in range(1, days + 1)]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    lake = new_lake(tmp_path_factory.mktemp("municipal"))
    analyses = [
        {"row_id": str(n), "waterworks_id": works, "substance_code": 438, "finding": text, "sampled_on": day}
        for n, (works, text, day) in enumerate(
            [
                (1, "Aktuelt over kravværdi", date(2001, 1, 1)),
                (1, "Aktuelt fund - tidl. over kravværdi", date(2024, 1, 1)),
                (2, "Aktuelt over kravværdi", date(2019, 1, 1)),
                (3, "Intet nu og intet tidligere", None),
                (4, "Noget nyt", date(2020, 1, 1)),
            ]
        )
    ]
    results = [result(1, 1.0), result(1, 2.0), result(2, 9.0), result(2, 50.0, "<"), result(2, 7.0, unit=None)]
    days = [
        *(*weather(0, "acc_precip", 1.0, 28), *weather(1, "acc_precip", 3.0, 28)),
        *(*weather(0, "pot_evaporation_makkink", 1.5, 28), *weather(1, "pot_evaporation_makkink", 1.5, 27)),
        *weather(0, "mean_temp", -2.0, 28),
    ]
    sent = [
        {"file_id": "f", "row_id": str(n), "reference": name, "commodity": kind, "quantity": heads}
        | {"journey_hours": hours, "destination_country_code": "PL", "arrives_on": date(2024, 3, n + 1)}
        for n, (name, kind, heads, hours) in enumerate(
            [
                *(("a", "Sus scrofa", 600, 8), ("a", "0103 Live swine", 50, 25), ("b", "Sus scrofa", 7, None)),
                *(("c", "Bos taurus", None, 9), ("c", "Bos taurus", 30, 9), ("d", "Ring til Test", 1, None)),
            ]
        )
    ]
    plans = [
        strip(8000, 9500, zone_id="a", designation="wanted"),
        strip(8000, 8100, zone_id="b", designation="unwanted"),
    ]
    blocks = [strip(8700, 9100, block_id="a", eligible_area_ha=2.0), strip(12_900, 13_200, block_id="b")]
    with LakeTransaction(lake) as draft:
        add(draft, "silver.dagi", BORDERS, partition="municipality")
        add(draft, "silver.groundwater_pesticides", MEANS, partition="pesticides")
        add(draft, "silver.groundwater_pesticides", [mean(1, 10, 8.0, year=2019)], partition="pfas")
        add(draft, "silver.waterworks_analyses", analyses)
        add(draft, "silver.surface_water_chemistry", results)
        add(draft, "silver.climate", days, partition="2021")
        add(draft, "silver.animal_exports", sent)
        add(draft, "silver.fields", [strip(7900, 9200, field_id="a")], partition="2024")
        add(draft, "silver.afforestation", plans, areas=[Area("Vest", (WEST - 9, SOUTH - 9, WEST + 9900, SOUTH + 999))])
        add(draft, "silver.field_blocks", blocks, partition="2024")
        draft.commit("test")
    enrich(only(*OWN, exports.MODEL, field_municipalities.MODEL, municipalities.MODEL), lake)
    return lake


def rows(lake, table, columns):
    return values(lake, f"SELECT {columns} FROM gold.{table} ORDER BY ALL")


def test_an_intake_counts_once_and_only_for_a_pesticide_above_the_limit(built):
    columns = "year, municipality_code, COLUMNS('intakes'), main_substance, means_left_out"
    assert rows(built, "groundwater_findings", columns) == [
        (2020, "0001", 4, 2, 1, 1, 1, 1, "DMS", 2),
        (2020, "0002", 0, None, 0, None, 0, None, None, 1),
        (2020, "unknown", 2, 1, 0, None, 0, None, "BAM", 0),
        (2021, "0001", 1, 0, 0, None, 0, None, None, 0),
    ]


def test_the_groundwater_story_takes_a_well_sampled_year_and_counts_what_it_leaves_out(built):
    with open_snapshot(DENMARK, built) as snapshot:
        found = answer(snapshot, STORIES["groundwater"])
    assert found.title.endswith("2020")
    assert [row[:4] for row in found.rows] == [("Vest", 4, 2, 50.0), ("(place unknown)", 2, 1, 50.0)]
    assert "Intakes sampled: 6, of which 3" in " ".join(found.notes)


def test_a_waterworks_counts_by_its_latest_analysis(built):
    columns = "waterworks, above_limit, found_below_limit, found_earlier, never_found, unclassed, newest_above_limit_on"
    assert rows(built, "waterworks_findings", columns) == [(4, 1, 1, 0, 1, 1, date(2019, 1, 1))]


def test_a_detection_limit_is_no_finding_and_units_are_kept_apart(built):
    columns = "unit, municipality_name, stations, results, found, below_detection, median_found, highest_found"
    assert rows(built, "surface_water_findings", columns) == [
        ("unknown", "Vest", 1, 1, 1, 0, None, None),
        ("µg/l", "Vest", 2, 4, 3, 1, 2, 9),
    ]


def test_weather_is_weighted_by_area_and_unknown_if_a_day_is(built):
    assert rows(built, "weather_by_municipality", "municipality_name, month, COLUMNS('_(mm|c)$')") == [
        ("Vest", 2, 28, 42, -14, -2),
        ("Øst", 2, 28 * (1 / 4 + 3 * 3 / 4), None, None, None),
    ]


def test_forest_zones_are_unknown_in_a_municipality_that_reaches_beyond_the_fetched_area(built):
    assert rows(built, "afforestation_by_municipality", "municipality_name, COLUMNS('_ha$')") == [
        ("Vest", 11, 9, 1),
        ("Øst", 2, None, None),
    ]


def test_a_block_is_split_by_the_borders(built):
    assert rows(built, "field_blocks_by_municipality", "municipality_code, blocks, COLUMNS('_ha$')") == [
        ("0001", 1, 3, 1.5, 0),
        ("0002", 2, 2, 0.5, 1),
        ("unknown", 1, 2, None, 2),
    ]


def test_exports_are_told_by_species_and_a_missing_number_leaves_a_lower_bound(built):
    assert rows(built, "animal_exports_by_country", "species, consignments, COLUMNS('^animals')") == [
        ("cattle", 1, None, 30, 30, 0, 0),
        ("other", 1, 1, 1, None, None, 1),
        ("pigs", 2, 657, 657, 50, 50, 7),
    ]
