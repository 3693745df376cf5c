"""All of gold over a lake that is filled one source at a time."""

import shutil

import pytest

from landbruget.denmark import DENMARK
from landbruget.engine.enrich import enrich
from landbruget.lake.lake import Lake
from landbruget.runtime.home import Home
from landbruget.schema.results import Outcome
from tests.support.companies import model, numbered, of
from tests.support.lakes import new_lake, only, put, values
from tests.support.models import strip
from tests.support.pesticides import no_use, product, put_journal, row

FIRM = "12345674"
PROFILES = {"company_profiles", "rankings", "ranking_lists"}


@pytest.fixture(scope="module")
def sparse(tmp_path_factory):
    """Journals without the product register, an extract of their fields, and herds without their holders."""
    lake = new_lake(tmp_path_factory.mktemp("sparse"))
    put_journal(lake, [row(FIRM, area=1.0), row("nameless", area=1.0, product=None), no_use("clean")])
    fields = [
        strip(100 * n, 100 * n + 100, field_id=cvr, crop_code=11, declared_area_ha=1.0, area_ha=1.0, **of(cvr))
        for n, cvr in enumerate((FIRM, "nameless"))
    ]
    put(lake, "silver.fields", fields, partition="2022", complete=False)
    herd = {"herd_number": 1, "species_code": 15, "chr": "000010", "animals": 5, "valid_from": "2022-01-01"}
    put(lake, "silver.herds", [herd])
    enrich(DENMARK, lake)
    return lake


@pytest.fixture
def lake(sparse, tmp_path):
    return Lake(Home(shutil.copytree(sparse.home.path, tmp_path / "copy")))


def rebuilt(lake):
    built = (report for report in enrich(DENMARK, lake) if report.outcome in (Outcome.PUBLISHED, Outcome.UNCHANGED))
    return {report.subject.removeprefix("gold.") for report in built}


def test_what_an_absent_source_would_tell_is_unknown(sparse):
    assert values(sparse, "SELECT reported_l, reported_load, allocated_load FROM gold.pesticide_coverage") == [
        (20, None, None)
    ]
    assert values(sparse, "SELECT herds, firms FROM gold.livestock_sites") == [(1, None)]
    ((profile,),) = values(sparse, f"SELECT p FROM gold.company_profiles p WHERE cvr = '{FIRM}'")
    zeros = {name for name, value in profile.items() if value == 0 and value is not False}
    assert zeros == {"pesticide_product_kg", "pesticide_product_kg_at_least", "pesticide_doubtful_rows"}


def test_a_field_sprayed_with_a_product_that_has_no_number_is_not_unsprayed(sparse):
    assert values(sparse, "SELECT products FROM gold.field_pesticides WHERE cvr = 'nameless'") == [(1,)]


@pytest.mark.parametrize("table", ["pesticide_applications", "field_pesticides", "company_crops", "rankings"])
def test_a_row_from_an_extract_of_the_map_says_so(sparse, table):
    assert values(sparse, f"SELECT DISTINCT field_map_is_extract FROM gold.{table}") == [(True,)]


def test_a_source_rebuilds_only_what_is_downstream_of_it(lake):
    put(lake, "silver.worker_injuries", numbered(of(FIRM, year=2022, injuries=6, injuries_min=6, injuries_max=6)))
    assert rebuilt(lake) == {"companies", "company_workers", "cvr_coverage", *PROFILES}

    put(lake, "silver.pesticide_products", [product("1-1", load_total=2.0)])
    assert rebuilt(lake) == {
        *(model.table.short_name for model in DENMARK.models if model.sql_file.parent.name == "pesticides"),
        *("sprayed_fields", "sprayed_field_products", "spraying_by_municipality"),
        "land_by_cell",
        "doubtful_rows",
        *PROFILES,
    }
    assert rebuilt(lake) == set()


def test_complete_layers_that_miss_every_field_stop_nothing(lake):
    put(lake, "silver.fields", [strip(0, 100, field_id="1", area_ha=1.0)], partition="2020")
    put(lake, "silver.cadastre", [strip(900, 1000, bfe=1)])
    put(lake, "silver.soil_types", [strip(900, 1000, polygon_id="1")])
    enrich(only(*map(model, ("gold.field_properties", "gold.field_soil"))), lake)
    assert values(lake, "FROM gold.field_properties") == values(lake, "FROM gold.field_soil") == []


def test_a_gap_in_the_cadastre_makes_only_its_own_firms_properties_unknown(tmp_path):
    lake = new_lake(tmp_path)
    fields = [{"field_id": cvr, "area_m2": 10_000, **of(cvr)} for cvr in ("gap", "whole")]
    put(lake, "gold.field_environment", fields, partition="2024")
    put(lake, "gold.field_properties", [{**field, "bfe": 1} for field in fields], partition="2024")
    covered = [{"field_id": "gap", "properties": None}, {"field_id": "whole", "properties": 1}]
    put(lake, "gold.field_property_coverage", covered, partition="2024")
    enrich(only(model("gold.company_land")), lake)
    counts = "SELECT cvr, properties, properties_at_least FROM gold.company_land ORDER BY cvr"
    assert values(lake, counts) == [("gap", None, 1), ("whole", 1, 1)]
