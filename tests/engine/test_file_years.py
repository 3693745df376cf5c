"""Where a file's year comes from, and that no file removes a year which it does not hold."""

import pytest

from landbruget.demo.documents import workbook
from landbruget.denmark import DENMARK
from landbruget.engine.clean import clean
from landbruget.schema.results import Outcome
from tests.engine.test_filing import say
from tests.readers.test_tables import zipped
from tests.support.files import CROPS, DOCKING, NO_YEAR, C, cells, drop, table
from tests.support.lakes import values
from tests.support.pipeline import import_files

SOURCE = DENMARK.source("catch_crops")


def hectares(lake):
    if not lake.state().of("silver.catch_crops"):
        return {}
    return dict(values(lake, "SELECT year, sum(area_ha) FROM silver.catch_crops GROUP BY 1"))


def crops(**areas):
    return table(CROPS, *(f"{year[1:]};{C};A;{area}" for year, area in areas.items()))


def test_a_path_that_is_used_for_another_year_keeps_both_and_a_correction_replaces_its_own(lake):
    drop(lake, {"udtræk.csv": crops(y2022=10)})
    report = drop(lake, {"udtræk.csv": crops(y2023=20)})["udtræk.csv"]
    assert hectares(lake) == {2022: 10, 2023: 20}
    assert report.notes[0].startswith("keeps 2022 from its earlier version")
    drop(lake, {"udtræk.csv": crops(y2024=30)})
    drop(lake, {"udtræk.csv": crops(y2022=11)}, accept_loss=True)
    assert hectares(lake) == {2022: 11, 2023: 20, 2024: 30}
    assert {report.outcome for report in clean(SOURCE, lake, replay=True)} == {Outcome.UNCHANGED}
    lake.catalog.unlink()
    clean(SOURCE, lake, replay=True)
    assert hectares(lake) == {2022: 11, 2023: 20, 2024: 30}


def test_a_kept_year_can_be_withdrawn_by_its_id(lake):
    drop(lake, {"a.csv": crops(y2022=10)})
    note = drop(lake, {"a.csv": crops(y2023=20)})["a.csv"].notes[0]
    say(lake, f'["{note.rpartition(" ")[2].rstrip(")")}"]\nwithdrawn = true')
    clean(SOURCE, lake)
    assert hectares(lake) == {2023: 20}


def test_a_year_that_the_option_or_the_rules_told_is_kept_too(lake, tmp_path):
    path = tmp_path / "udtræk.csv"
    for year, area in ((2020, 1), (2021, 2)):
        path.write_text(table(NO_YEAR, f"{C};A;{area}"))
        import_files(lake, "catch_crops", path, year=year)
    for year, area in ((2022, 3), (2023, 4)):
        say(lake, f'["b.csv"]\nyear = {year}')
        drop(lake, {"b.csv": table(NO_YEAR, f"{C};A;{area}")})
    clean(SOURCE, lake, replay=True)
    assert hectares(lake) == {2020: 1, 2021: 2, 2022: 3, 2023: 4}


def test_the_year_of_a_date_is_kept_too(lake):
    drop(lake, {"kontrol.csv": table(DOCKING, "1;100001;2024-05-02;OK")})
    drop(lake, {"kontrol.csv": table(DOCKING, "2;100001;2025-05-02;OK")})
    assert values(lake, "SELECT inspection_id FROM silver.tail_docking ORDER BY 1") == [("1",), ("2",)]
    assert (
        "would remove 2025"
        in drop(lake, {"kontrol.csv": table(DOCKING, "2;100001;2026-05-02;Fejl")})["kontrol.csv"].why
    )


@pytest.mark.parametrize("second", ["a.csv", "b.csv"])
def test_a_window_that_moves_on_keeps_the_year_that_it_left(lake, second):
    say(lake, '["b.csv"]\nreplaces = ["a.csv"]')
    drop(lake, {"a.csv": crops(y2021=1, y2022=2)})
    drop(lake, {second: crops(y2022=3, y2023=4)})
    assert hectares(lake) == {2021: 1, 2022: 3, 2023: 4}
    drop(lake, {"c.csv": crops(y2024=5)})
    assert hectares(lake) == {2021: 1, 2022: 3, 2023: 4, 2024: 5}


