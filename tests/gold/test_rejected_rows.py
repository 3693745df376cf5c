"""From saved maps to gold: what a rejected row or a missing attribute leaves unknown.

Field i is a square of 100 m that starts 200 × i m east of the origin.
"""

import pytest
import shapely

from landbruget.denmark import DENMARK
from landbruget.engine.enrich import enrich
from tests.support.lakes import new_lake, only, values
from tests.support.models import SOUTH, WEST, rows, strip
from tests.support.pipeline import import_features

FIRM, OTHER, THIRD = "12345674", "10000009", "10000017"
NEEDED, UNREVIEWED = "Gennemgået, indsats nødvendig", "Ikke gennemgået (default værdi)"
NAMES = """field_organic field_environment company_environment field_soil field_properties field_property_coverage
    field_municipalities land_by_municipality field_cells land_by_cell field_receptors field_proximity"""
LAND = only(*(model for model in DENMARK.models if model.table.short_name in NAMES.split()))


def on(number, width=100, **attributes):
    return strip(200 * number, 200 * number + width, **attributes)


def broken(number, **attributes):
    """A polygon without area across a field, which is rejected."""
    west = WEST + 200 * number
    return {"geometry": shapely.Polygon([(west + 10, SOUTH + 10), (west + 90, SOUTH + 90)] * 2), **attributes}


def field(number, cvr=FIRM, make=on, **changes):
    usual = {"Marknr": f"{number}-0", "IMK_areal": 1.0, "Journalnr": "24-0000001", "Markblok": "500200-01"}
    return make(number, CVR=cvr, Afgkode=1, **{**usual, **changes})


def zone(number, name, make=on, status_bnbo=NEEDED, status="Gældende / Vedtaget", **more):
    return make(number, objekt_id=name, status_bnbo=status_bnbo, status=status, **more)


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    lake = new_lake(tmp_path_factory.mktemp("rejected"))
    fields = [*map(field, range(2)), *(field(number, OTHER) for number in range(2, 6)), field(50, THIRD)]
    import_features(lake, "fields", [*fields, field(51, THIRD, broken), field(52, "10000025", broken)])
    zones = [zone(0, "beside a lost one", width=20), zone(0, "lost", broken), zone(2, "new", status_bnbo=UNREVIEWED)]
    zones += [zone(2, "found", width=30), zone(3, "doubtful", status="Ukendt"), zone(4, "blank", status_bnbo=None)]
    import_features(lake, "bnbo", [*zones, zone(5, "cancelled", broken, status="Ikke gældende / Aflyst")])
    import_features(lake, "wetlands", [broken(1, toerv_pct=">12"), on(2, toerv_pct=None), on(3, toerv_pct=">12")])
    areas = [on(0, kategori="NFI"), on(1, kategori=None), broken(2, kategori="SFI")]
    import_features(lake, "groundwater_zones", areas, "indsatsomraader")
    dates = [{"Omlaegning": "2016-04-19"}, {}, {"Omlaegning": "2016-04-19", "Afmeldings": "snart"}]
    organic = [on(number, AutNR_Iden="12345", **each) for number, each in enumerate(dates)]
    import_features(lake, "organic_areas", [*organic, broken(3, AutNR_Iden="12345")], year=2024)
    soils = [on(0, 50, KODE=1, JORDHT=1), broken(0, KODE=2, JORDHT=2), on(1, KODE=3, JORDHT=1)]
    soils += [broken(1, KODE=4, JORDHT=2), on(2, 50, KODE=5, JORDHT=1), on(2, KODE=6, JORDHT=None)]
    import_features(lake, "soil_types", [{**each, "JORD_TEKST": "Lerjord"} for each in soils])
    properties = [on(0, 50, BFEnummer=1), broken(0, BFEnummer=2), on(1, BFEnummer=3), broken(1, BFEnummer=4)]
    import_features(lake, "cadastre", properties)
    borders = [strip(0, 5000, kommunekode="0101", navn="Vestby"), strip(5000, 20_000, kommunekode="0791", navn="Østby")]
    import_features(lake, "dagi", borders)
    enrich(LAND, lake)
    return lake


def first_six(lake, columns, table="field_environment"):
    return values(lake, f"SELECT {columns} FROM gold.{table} WHERE field_id NOT LIKE '%/50-0' ORDER BY field_id")


