"""Worked examples for cells and municipalities, and the demo's farms across a border."""

import h3
import numpy as np
import pytest
import shapely

from landbruget.demo.world import World
from landbruget.denmark.gold.areas import cells, field_cells, field_municipalities, municipalities
from landbruget.engine.enrich import enrich
from landbruget.runtime.errors import GateError
from landbruget.schema.results import Outcome
from tests.support.companies import of
from tests.support.lakes import new_lake, only, put
from tests.support.models import broken, rows, strip
from tests.support.outlines import cell_areas

AREAS = only(*(module.MODEL for module in (field_cells, field_municipalities, cells, municipalities)))
FIRM = "10000009"
FIELDS = [
    strip(0, 1500, field_id="15 ha", cvr=FIRM, cvr_valid=True, crop_code=1, crop_name="Vårbyg"),
    strip(1500, 2500, field_id="10 ha", cvr="10000017", cvr_valid=True, crop_code=11, crop_name="Vinterhvede"),
    strip(2500, 2700, field_id="unreported"),
]
BORDERS = [
    strip(-1000, 1000, code="0101", name="Vestby", region_code="1084"),
    strip(990, 2600, code="0791", name="Østby"),
]


def use(load):
    return [
        {"field_id": "15 ha", "estimated_load": load, "estimated_load_at_least": load, "estimated_pfas_kg_at_least": 3},
        {"field_id": "10 ha", "estimated_load_at_least": 10},
        {"field_id": "unreported"},
    ]


def filled(folder, *, complete=True):
    lake = new_lake(folder)
    put(lake, "silver.fields", FIELDS, partition="2024", complete=complete)
    put(lake, "silver.dagi", BORDERS, partition="municipality", complete=complete)
    for layer in ("region", "province", "postcode"):
        put(lake, "silver.dagi", [strip(0, 5000, code="0101")], partition=layer)
    return lake


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    lake = filled(tmp_path_factory.mktemp("areas"))
    put(lake, "gold.field_pesticides", use(30), partition="2023")
    put(lake, "gold.field_pesticides", use(999), partition="2024")
    enrich(AREAS, lake)
    return lake


def test_a_field_counts_once_at_every_resolution(lake):
    sums = "round(sum(farmed_ha), 5), round(sum(estimated_load_at_least), 5), round(sum(estimated_pfas_kg_at_least), 5)"
    for resolution in (7, 8, 9, 10):
        assert rows(lake, "land_by_cell", sums, f"resolution = {resolution}") == [(27, 40, 3)]
    assert rows(lake, "land_by_municipality", sums) == [(27, 40, 3)]


def test_each_cell_has_its_share_of_the_field(lake):
    large, small = (cell_areas(field["geometry"], 10) for field in FIELDS[:2])
    expected = {cell: 30 * large.get(cell, 0) / 150_000 + 10 * small.get(cell, 0) / 100_000 for cell in large | small}
    found = rows(lake, "land_by_cell", "h3_cell, COLUMNS('d_load_at_least$')", "resolution = 10 AND crops > 0")
    assert dict(found) == pytest.approx(expected, abs=1e-6)


def test_intensity_is_for_each_farmed_hectare_however_little_of_the_cell_is_farmed(lake):
    columns = "h3_cell, latitude, longitude, cell_ha, farmed_ha, estimated_load_at_least_per_ha"
    found = rows(lake, "land_by_cell", columns, "_fields = ['15 ha'] AND farmed_ha > 0.001")
    assert min(farmed_ha / cell_ha for *_, cell_ha, farmed_ha, _ in found) < 0.1
    for cell, latitude, longitude, cell_ha, _, intensity in found:
        assert (latitude, longitude) == pytest.approx(h3.cell_to_latlng(cell))
        assert (cell_ha, intensity) == pytest.approx((100 * h3.cell_area(cell), 2), rel=1e-5)


def test_a_field_is_counted_in_every_cell_that_it_enters(lake):
    entered = sum(len(cell_areas(field["geometry"], 9)) for field in FIELDS)
    assert rows(lake, "land_by_cell", "sum(fields)", "resolution = 9") == [(entered,)] != [(len(FIELDS),)]


