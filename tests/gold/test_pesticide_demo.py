"""The demo's journals and register, through silver to gold, against the cases that it plants."""

import pyarrow.compute as pc
import pytest

from landbruget.demo.sources import spray_journals
from landbruget.demo.sources.spray_journals import PLAN_YEAR, PLANTED, YEAR_WITHOUT_MAP
from landbruget.engine.enrich import enrich
from landbruget.schema.results import Outcome
from tests.support.files import drop
from tests.support.lakes import values
from tests.support.pesticides import PESTICIDES
from tests.support.pipeline import demo_lake, run


@pytest.fixture(scope="module")
def demo(tmp_path_factory, world, _replicas):
    lake = demo_lake(tmp_path_factory.mktemp("sprayed"))
    drop(lake, spray_journals.files(world))
    run(lake, "pesticide_products", _replicas)
    run(lake, "fields", _replicas, years=(PLAN_YEAR + 1,))
    return lake, enrich(PESTICIDES, lake)


def planted(world, year, cases):
    rows = world.layer("spray_journals").filter(pc.field("plan_year") == year).to_pylist()
    return [
        (year, r["cvr"], r["crop_code"], r["product_id"], cases[r["planted"]]) for r in rows if r["planted"] in cases
    ]


def test_compliance_finds_exactly_the_planted_cases(demo, world):
    unknown = {"unknown product": "unknown_product"}
    dated = {
        "banned": "after_deadline",
        "deadline inside the year": "deadline_inside_year",
        "old number": "possible_wrong_number",
    }
    found = values(
        demo[0],
        "SELECT plan_year, cvr, crop_code, product_id, coalesce(reason, outcome) FROM gold.pesticide_compliance "
        "WHERE outcome IN ('after_deadline', 'cannot_tell')",
    )
    assert len(found) == 5
    assert set(found) == {*planted(world, PLAN_YEAR, unknown | dated), *planted(world, YEAR_WITHOUT_MAP, unknown)}


def test_only_the_planted_rows_have_an_unknown_amount(demo, world):
    cases = {
        "banned": "not_assessed",
        "unknown product": "unknown_product",
        "no concentration": "no_concentration",
        "wrong dimension": "unit_mismatch",
        "tablets": "unit_mismatch",
    }
    found = values(
        demo[0],
        "SELECT plan_year, cvr, crop_code, product_id, coalesce(no_load_reason, no_ingredient_reason) AS why "
        f"FROM gold.pesticide_use WHERE why IS NOT NULL AND plan_year = {PLAN_YEAR}",
    )
    assert set(cases) < set(PLANTED)
    assert sorted(found) == sorted(planted(world, PLAN_YEAR, cases))


def test_only_the_year_without_a_map_waits(demo):
    waiting = {report.label: report.why for report in demo[1] if report.outcome is Outcome.WAITING}
    assert waiting[f"gold.pesticide_matches {YEAR_WITHOUT_MAP}"] == f"needs silver.fields {YEAR_WITHOUT_MAP + 1}"
    assert [label.split()[1] for label in waiting] == [str(YEAR_WITHOUT_MAP)] * 5


def test_most_rows_are_allocated_and_the_unsprayed_fields_are_those_of_farms_that_said_so(demo, world):
    ((share,),) = values(demo[0], "SELECT allocated_share_of_rows FROM gold.pesticide_coverage")
    assert 0.8 < share < 0.97
    journals = world.layer("spray_journals")
    said_so = set(journals.filter(journals["no_pesticides"])["farm"].to_pylist())
    valid = {farm["farm"]: farm["cvr"] for farm in world.farms.to_pylist() if farm["cvr_valid"]}
    found = values(demo[0], "SELECT DISTINCT cvr FROM gold.field_pesticides WHERE status = 'reported_unsprayed'")
    assert {cvr for (cvr,) in found} == {valid[farm] for farm in said_so & valid.keys()} != set()
