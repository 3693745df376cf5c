"""Which year a name tells."""

import pytest

from landbruget.runtime.errors import ReadError
from landbruget.schema.years import plan_years_in, year_named


@pytest.mark.parametrize(
    "name",
    [
        "Efterafgrøder 2023.csv",
        "Efterafgrøder 2023 (1).csv",
        "Efterafgrøder 2023 2.csv",
        "GKEA2023_Markplan_med_Gødningsoplysninger_Aktindsigt.xlsx",
        "Datatraek.halekuperingskampagne.2023.til.udlevering.xlsx",
        "Marker_2023_25832.gpkg",
        "Marker 2023 majs.gpkg",
        "Bilag 12 2023.csv",
        "Efterafgrøder 2023 2025-01-03.csv",
        "Efterafgrøder_2023_03-01-2025.csv",
        "Efterafgrøder_2023_20250103.csv",
        "Efterafgrøder 2023, 3. marts 2025.csv",
        "Sag 2026-0041 efterafgrøder 2023.csv",
        "Aktindsigt 2025-03 efterafgrøder 2023.csv",
    ],
)
def test_a_name_tells_its_one_year(name):
    assert year_named([name]) == 2023


@pytest.mark.parametrize(
    "name",
    [
        "Aktindsigt 2025-03 efterafgrøder.csv",
        "Sag 2026-0041 efterafgrøder.csv",
        "udtræk 2026-0041.csv",
        "udtræk 2026_41.csv",
        "udtræk 0041-2026.csv",
        "udtræk 2024-12-34567.csv",
        "J.nr. 2026 41.csv",
        "udtræk 03-2025.csv",
        "udtræk 2025 03.csv",
        "udtræk 2025.3.csv",
        "udtræk marts 2025.csv",
        "udtræk_2025_okt.csv",
        "udtræk Q1 2025.csv",
        "udtræk 3.1.2025.csv",
        "udtræk_2023_03_01_2025.csv",
        "Aktindsigt 2024.zip",
        "Efterafgrøder 2021-22.csv",
        "SLP_2019_2023.xlsx",
    ],
)
def test_a_date_a_month_a_case_number_or_a_span_tells_no_year(name):
    assert year_named([name]) is None


@pytest.mark.parametrize(
    ("name", "year"),
    [
        ("pesticiddata_2021_2022.xlsx", 2021),
        ("journal 2021-22.csv", 2021),
        ("journal 2022.csv", None),
        ("journal 2025-03.csv", None),
        ("journal 2019-2023.csv", None),
    ],
)
def test_a_plan_year_takes_two_years_in_a_row(name, year):
    assert year_named([name], plan_years_in) == year


def test_names_must_agree():
    assert year_named(["2021.csv", "Efterafgrøder 2020-2022.zip"]) == 2021
    with pytest.raises(ReadError, match=r"2021\.csv says 2021, and the name data 2024\.zip says 2024"):
        year_named(["2021.csv", "data 2024.zip"])
