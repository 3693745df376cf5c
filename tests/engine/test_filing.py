"""What one more file does to a table, and what the operator can say about it."""

import re

import pytest

from landbruget.demo.documents import workbook
from landbruget.denmark import DENMARK
from landbruget.engine.clean import clean
from landbruget.readers import sheets
from landbruget.runtime.errors import UsageError
from landbruget.schema.results import Outcome
from tests.support.files import drop
from tests.support.lakes import query
from tests.support.pipeline import import_files

SOURCE = DENMARK.source("catch_crops")
HEADER = "PROD_AAR;CVR;MARKNUMMER;A19_INDBERETEFTERAFGALTERNATIV;A20_FAKTISKHAUDLAGTEAALTERNATIV"
CPR = "0101019996"


def crops(fields, area=1, year=2023):
    return "\n".join([HEADER, *(f"{year};30124200;{field}-0;Brak;{area}" for field in fields)])


def held(lake):
    rows = query(lake, "SELECT file_name, sum(area_ha) AS ha FROM silver.catch_crops GROUP BY 1")
    return {row["file_name"]: row["ha"] for row in rows}


def say(lake, rules):
    (lake.home.folder("") / "files.toml").write_text(rules, encoding="utf-8")


def outcomes(reports):
    return {name: report.outcome for name, report in reports.items()}


def test_a_new_version_replaces_another_file_adds_and_a_replay_agrees(lake):
    drop(lake, {"a.csv": crops(range(5)), "b.csv": crops(range(5, 8)), "c.csv": crops(range(5), year=2022)})
    drop(lake, {"a.csv": crops(range(4), area=10) + "\nKilde: styrelsen"})
    drop(lake, {"d.csv": crops([9], year=2021)})
    assert held(lake) == {"a.csv": 40, "b.csv": 3, "c.csv": 5, "d.csv": 1}
    assert query(lake, "SELECT reason FROM rejects.catch_crops") == [{"reason": "nothing but a note or sums"}]

    snapshot = lake.state().snapshot
    assert {report.outcome for report in clean(SOURCE, lake, replay=True)} == {Outcome.UNCHANGED}
    assert lake.state().snapshot == snapshot
    lake.catalog.unlink()
    clean(SOURCE, lake, replay=True)
    assert held(lake) == {"a.csv": 40, "b.csv": 3, "c.csv": 5, "d.csv": 1}


def test_the_same_bytes_change_nothing_under_any_name(lake):
    drop(lake, {"a.csv": crops(range(5))})
    before = lake.state()
    reports = drop(lake, {"a.csv": crops(range(5)), "old/copy.csv": crops(range(5))})
    assert outcomes(reports) == {"a.csv": Outcome.UNCHANGED, "copy.csv": Outcome.UNCHANGED}
    assert lake.state() == before
    assert len(list(lake.path.glob("bronze/**/*.parquet"))) == 1


def test_a_file_that_largely_repeats_another_waits_for_the_operator(lake):
    report = drop(lake, {"a.csv": crops(range(10)), "b.csv": crops(range(2, 11), area=2)})["b.csv"]
    assert report.outcome is Outcome.FAILED
    assert "repeats 8 rows of a.csv" in report.why
    assert held(lake) == {"a.csv": 10}

    section, _, rest = report.why.partition("Under ")[2].partition(" in files.toml, set ")
    say(lake, f"{section}\n{rest.partition(' or ')[0]}")
    clean(SOURCE, lake)
    assert held(lake) == {"b.csv": 18}
    say(lake, '["b.csv"]\nkeep_both = true')
    clean(SOURCE, lake)
    assert held(lake) == {"a.csv": 10, "b.csv": 18}
    assert query(lake, "SELECT count(DISTINCT (file_id, row_id)) AS keys FROM silver.catch_crops") == [{"keys": 19}]


