"""Every real Danish file that a source reads, in one home, through gold and export to the site.

The figures about firms are worked out again from the files, without the product's readers.
"""

import csv
import json
import re
from collections import Counter, defaultdict
from datetime import date

import geopandas
import openpyxl
import pyarrow.parquet as pq
import pytest

from cli.company import company
from cli.export import export
from landbruget.denmark import DENMARK
from landbruget.engine.enrich import enrich
from landbruget.schema.results import Outcome
from tests.commands.calling import call
from tests.denmark.test_work_inspections import export as inspections
from tests.report.serving import build
from tests.support.files import drop
from tests.support.lakes import new_lake, query, values
from tests.support.pipeline import import_files

pytestmark = pytest.mark.filterwarnings("ignore:Workbook contains no default style")

SENT = ("fertiliser", "subsidies", "animal_welfare", "biogas", "crops")
STATISTICS = ("tilskud2.csv", "tilskud2_tableinfo.json", "are207.csv", "straf42_jsonstat.json", "tables_da.json")
IMPORTED = (
    ("fields", "fields/Marker_2024.zip"),
    ("fields", "fields/marker2016_small.shp"),
    ("field_blocks", "fields/markblokke_2026_wfs.json"),
    ("water_projects", "environment/kla_projektomraader.geojson"),
    ("companies", "cvr"),
    ("statistics", *(f"statbank/{name}" for name in STATISTICS)),
)
REBOOKED = "25355865"


@pytest.fixture(scope="module")
def empty(tmp_path_factory):
    return new_lake(tmp_path_factory.mktemp("real"))


@pytest.fixture(scope="module")
def dropped(empty, real_data):
    paths = [path for folder in SENT for path in (real_data / folder).iterdir() if path.suffix != ".csv"]
    return drop(empty, {path.name: path.read_bytes() for path in paths})


@pytest.fixture(scope="module")
def lake(empty, dropped, real_data, tmp_path_factory):
    for source, *names in IMPORTED:
        import_files(empty, source, *(real_data / name for name in names))
    # These two were republished under other headers, and get the agencies' own back.
    folder = tmp_path_factory.mktemp("renamed")
    borders = geopandas.read_file(real_data / "admin" / "dagi_kommuner_2014.geojson")
    borders.rename(columns={"KOMKODE": "kommunekode", "KOMNAVN": "navn"}).to_file(folder / "kommuner.gpkg")
    import_files(empty, "dagi", folder / "kommuner.gpkg", complete=True)
    _, *lines = (real_data / "work_safety" / "arbejdstilsynet_inspections.csv").read_text("utf-8").splitlines()
    import_files(empty, "work_inspections", inspections(folder / "real.csv", lines))
    enrich(DENMARK, empty)
    return empty