@pytest.mark.parametrize(("rule", "expected"), [("accept_loss", {2023: 10}), ("keep_both", {2023: 10, 2032: 10})])
def test_the_same_rows_under_another_year_wait_for_the_operator(lake, rule, expected):
    drop(lake, {"a.csv": crops(y2032=10)})
    assert "would remove 2032" in drop(lake, {"a.csv": crops(y2023=10)})["a.csv"].why
    assert hectares(lake) == {2032: 10}
    say(lake, f'["a.csv"]\n{rule} = true')
    clean(SOURCE, lake)
    assert hectares(lake) == expected


def test_a_kept_year_that_comes_again_under_its_own_name_counts_once(lake):
    for name, rows in (("a.csv", crops(y2022=10)), ("a.csv", crops(y2023=20)), ("2022.csv", crops(y2022=10))):
        assert drop(lake, {name: rows})[name].outcome is Outcome.PUBLISHED
    assert hectares(lake) == {2022: 10, 2023: 20}


ROWS, MORE = table(NO_YEAR, f"{C};A;21"), table(NO_YEAR, f"{C};A;22")
JOURNALS = table(f"Journal Nummer;{NO_YEAR}", f"23-0000001;{C};A;1", f"24-0000001;{C};A;2")
FILES = {
    "Efterafgrøder 2023.csv": (ROWS, {2023: 21}),
    "Aktindsigt 2025-03 efterafgrøder.csv": (ROWS, "Give --year"),
    "Sag 2026-0041 efterafgrøder.csv": (ROWS, "Give --year"),
    **dict.fromkeys(
        ("Udtræk 2025-W03", "Anmodning 2025", "svar af 2025", "Sag nr 41 2026", "Bilag 2091", "før 2020", "ID2021"),
        (ROWS, "Give --year"),
    ),
    "Efterafgrøder 2022 rev. 2024.csv": (ROWS, {2022: 21}),
    "Aktindsigt 2024.zip": (zipped({"Efterafgrøder 2021.csv": ROWS}), {2021: 21}),
    "svar.zip": (zipped({"2021/a.csv": ROWS, "2022/a.csv": MORE}), {2021: 21, 2022: 22}),
    "Efterafgrøder 2024.zip": (zipped({"2021/a.csv": ROWS}), "2021 says 2021, and the name Efterafgrøder 2024.zip"),
    "ark.xlsx": (workbook({"2021": cells(ROWS), "2022": cells(MORE)}), {2021: 21, 2022: 22}),
    "Efterafgrøder 2022.xlsx": (workbook({"2021": cells(ROWS)}), "2021 says 2021, and the name"),
    "titel 2022.csv": (f"Efterafgrøder 2021\n{ROWS}", "a heading in it says 2021"),
    "afsnit 2021.csv": (f"{ROWS}\nEfterafgrøder 2022\n{MORE}", "a heading in it says 2022"),
    "kilde 2021.csv": (f"Udtrukket 3. marts 2025\n{ROWS}\nKilde: styrelsen 2025", {2021: 21}),
    "2021/udtræk 2025.csv": (ROWS, "says 2025, and the name 2021 says 2021"),
    "2021/udtræk.csv": (ROWS, "Give --year"),
    "journal.csv": (JOURNALS, "journal numbers say 2023 and 2024"),
}


@pytest.mark.parametrize("name", FILES)
def test_a_year_is_taken_only_where_one_reading_is_possible(lake, name):
    content, expected = FILES[name]
    (report,) = drop(lake, {name: content}).values()
    if isinstance(expected, str):
        assert expected in report.why
    assert hectares(lake) == ({} if isinstance(expected, str) else expected)