def test_a_withdrawn_file_leaves_and_can_come_back(lake):
    drop(lake, {"a.csv": crops(range(5)), "b.csv": crops(range(3), year=2022)})
    say(lake, '["A.*"]\nwithdrawn = true')
    assert drop(lake, {})["a.csv"].rows == 0
    assert held(lake) == {"b.csv": 3}
    assert [version.partition for version in lake.state().of("silver.catch_crops")] == ["2022"]
    say(lake, "")
    clean(SOURCE, lake)
    assert held(lake) == {"a.csv": 5, "b.csv": 3}


def test_a_version_that_has_lost_many_rows_needs_force(lake):
    drop(lake, {"a.csv": crops(range(20))})
    assert "row drift" in drop(lake, {"a.csv": crops(range(5))})["a.csv"].why
    assert held(lake) == {"a.csv": 20}
    drop(lake, {"a.csv": crops(range(5))}, accept_loss=True)
    clean(SOURCE, lake, replay=True)
    assert held(lake) == {"a.csv": 5}


def test_refused_and_unknown_files_block_no_other(lake, monkeypatch):
    monkeypatch.setattr(sheets, "MAX_FILE_BYTES", 1000)
    files = {
        "broken.xlsx": b"PK\x03\x04 cut short",
        "large.csv": crops(range(100)),
        "menu.csv": "ret;pris\nsuppe;45",
        "photo.jpg": b"\xff\xd8\xff\xe0\0\0\0",
        "words.csv": crops(range(5), area="mange"),
        "good.csv": crops(range(5)),
    }
    reports = drop(lake, files)
    assert outcomes(reports) == {
        **dict.fromkeys(("broken.xlsx", "large.csv", "words.csv"), Outcome.FAILED),
        **dict.fromkeys(("menu.csv", "photo.jpg"), Outcome.WAITING),
        "good.csv": Outcome.PUBLISHED,
    }
    assert all(name in report.why for name, report in reports.items() if name != "good.csv")
    assert held(lake) == {"good.csv": 5}
    assert len(list(lake.path.glob("bronze/**/*.parquet"))) == len(files) - 1


def test_the_operator_maps_an_unknown_layout_and_a_bad_edit_loses_nothing(lake):
    drop(lake, {"ny.csv": "Firma;Type;Hektar\n30124200;Brak;1.234"})
    mapping = 'source = "catch_crops"\nheaders = { Firma = "cvr", Type = "kind", Hektar = "area_ha" }'
    say(lake, f'["ny.csv"]\n{mapping}\nyear = 2025')
    assert "1.234 or 1234" in drop(lake, {})["ny.csv"].why
    say(lake, f'["ny.csv"]\n{mapping}\nyear = 2025\ndecimal = ","')
    clean(SOURCE, lake)
    assert query(lake, "SELECT year, area_ha FROM silver.catch_crops") == [{"year": 2025, "area_ha": 1234}]

    say(lake, f'["ny.csv"]\n{mapping}')
    (report,) = clean(SOURCE, lake)
    assert report.outcome is Outcome.FAILED
    assert "stay as they were" in report.why
    assert held(lake) == {"ny.csv": 1234}


@pytest.mark.parametrize(
    "rules", ['["a"]\nyeer = 2020', '["a"]\nyear = "2020"', '["a"]\nsource = "feilds"', "a = 1", "["]
)
def test_a_mistake_in_the_rules_is_named(lake, rules):
    say(lake, rules)
    with pytest.raises(UsageError, match=r"files\.toml"):
        drop(lake, {})


def test_a_sheet_that_repeats_another_is_not_counted_twice(lake):
    first, second = ([line.split(";") for line in crops(fields).splitlines()] for fields in (range(4), range(4, 6)))
    reports = drop(lake, {"copy.xlsx": workbook({"Alle": first, "Udvalg": first[:3]})})
    assert "the sheet Udvalg repeats Alle" in reports["copy.xlsx"].why
    drop(lake, {"parts.xlsx": workbook({"Læs mig": [["Om data"]], "Del 1": first, "Del 2": second})})
    assert held(lake) == {"parts.xlsx": 6}