@pytest.fixture(scope="module")
def exported(lake, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported")
    call(export, lake.home, "-o", folder)
    return folder


def published(exported, figure):
    rows = pq.read_table(exported / "company_profiles.parquet", columns=["cvr", "year", figure]).to_pylist()
    return {(row["cvr"], row["year"]): row[figure] for row in rows if row[figure]}


def sheet(path):
    """The rows below the header. One workbook writes the first digit of each number as an escape, `_x0039_`."""

    def unescaped(cell):
        return re.sub("_x(00..)_", lambda code: chr(int(code[1], 16)), cell) if isinstance(cell, str) else cell

    rows = openpyxl.load_workbook(path, read_only=True, data_only=True).active.iter_rows(min_row=2, values_only=True)
    return [list(map(unescaped, row)) for row in rows if any(row)]


def is_cvr(text):
    weights = (2, 7, 6, 5, 4, 3, 2, 1)
    return re.fullmatch(r"[1-9]\d{7}", text) and sum(int(d) * w for d, w in zip(text, weights, strict=True)) % 11 == 0


def summed(rows):
    """Sum (CVR, year, amount) by firm and year. Sums of zero are left out."""
    sums = defaultdict(float)
    for cvr, year, amount in rows:
        if is_cvr(str(cvr)) and year:
            sums[str(cvr), int(year)] += amount or 0
    return {key: total for key, total in sums.items() if abs(total) > 0.004}


def test_de_minimis_aid_is_net_of_rebookings(exported, real_data):
    net = summed((row[0], row[6], row[11]) for row in sheet(real_data / "subsidies" / "Deminimis_stoette.xlsx"))
    paid = published(exported, "de_minimis_paid_dkk")
    assert published(exported, "de_minimis_net_dkk") == pytest.approx(net, abs=0.005)
    assert paid == pytest.approx({key: total for key, total in net.items() if total > 0}, abs=0.005)
    assert paid[REBOOKED, 2018] == 112_009.25
    assert max(paid.values()) < 150_000


def test_slaughter_premiums_and_the_share_that_names_no_firm(lake, exported, real_data):
    rows = sheet(real_data / "subsidies" / "SLP_2019_2023_ubetalt.xlsx")
    expected = summed((row[2], row[0], row[7]) for row in rows)
    assert published(exported, "slaughter_premium_dkk") == pytest.approx(expected, abs=0.005)
    unnamed, years = Counter(row[0] for row in rows if not is_cvr(row[2] or "")), Counter(row[0] for row in rows)
    shares = "SELECT year, share_without_cvr FROM gold.cvr_coverage WHERE source = 'silver.slaughter_premiums'"
    assert dict(values(lake, shares)) == pytest.approx({year: unnamed[year] / years[year] for year in years}, abs=1e-6)


def test_catch_crops(lake, exported, real_data):
    rows = sheet(real_data / "fertiliser" / "Efterafgrøder 2023.xlsx")
    kinds = ("Målrettede efterafgrøder", "Efterafgrøder, N-fikserende")
    for figure, expected in (
        ("catch_crop_declared_ha", summed((row[2], row[0], row[7]) for row in rows)),
        ("catch_crop_ha", summed((row[2], row[0], row[7]) for row in rows if row[6] in kinds)),
        ("catch_crop_converted_ha", summed((row[2], row[0], row[10]) for row in rows)),
    ):
        found = {key: area for key, area in published(exported, figure).items() if key[1] == 2023}
        assert found == pytest.approx(expected, abs=0.005)
    grown = summed((row[2], row[0], row[7]) for row in rows if row[6] in kinds)
    ranked = (
        "SELECT cvr, year FROM gold.rankings WHERE (ranking, year) = ('catch_crop_ha', 2023) ORDER BY national_rank"
    )
    assert values(lake, ranked)[:10] == sorted(grown, key=grown.get, reverse=True)[:10]


def test_project_grants(exported, real_data):
    rows = [row for row in sheet(real_data / "subsidies" / "Projekttilskud_data.xlsx") if isinstance(row[0], float)]
    expected = summed((int(row[0]), 2019 + place, paid) for row in rows for place, paid in enumerate(row[2:7]))
    assert published(exported, "project_grants_dkk") == pytest.approx(expected, abs=0.005)
    assert published(exported, "project_grants_granted_dkk") == {}


def test_farmed_area_and_its_ranking(lake, exported, real_data):
    fields = geopandas.read_file(real_data / "fields" / "Marker_2024.zip", encoding="latin1")
    areas = summed((cvr, 2023, shape.area / 1e4) for cvr, shape in zip(fields["CVR"], fields.geometry, strict=True))
    assert published(exported, "area_ha") == pytest.approx(areas, abs=1e-4)
    ranked = "SELECT cvr, year FROM gold.rankings WHERE ranking = 'area_ha' ORDER BY national_rank"
    assert values(lake, ranked) == sorted(areas, key=areas.get, reverse=True)


def test_no_real_row_is_doubtful_and_every_firm_in_a_workbook_has_figures(lake):
    assert values(lake, "FROM gold.doubtful_rows") == []
    assert values(lake, "FROM gold.companies ANTI JOIN gold.company_profiles USING (cvr)") == []


def test_the_command_and_the_site_show_the_same_figure(lake):
    shown = csv.DictReader(call(company, lake.home, REBOOKED, "--year", 2018, "--format", "csv").stdout.splitlines())
    assert {row["figure"]: row["value"] for row in shown}["de_minimis_paid_dkk"] == "112009.25"
    files = (build(lake).folder / "data" / "companies").glob("*[0-9].json")
    (packed,) = (json.loads(text) for file in files if f'"{REBOOKED}":' in (text := file.read_text("utf-8")))
    sets = [[packed["values"][code] for code in coded] for coded in packed["sets"]]
    facts = [(sets[place], value) for place, value, *_ in packed["firms"][REBOOKED]["facts"]]
    assert [value for about, value in facts if "de_minimis_paid_dkk" in about and 2018 in about] == [112_009.25]


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        (
            "SELECT year, count(*), round(sum(area_ha), 1), count_if(cvr IS NULL) FROM silver.catch_crops GROUP BY 1",
            [(2020, 51_535, 381_405.4, 1041), (2021, 57_476, 420_458.0, 696), (2023, 55_693, 377_687.6, 157)],
        ),
        ("SELECT count(DISTINCT cvr) FROM silver.catch_crops WHERE cvr_valid", [(12_585,)]),
        (
            "SELECT count(*), round(sum(amount_dkk), 2), count_if(amount_dkk < 0), count(cvr) FROM silver.de_minimis",
            [(13_520, 157_402_797.26, 1648, 13_520 - 212)],
        ),
        (
            "SELECT count(*), round(sum(amount_dkk), 2), sum(animals), count(cvr) FROM silver.slaughter_premiums",
            [(20_479, 1_151_013_161.04, 1_182_598, 20_479 - 588)],
        ),
        (
            # Each column's sum in the workbook includes the year itself, where the second heading repeats it.
            "SELECT round(sum(amount_dkk) + year, 2) FROM silver.project_grants "
            "WHERE year IN (2019, 2023) GROUP BY year",
            [(9_042_847.12,), (37_320_682.65,)],
        ),
        ("SELECT count(DISTINCT scheme), count(DISTINCT cvr) FROM silver.project_grants", [(2, 27)]),
        (
            "SELECT count_if(species_code = 15), count_if(species_code = 12), count_if(focus_to IS NULL), "
            "count(DISTINCT chr), count(DISTINCT chr) FILTER (chr LIKE '0%') FROM silver.welfare_focus_areas",
            [(29_134, 9_114, 9_398, 7_264, 6_906)],
        ),
    ],
)
def test_the_real_workbooks_give_their_known_counts_and_sums(lake, sql, expected):
    assert sorted(values(lake, sql)) == expected