def test_municipalities_share_a_field_by_its_land_and_what_lies_outside_is_kept(lake):
    columns = "municipality_code, fields, companies, farmed_ha, estimated_load_at_least, known_use_share"
    assert rows(lake, "land_by_municipality", columns) == [
        ("0101", 1, 1, 10, 20, 1),
        ("0791", 3, 2, 16, 20, 0.3125),
        ("outside", 1, 0, 1, None, 0),
    ]
    columns = "municipality_name, region_code, farmed_share, crops, main_crop_name, main_crop_ha"
    assert rows(lake, "land_by_municipality", columns, "municipality_ha > 0") == [
        ("Vestby", "1084", 0.5, 1, "Vårbyg", 10),
        ("Østby", None, 0.993789, 2, "Vinterhvede", 10),
    ]


def test_without_journals_use_is_unknown_and_new_ones_redo_no_geometry(tmp_path):
    lake = filled(tmp_path, complete=False)
    enrich(AREAS, lake)
    columns = "municipality_code, field_map_is_extract, estimated_load_at_least, known_use_share"
    assert rows(lake, "land_by_municipality", columns, "farmed_ha = 1") == [("unknown", True, None, None)]
    put(lake, "gold.field_pesticides", use(30), partition="2023")
    rebuilt = {report.subject for report in enrich(AREAS, lake) if report.outcome is not Outcome.SKIPPED}
    assert rebuilt == {"gold.land_by_cell", "gold.land_by_municipality"}


def test_an_empty_extract_gives_empty_tables(tmp_path):
    lake = filled(tmp_path, complete=False)
    put(lake, "silver.fields", [], partition="2024", complete=False)
    assert [(report.outcome, report.rows) for report in enrich(AREAS, lake)] == [(Outcome.PUBLISHED, 0)] * 4


def test_the_demo_has_farms_in_two_municipalities_and_gold_finds_their_split(tmp_path):
    world, lake = World(), new_lake(tmp_path)
    fields, dagi = world.layer("fields"), world.layer("dagi").to_pandas().query("kind == 'municipality'")
    outlines, farms = shapely.make_valid(shapely.from_wkb(fields["geometry"]), method="structure"), fields["farm"]
    borders = dict(zip(dagi["code"], shapely.from_wkb(dagi["geometry"]), strict=True))
    given = zip(outlines, farms.to_pylist(), strict=True)
    given = [{"field_id": str(n), **of(str(farm)), "geometry": outline} for n, (outline, farm) in enumerate(given)]
    put(lake, "silver.fields", given, partition="2026")
    put(
        lake,
        "silver.dagi",
        [{"code": c, "geometry": border} for c, border in borders.items()],
        partition="municipality",
    )
    enrich(only(field_municipalities.MODEL), lake)

    expected = {}
    for code, border in borders.items():
        for farm, area in enumerate(np.bincount(farms, shapely.area(shapely.intersection(outlines, border)))):
            if area > 0.01:
                expected.setdefault(str(farm), {})[code] = area
    assert any(len(split) == 2 for split in expected.values())
    found = rows(lake, "field_municipalities", "cvr, municipality_code, sum(area_m2)", "true GROUP BY ALL")
    flat = {(farm, code): area for farm, split in expected.items() for code, area in split.items()}
    assert {(farm, code): area for farm, code, area in found} == pytest.approx(flat, abs=0.05)


BY_CELL_AREA = "SELECT * REPLACE (estimated_load_at_least * farmed_ha / cell_ha AS estimated_load_at_least) FROM ({})"


@pytest.mark.parametrize(
    ("model", "mistake", "gate"),
    [
        (field_cells, "FROM ({}) WHERE area_m2 > 100", "pieces add up to the field"),
        (field_municipalities, "FROM ({}) WHERE municipality_code != 'outside'", "pieces add up to the field"),
        (cells, BY_CELL_AREA, "estimated_load_at_least adds up to the nation's"),
        (cells, "FROM ({}) WHERE resolution != 8", "farmed_ha adds up to the nation's"),
        (municipalities, "FROM ({}) WHERE municipality_name IS NOT NULL", "farmed_ha adds up to the nation's"),
    ],
)
def test_a_broken_model_publishes_nothing(lake, tmp_path, model, mistake, gate):
    before = lake.state().versions
    with pytest.raises(GateError, match=f"{gate}' failed"):
        enrich(only(broken(model.MODEL, mistake, tmp_path)), lake)
    assert lake.state().versions == before