def test_an_import_takes_a_year_only_where_nothing_else_tells_it(lake, tmp_path):
    text = "\n".join(line.partition(";")[2] for line in crops(range(3)).splitlines())
    for name in ("udtræk 2025-01-03.csv", "Efterafgrøder 2021.csv"):
        (tmp_path / name).write_text(text + "\n" * len(name), encoding="utf-8")
    (report,) = import_files(lake, "catch_crops", tmp_path / "udtræk 2025-01-03.csv")
    assert "Give --year" in report.why
    reports = import_files(lake, "catch_crops", *sorted(tmp_path.glob("*.csv")), year=2022)
    assert "2021.csv says 2021, and --year says 2022" in reports[0].why
    assert query(lake, "SELECT DISTINCT year FROM silver.catch_crops") == [{"year": 2022}]


def test_a_year_and_a_cvr_may_have_been_saved_as_formatted_numbers(lake):
    drop(lake, {"a.csv": f"{HEADER}\n2.023;30.124.200;1-0;Brak;1.250\n2.023;9900002,0;2-0;Brak;2,5"})
    rows = query(lake, "SELECT year, cvr, area_ha FROM silver.catch_crops ORDER BY area_ha")
    assert [tuple(row.values()) for row in rows] == [(2023, "09900002", 2.5), (2023, "30124200", 1250)]


def test_a_cpr_number_in_a_name_a_header_or_a_cell_stays_in_bronze(lake):
    rows = f"{crops(range(9))}\n2023;{CPR};{CPR};Brak {CPR};1".replace(HEADER, f"{HEADER};Sag {CPR}")
    files = {f"{CPR}/mark 010101-9996.csv": rows, f"om {CPR}.csv": f"navn {CPR};x", f"{CPR}.csv": rows + "\n"}
    reports = drop(lake, files)
    assert len(reports) == 3
    published = query(lake, "FROM silver.catch_crops")
    assert len(published) == 10
    assert not re.search("010101-?9996", repr((reports, published, lake.state())))


def test_a_copy_keeps_the_rows_when_the_original_is_overwritten(lake):
    drop(lake, {"a.csv": crops(range(5), year=2022)})
    drop(lake, {"2022.csv": crops(range(5), year=2022)})
    drop(lake, {"a.csv": crops(range(6), area=2)})
    assert held(lake) == {"2022.csv": 5, "a.csv": 12}
    assert {report.outcome for report in clean(SOURCE, lake, replay=True)} == {Outcome.UNCHANGED}


def test_a_backup_of_a_corrected_file_waits_and_is_not_counted(lake):
    drop(lake, {"a.csv": crops(range(5)), "backup.csv": crops(range(5))})
    assert drop(lake, {"a.csv": crops(range(5), area=2)})["backup.csv"].outcome is Outcome.WAITING
    assert held(lake) == {"a.csv": 10}


def test_extracts_that_overlap_in_one_year_are_not_counted_twice(lake):
    def years(*years):
        return "\n".join(crops(range(5), year=year) for year in years)

    drop(lake, {"a.csv": years(2019, 2020, 2021), "b.csv": years(2021, 2022, 2023)})
    assert held(lake) == {"a.csv": 15, "b.csv": 10}


def test_rows_that_two_files_share_count_once_for_as_long_as_either_has_them(lake):
    drop(lake, {"a.csv": crops(range(10))})
    report = drop(lake, {"b.csv": crops(range(8, 20))})["b.csv"]
    assert "2 of its rows are in a.csv too, and count once" in report.notes
    assert held(lake) == {"a.csv": 10, "b.csv": 10}
    assert query(lake, "SELECT count(*) AS n FROM rejects.catch_crops") == [{"n": 2}]
    drop(lake, {"a.csv": crops(range(8))})
    assert held(lake) == {"a.csv": 8, "b.csv": 12}


