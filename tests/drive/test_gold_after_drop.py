"""A dropped file rebuilds the gold that depends on it, and no other."""

import shapely

from landbruget.denmark import DENMARK
from landbruget.engine.enrich import enrich
from landbruget.schema.results import Outcome
from tests.support.files import drop
from tests.support.lakes import put, values
from tests.support.pesticides import MODELS, product

HEADER = "CompanyRegistrationNumber;Code;AcreageSize;AcreageUnit;PesticideRegistrationNumber;DosageQuantity;DosageUnit"


def journal(litres):
    return f"{HEADER}\n10000009;11;1;2;1-1;{litres};4\n"


def test_a_corrected_spray_journal_rebuilds_only_its_own_year_of_what_reads_it(lake):
    field = {"field_id": "1", "cvr": "10000009", "cvr_valid": True, "crop_code": 11, "declared_area_ha": 1.0}
    outline = {"area_ha": 1.0, "geometry": shapely.box(500_000, 6_200_000, 500_100, 6_200_100)}
    put(lake, "silver.fields", [field | outline], partition="2022")
    put(lake, "silver.pesticide_products", [product("1-1", load_total=2.0)])
    drop(lake, {"pesticiddata_2020_2021.csv": journal(1), "pesticiddata_2021_2022.csv": journal(3)})
    enrich(DENMARK, lake)

    drop(lake, {"pesticiddata_2021_2022.csv": journal(4)})
    reports = enrich(DENMARK, lake)
    rebuilt = [report for report in reports if report.outcome not in (Outcome.SKIPPED, Outcome.WAITING)]
    ours = {model.table.name for model in MODELS}
    assert {r.label for r in rebuilt if r.subject in ours} == {f"{name} 2021" for name in ours}
    assert all(DENMARK.source("spray_journals") in DENMARK.origins(report.subject) for report in rebuilt)
    assert "gold.field_organic 2022" in {report.label for report in reports if report.outcome is Outcome.SKIPPED}
    assert values(lake, "SELECT estimated_load FROM gold.field_pesticides") == [(8,)]