def test_the_real_files_of_other_datasets_are_reported_by_name(dropped):
    assert {name for name, report in dropped.items() if report.outcome is not Outcome.PUBLISHED} == {
        "Biogas_produktion_2023.xlsx",
        "Dyrevelfaerd_tilsyn_rapport.xlsx",
        "kolonnenavne_arealtilskud_2023.pdf",
        "bilag-1-afgroedekoder-2023.pdf",
    }
    assert "Biogasanlæg" in dropped["Biogas_produktion_2023.xlsx"].why


def test_the_company_register_and_accounts_give_their_known_values(lake):
    columns = "cvr, name, industry_code, production_units, is_personal, advertising_protected, capital, postcode"
    (firm,) = query(lake, f"SELECT {columns} FROM silver.companies")
    assert tuple(firm.values()) == ("25052943", "MAGENTA ApS", "620200", 2, False, True, 125_000, "1112")
    periods = query(lake, "SELECT period, count(*) n FROM silver.company_employees GROUP BY 1")
    assert {row["period"]: row["n"] for row in periods} == {"year": 14, "quarter": 63, "month": 19}
    columns = "cvr, period_start, period_end, currency, assets, equity, profit"
    assert [tuple(row.values()) for row in query(lake, f"SELECT {columns} FROM silver.annual_reports ORDER BY 1")] == [
        ("32295843", date(2012, 7, 1), date(2013, 6, 30), "DKK", 1_774_821, None, 69_411),
        ("33070691", date(2020, 8, 1), date(2021, 7, 31), "DKK", 17_530_647, 8_036_888, 2_235_024),
        ("65305216", date(2020, 1, 1), date(2020, 12, 31), "DKK", 4_545_803_000, 975_853_000, -28_633_000),
    ]


def test_the_statistics_give_the_published_figures(lake):
    counts = query(lake, "SELECT layer, count(*) n, count(*) - count(value) gaps FROM silver.statistics GROUP BY 1")
    assert {tuple(row.values()) for row in counts} == {("tilskud2", 92, 15), ("are207", 2100, 4), ("straf42", 1, 0)}
    cells = {row["cell_id"]: row for row in query(lake, "FROM silver.statistics")}
    assert (cells["TILSKUD I ALT/2024"]["value"], cells["TILSKUD I ALT/2024"]["is_total"]) == (7637, True)
    assert (cells["3.2 Unge landbrugere/2024"]["value"], cells["3.2 Unge landbrugere/2024"]["is_total"]) == (0, False)
    assert (cells["Hele landet/2024"]["value"], cells["Hele landet/2024"]["area_level"]) == (42954.2, "country")
    assert [cells["00/2023"][name] for name in ("value", "unit", "category")] == [233454, "Number", "Total"]


def test_the_field_blocks_give_their_stated_and_measured_area(lake):
    totals = """SELECT year, count(*) AS n, round(sum(gross_area_ha), 2) AS stated, round(sum(area_ha), 2) AS measured,
        min(block_id) AS first FROM silver.field_blocks GROUP BY 1"""
    assert query(lake, totals) == [{"year": 2026, "n": 6, "stated": 92.76, "measured": 92.78, "first": "578137-88"}]