def test_land_that_a_rejected_zone_may_cover_is_unknown_even_beside_another_zone(lake):
    assert first_six(lake, "bnbo_m2, wetland_m2, groundwater_action_m2") == [
        (None, 0, 10_000),
        (0, None, 10_000),
        (10_000, 10_000, None),
        (10_000, 10_000, 0),
        (10_000, 0, 0),
        (0, 0, 0),
    ]
    assert first_six(lake, "bnbo_m2", "field_properties") == [(None,), (0,)]
    totals = rows(lake, "company_environment", "cvr, bnbo_m2, wetland_m2", f"cvr IN ('{FIRM}', '{OTHER}')")
    assert totals == [(OTHER, 30_000, 20_000), (FIRM, None, None)]


def test_only_a_finding_in_a_zone_in_force_requires_action(lake):
    columns = "bnbo_action_required_m2, bnbo_not_reviewed_m2, bnbo_unknown_status_m2"
    assert first_six(lake, columns)[2:5] == [(3_000, 7_000, 0), (0, 0, 10_000), (0, 0, 10_000)]
    assert rows(lake, "company_environment", columns, f"cvr = '{OTHER}'") == [(3_000, 7_000, 20_000)]


def test_a_zone_without_a_class_leaves_the_classes_unknown(lake):
    assert first_six(lake, "wetland_over_12_m2, wetland_6_to_12_m2")[2:4] == [(None, None), (10_000, 0)]
    assert first_six(lake, "nitrate_sensitive_m2, pesticide_sensitive_m2")[:2] == [(10_000, 0), (None, None)]


def test_a_field_is_not_called_organic_or_conventional_on_a_missing_date_or_area(lake):
    assert first_six(lake, "is_organic, organic_m2")[:5] == [(True, 10_000), *[(None, None)] * 3, (False, 0)]


def test_soil_and_properties_are_unknown_only_where_land_is_left_for_what_is_missing(lake):
    assert first_six(lake, "soil_class, area_m2", "field_soil") == [(1, None), (1, 10_000), (1, None)]
    assert first_six(lake, "properties", "field_property_coverage")[:3] == [(None,), (1,), (0,)]


def test_a_rejected_field_leaves_its_firms_totals_unknown(lake):
    assert rows(lake, "company_environment", "cvr, rejected_fields, fields, area_m2") == [
        (OTHER, 0, 4, 40_000),
        (THIRD, 1, None, None),
        ("10000025", 1, None, None),
        (FIRM, 0, 2, 20_000),
    ]


def test_the_places_that_may_hold_a_rejected_field_are_marked(lake):
    assert rows(lake, "land_by_municipality", "municipality_code, may_lack_fields") == [("0101", False), ("0791", True)]
    marked = "SELECT resolution, list_distinct(flatten(list(_fields))) FROM gold.land_by_cell WHERE may_lack_fields"
    assert dict(values(lake, f"{marked} GROUP BY 1"))[7] == ["24-0000001/50-0"]
    assert rows(lake, "land_by_cell", "bool_and(may_lack_fields)", "resolution = 10 AND _fields[1] LIKE '%/50-0'") == [
        (False,)
    ]


def test_every_public_table_of_fields_has_the_block(lake):
    tables = [t for t in DENMARK.tables.values() if "field_id" in {column.name for column in t.public_columns}]
    assert [table.name for table in tables if "block_id" not in {c.name for c in table.columns}] == []
    for table in (table for table in tables if lake.state().of(table.name)):
        assert rows(lake, table.short_name, "DISTINCT block_id") == [("500200-01",)]


def test_a_block_that_is_typed_text_is_not_public(lake_of_odd_fields):
    lake, _ = lake_of_odd_fields
    assert rows(lake, "field_environment", "block_id", "field_id LIKE '%/0-0'") == [(None,)]


@pytest.fixture(scope="module")
def lake_of_odd_fields(tmp_path_factory):
    lake = new_lake(tmp_path_factory.mktemp("odd"))
    areas = [field(1, IMK_areal=10.0), field(2, IMK_areal=0.1), field(3, IMK_areal=0.99)]
    (report,) = import_features(lake, "fields", [field(0, Markblok="Hansens mark"), *areas])
    enrich(only(*(m for m in LAND.build_order if m.table.short_name in NAMES.split()[:2])), lake)
    return lake, report


def test_a_declared_area_far_from_the_outlines_is_marked_and_counted(lake_of_odd_fields):
    lake, report = lake_of_odd_fields
    marked = "SELECT field_number FROM silver.fields WHERE declared_area_is_doubtful ORDER BY 1"
    assert values(lake, marked) == [("1-0",), ("2-0",)]
    assert "2 rows with a declared area far from the outline's" in report.notes