@pytest.mark.parametrize("twins", [[], [19]])
def test_one_row_that_two_files_state_differently_waits_for_the_operator(lake, twins):
    reports = drop(lake, {"a.csv": crops(range(10)), "b.csv": crops([*range(9, 20), *twins], area=2)})
    assert "repeats 1 row" in reports["b.csv"].why
    assert held(lake) == {"a.csv": 10}


def test_a_workbook_of_two_sources_keeps_the_rows_of_a_sheet_that_has_become_unreadable(lake):
    def book(header, used):
        sheet = [header.split(";"), [2023, 30124200, "1-0", "Brak", 4]]
        return workbook({"Efterafgrøder": sheet, "Regnskab": [["CVR", "F_901"], [30124200, used]]})

    drop(lake, {"2023.xlsx": book(HEADER, 7)})
    drop(lake, {"2023.xlsx": book("a;b;c;d;e", 8)})
    assert query(lake, "SELECT used_kg_n FROM silver.fertiliser_accounts") == [{"used_kg_n": 8}]
    assert held(lake) == {"2023.xlsx": 4}


def test_a_path_that_now_holds_another_source_keeps_its_old_rows_until_the_loss_is_accepted(lake):
    drop(lake, {"b.csv": crops(range(3), year=2022), "2023.csv": crops(range(5))})
    drop(lake, {"2023.csv": "CVR;F_901\n30124200;mange"})
    assert held(lake) == {"2023.csv": 5, "b.csv": 3}
    drop(lake, {"2023.csv": "CVR;F_901\n30124200;7"})
    assert query(lake, "SELECT used_kg_n FROM silver.fertiliser_accounts") == [{"used_kg_n": 7}]
    assert held(lake) == {"2023.csv": 5, "b.csv": 3}
    say(lake, '["2023.csv"]\naccept_loss = true')
    clean(SOURCE, lake)
    assert held(lake) == {"b.csv": 3}
    lake.catalog.unlink()
    clean(SOURCE, lake, replay=True)
    assert held(lake) == {"b.csv": 3}


@pytest.mark.parametrize(
    "line",
    ["2023;I alt;;;5", "2023;;;;5", ";;;Brak Total;5", "I alt 2023;;;;5", "2023;30124200;I alt;;5", "Sum af ha;;;;5"],
)
def test_a_subtotal_is_not_a_row_wherever_its_label_stands(lake, line):
    drop(lake, {"a.csv": f"{crops(range(5))}\n{line}"})
    assert held(lake) == {"a.csv": 5}


def test_a_companys_total_is_no_nationality_and_a_firm_may_be_called_total(lake):
    permits = "CVR-nummer;Nationalitet;2023\n30124200;Total;5\n;Ukraine;3\n;Nepal;2"
    drop(lake, {"visum.csv": permits, "2023.csv": "CVR;vir_navn;F_901\n30124200;Agro Total;7"})
    assert query(lake, "SELECT cvr, sum(permits) AS n FROM silver.work_permits GROUP BY 1") == [
        {"cvr": "30124200", "n": 5}
    ]
    assert query(lake, "SELECT used_kg_n FROM silver.fertiliser_accounts") == [{"used_kg_n": 7}]


@pytest.mark.parametrize("top", [[], [HEADER.replace("CVR", "Firma").split(";")]])
def test_a_sheet_that_continues_the_table_under_other_headers_or_none_is_not_lost(lake, top):
    first, second = ([line.split(";") for line in crops(fields).splitlines()] for fields in (range(4), range(4, 6)))
    report = drop(lake, {"a.xlsx": workbook({"Del 1": first, "Del 2": top + second[1:]})})["a.xlsx"]
    assert report.outcome is Outcome.FAILED
    assert "Del 2" in report.why
    say(lake, '["a.xlsx"]\nsource = "catch_crops"\nsheet = "Del 1"')
    clean(SOURCE, lake)
    assert held(lake) == {"a.xlsx": 4}
