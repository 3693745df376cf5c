"""The sources that agencies send as files: the demo's against their truth, and the real ones against known sums."""

import pyarrow.parquet as pq
import pytest

from landbruget.demo import sources
from landbruget.demo.farms import CPR_SHAPED
from landbruget.denmark import DENMARK
from landbruget.schema.results import Outcome
from tests.support.files import drop
from tests.support.lakes import query
from tests.support.pipeline import demo_lake, run

NAMES = [source.name for source in DENMARK.sources if source.pipeline == "drive"]
NOT_IN_SILVER = {"farm", "planted", "stated_cvr", "name", "actual", "crop_name"}


@pytest.fixture(scope="module")
def demo(tmp_path_factory, world):
    lake = demo_lake(tmp_path_factory.mktemp("demo"))
    return lake, drop(lake, {path: data for name in NAMES for path, data in sources.load(name).files(world).items()})


def values(lake, sql):
    return [tuple(row.values()) for row in query(lake, sql)]


@pytest.mark.parametrize("name", NAMES)
def test_silver_holds_exactly_the_generated_rows(demo, world, name):
    truth = world.layer(name)
    columns = [column for column in truth.column_names if column not in NOT_IN_SILVER]

    def comparable(rows):
        return sorted(
            [str(round(float(v), 6) if isinstance(v, int | float) else v) for v in row.values()] for row in rows
        )

    silver = query(demo[0], f"SELECT {', '.join(columns)} FROM silver.{name}")
    assert len(silver) > 3
    assert comparable(silver) == comparable(truth.select(columns).to_pylist())


def test_every_demo_file_loads_without_remark_but_the_detail_table(demo):
    others = {name: (r.outcome, r.notes, r.rejects) for name, r in demo[1].items()}
    others = {name: seen for name, seen in others.items() if seen != (Outcome.PUBLISHED, (), {})}
    assert others == {"V_4061GR_25_B_DYRERK.csv": (Outcome.SKIPPED, (), {})}


def test_the_planted_cpr_number_is_nowhere_outside_bronze(demo):
    lake, reports = demo
    assert CPR_SHAPED[1:] not in repr(reports)
    for path in lake.data.rglob("*.parquet"):
        assert CPR_SHAPED[1:] not in repr(pq.read_table(path, partitioning=None).to_pydict())


def test_a_withheld_count_is_a_range_and_a_pooled_row_is_no_firm(lake):
    drop(lake, {"ulykker.csv": "CVR;2022;2023.0;i alt\n99000009;<5;7;9\nØvrige;40;;40\nI alt;42;7;49\n"})
    columns = "year, cvr, cvr_valid, pooled, withheld, injuries, injuries_min, injuries_max"
    assert values(lake, f"SELECT {columns} FROM silver.worker_injuries ORDER BY injuries_max") == [
        (2022, "99000009", False, False, True, None, 1, 4),
        (2023, "99000009", False, False, False, 7, 7, 7),
        (2022, None, False, True, False, 40, 40, 40),
    ]


def test_mass_and_volume_stay_apart_and_a_total_is_not_a_rate(lake):
    header = (
        "CompanyRegistrationNumber,Code,AcreageSize,AcreageUnit,PesticideRegistrationNumber,DosageQuantity,DosageUnit"
    )
    rows = ["30,2,1-1,2,4", "300000,1,1-1,500,1", "30,2,1-1,250,3", "30,2,1-1,7,9", "30,2,1-1,2e-06,2"]
    lines = [f"99000009,{crop},{row}" for crop, row in enumerate(rows)]
    drop(lake, {"Pesticiddata_2021_2022.csv": "\n".join([header, *lines])})
    columns = "plan_year, quantity, unit, round(quantity_per_ha, 3), stated_quantity"
    assert values(lake, f"SELECT {columns} FROM silver.spray_journals ORDER BY crop_code") == [
        (2021, 2, "l", 0.067, 2),
        (2021, 0.5, "kg", 0.017, 500),
        (2021, 0.25, "l", 0.008, 250),
        (2021, None, None, None, 7),
        (2021, 2e-06, "kg", 0, 2e-06),
    ]


def test_the_layouts_that_the_demo_lacks_are_known(lake):
    drop(
        lake,
        {
            "gudp.csv": "journal_nr;virksomhed;CVR nr.;tekst;tilsagn;udbt\n34009-20-1;Demo;99000009;GUDP 2020;900;400",
            "udtræk.csv": "Ordning;Ansøger;Udbetalt i 2024\nFjordpuljen;Demo;1.250,50",
            "ea.csv": "Titel\nC1;C2\nJournal Nummer;CVR;Areal;EAEller Alternativ Type\n24-0000001;99000009;3,81;Brak",
        },
    )
    assert values(lake, "SELECT year, scheme, amount_dkk, granted_dkk FROM silver.project_grants ORDER BY 2") == [
        (2024, "Fjordpuljen", 1250.5, None),
        (None, "GUDP 2020", 400, 900),
    ]
    assert values(lake, "SELECT year, area_ha, kind FROM silver.catch_crops") == [(2024, 3.81, "Brak")]


def test_a_run_is_skipped_with_the_way_to_load_the_source(lake):
    (report,) = run(lake, "catch_crops")
    assert report.outcome is Outcome.SKIPPED
    assert "landbruget import catch_crops PATH" in report.why
