"""Each source through its replica, over HTTP, against the rows that the generator made."""

from pathlib import Path

import pytest

from landbruget.denmark import DENMARK
from landbruget.schema.sources import DRIVE
from tests.support.pipeline import demo_lake, run
from tests.support.truth import assert_same_rows

# Silver's columns, each with its name in the truth.
COMPARED = {
    "fields": {
        **{name: name for name in ("cvr", "cvr_valid", "field_number", "block_id", "crop_code", "crop_name")},
        "declared_area_ha": "declared_area_ha",
    },
    "cadastre": {"bfe": "bfe", "last_process": "business_process", "is_common_lot": "common_lot"},
    "dagi": {"code": "code", "name": "name"},
    "soil_types": {"polygon_id": "serial", "soil_class": "soil_code", "soil_name": "soil_name"},
    "wetlands": {"peat_class": "peat_class"},
    "bnbo": {"zone_id": "zone_id", "status": "status", "legal_state": "legal_status", "intake_number": "intake"},
    "water_projects": {},
}


def test_every_source_is_compared():
    elsewhere = {path.stem.removeprefix("test_") for path in Path(__file__).parent.glob("test_*.py")}
    elsewhere |= {DRIVE}  # test_sent_files.py takes every source of that pipeline
    assert {s.name for s in DENMARK.sources if not {s.name, s.pipeline} & {*COMPARED, *elsewhere}} == set()


@pytest.mark.parametrize("name", COMPARED)
def test_silver_holds_exactly_the_generated_rows(tmp_path, world, replicas, name):
    lake, columns = demo_lake(tmp_path), COMPARED[name]
    reports = run(lake, name, replicas, years=world.years[-1:])
    assert [note for report in reports for note in report.notes if "repaired" not in note] == []

    assert_same_rows(lake, f"silver.{name}", world.layer(name), columns)
