"""Every part of a file is loaded or named, and no row counts twice or is read on a guess."""

import io

import pytest
import xlsxwriter

from cli.summary import summarise
from landbruget.demo.documents import pdf, workbook
from landbruget.denmark import DENMARK
from landbruget.engine.clean import clean
from landbruget.engine.silver.merge import CONFLICT
from landbruget.engine.spreadsheets import clean as file_cleaning
from landbruget.engine.spreadsheets import overlaps
from landbruget.engine.stale import update_gold
from landbruget.readers import notation
from landbruget.schema.results import Outcome
from tests.engine.test_file_years import hectares
from tests.engine.test_filing import say
from tests.readers.test_tables import zipped
from tests.support.files import CROPS, DOCKING, C, cells, drop, table
from tests.support.lakes import only, values

KNOWN, OTHER = table(CROPS, f"2008;{C};A;10"), table("År;Firma;Type;Hektar", f"2009;{C};A;20")
A, B = f"2013;{C};A;10", f"2013;{C};B;20"
MANY = [f"2013;{C};K{number};1" for number in range(200)]
FIRMS = [f"2013;{10000000 + number};A;1" for number in range(10)]


def with_hidden_sheet():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        for name, text in (("Vist", KNOWN), ("Skjult", KNOWN.replace("2008", "2009"))):
            sheet = book.add_worksheet(name)
            for number, row in enumerate(cells(text)):
                sheet.write_row(number, 0, row)
        sheet.hide()
    return file.getvalue()


def page(*rows):
    return [(40 + 140 * x, 700 - 20 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row.split(";"))]


PARTS = {
    "member": (zipped({"a.csv": KNOWN, "del 2/b.csv": OTHER}), "del 2/b.csv (other headers)"),
    "sheet": (workbook({"A": cells(KNOWN), "Tom": [], "Del 2": cells(OTHER)}), "Del 2 (other headers)"),
    "hidden sheet": (with_hidden_sheet(), "Skjult (hidden)"),
    "nested zip": (zipped({"a.csv": KNOWN, "b.zip": zipped({"b.csv": KNOWN})}), "b.zip (a zip within a zip"),
    "other suffix": (zipped({"a.csv": KNOWN, ".DS_Store": "", "b.ods": "x"}), "b.ods (not CSV, xlsx, xls or PDF)"),
    "table above": (f"{OTHER}\n\n{KNOWN}", "1 row with figures above the headers"),
    "column": (workbook({"A": [CROPS.split(";"), [2008, C, "A", 10, 7]]}), "column 5 (no header) in A"),
    "table beside": (f"{CROPS};;År;Hektar\n2008;{C};A;10;;2009;20", "Hektar, År (unknown columns)"),
    "scanned page": (pdf([page(*KNOWN.splitlines()), []]), "page 2 (no text"),
}


@pytest.mark.parametrize("part", PARTS)
def test_a_part_that_is_not_read_is_named_in_the_output(lake, part):
    content, named = PARTS[part]
    report = drop(lake, {"svar": content})["svar"]
    assert hectares(lake) == {2008: 10}
    assert len(report.unread) == 1
    lines, _ = summarise({"catch_crops": [report]}, 80)
    assert named in " ".join(map(str.strip, lines))


def test_a_sheet_that_another_source_has_read_is_not_called_unread(lake):
    premiums = table("PROD_AAR;CVR;AntalDyr;Beløb_DKK", f"2022;{C};3;100")
    reports = drop(lake, {"a.xlsx": workbook({"A": cells(KNOWN), "B": cells(premiums), "Om": [["Tekst"]]})})
    assert reports["a.xlsx"].unread == ("Om (other headers) in a.xlsx",)


def test_the_rows_above_a_repeated_header_in_a_pdf_are_read(lake):
    title = "Udskrevet;03-01-2025"
    drop(lake, {"a.pdf": pdf([page(title, CROPS, A), page(title, B, CROPS, f"2013;{C};C;30")])})
    assert hectares(lake) == {2013: 60}


REFUSED = {
    "pasted twice": (table(CROPS, A, B, A, B), "Rows 4 to 5 repeat rows 2 to 3"),
    "with its header": (table(CROPS, A, B, CROPS, A, B), "Rows 5 to 6 repeat rows 2 to 3"),
    "three times": (table(CROPS, A, B, A, B, A, B), "repeat rows 2 to"),
    "with a twin of its own": (table(CROPS, A, A, B, A, A, B), "repeat rows"),
    "one row with its header": (table(CROPS, A, CROPS, A), "1 of its 2 rows repeat"),
    "a part of it": (table(CROPS, *MANY, *MANY[50:55]), "Rows 202 to 206 repeat rows 52 to 56"),
    "then sorted": (table(CROPS, *sorted(MANY * 2)), "200 of its 400 rows repeat"),
    "in a workbook": (workbook({"Ark1": cells(table(CROPS, A, B, A, B))}), "repeat rows 2 to 3 in Ark1"),
    "in a pivot": (table("CVR;2022;i alt", *[f"{C};5;5", "10000009;6;6"] * 2), "Rows 4 to 5 repeat"),
    "stray quotes": (table(CROPS, f'2014;{C};"A;10', f"2014;{C};B;20", f'2014;{C};C";30'), "quotation marks"),
    "in the last column": (table(CROPS, A, f'2014;{C};A;"10', f'2014;{C};B;20"'), "Lines 3 to 4 look like rows"),
    "a second table": (f"{KNOWN}\n\n{OTHER}", "Row 4 seems to have the headers of another table"),
    "of another source": (table(KNOWN, "PROD_AAR;CVR;AntalDyr;Beløb_DKK", f"2022;{C};3;100"), "Row 3 seems"),
    "of other years": (table("CVR;2020;i alt", f"{C};5;5", "CVR;2021;i alt", f"{C};6;6"), "Row 3 seems"),
    "one inspection in two members": (
        zipped({f"{day}.csv": table(DOCKING, f"1;100001;2025-05-0{day};OK") for day in (2, 3)}),
        "the sheet 3.csv repeats 2.csv",
    ),
    "one decimal point": (table("CVR;F_901", f"{C};21.820", "10000009;1.250", "10000017;676.5"), "set decimal"),
    "one decimal comma": (table("CVR;F_901", f"{C};21,820", "10000009;1,250", "10000017;676,5"), "set decimal"),
    "in another column": (table("CVR;F_101;F_901", f"{C};12.5;21.820", "10000009;3.25;7"), "set decimal"),
    "in another member": (
        zipped({"a.csv": table(CROPS, *(f"{row}.{n}" for n, row in enumerate(MANY[:20]))), "b.csv": f"{KNOWN}.250"}),
        "10.250 under Areal (column 4 of b.csv)",
    ),
    "two rows, pasted and sorted": (table(CROPS, A, A, B, B), "2 of its 4 rows repeat"),
    "a page twice": (pdf([page(CROPS, A, B)] * 2), "Page 2 repeats page 1"),
    "a mark on a page": (pdf([page(CROPS, f"2013;{C};A;1.250")]), "Page 1 has 1.250"),
    "thousands in a title": (table("Alle tal i 1.000 ha", CROPS, A), "a heading says i 1.000 ha"),
    "another unit": (table(CROPS, ";;;(m2)", A), "a heading says m2"),
    "one inspection on two days": (
        table(DOCKING, "1;100001;2025-05-02;OK", "1;100001;2025-05-03;OK"),
        f"all were rejected: {CONFLICT}",
    ),
    "one ambiguous date": (table(DOCKING, "1;100001;02/05/2025;OK"), "set dates"),
    "one American date": (
        table(DOCKING, "1;100001;01-02-2025;OK", "2;100001;03-04-2025;OK", "3;100001;05/13/2025;OK"),
        "set dates",
    ),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_file_with_two_readings_is_refused_with_the_cause(lake, case):
    content, cause = REFUSED[case]
    report = drop(lake, {"Gødning 2022": content})["Gødning 2022"]
    assert report.outcome is Outcome.FAILED
    assert cause in report.why
    assert not lake.state().versions


@pytest.mark.parametrize(
    ("rows", "total"),
    [
        ([A, A, B], 40),
        ([A, B, A], 40),
        ([*MANY, *MANY[50:53]], 203),
        ([f'2013;{C};"A;\nB";10', B], 30),
        ([A, "ukendt;ukendt;A;mangler", B, *MANY], 230),
        ([A, CROPS.lower(), B], 30),
        ([A, B, "Viser 1-2 af 2 rækker"], 30),
        ([";;;(ha)", A, B, f"2013;{C};C;30", "I alt;60"], 60),
        ([*MANY, "Kilde;Styrelsen;Aktindsigt", "Dato;2025-01-03"], 200),
    ],
)
def test_twin_rows_a_true_line_break_and_a_row_of_words_still_load(lake, rows, total):
    drop(lake, {"a.csv": table(CROPS, *rows)})
    assert hectares(lake) == {2013: total}


PARTIAL = {
    "a footer": (table(CROPS, A, B, "Viser 1-2 af 5.000 rækker"), "the table has 5,000 rows, but there are 2"),
    "a title": (workbook({"A": cells(table("Showing 2 of 3 rows", CROPS, A, B))}), "has 3 rows, but there are 2 in A"),
    "Power BI": (table(CROPS, A, B, "Some data may have been omitted."), "has left rows out"),
    "a page": (pdf([page(CROPS, A, B, "Side 1 af 3")]), "there are 3 pages, but it has 1"),
    "a cut": (table(CROPS, A, B, "2013;1234"), "Line 4 breaks off"),
}


@pytest.mark.parametrize("case", PARTIAL)
def test_a_table_that_says_it_is_a_part_loads_only_if_the_loss_is_accepted(lake, case):
    content, cause = PARTIAL[case]
    assert cause in drop(lake, {"a": content})["a"].why
    assert not lake.state().versions
    drop(lake, {"a": content}, accept_loss=True)
    assert hectares(lake) == {2013: 30}


NUMBERED = {
    "tail_docking": (DOCKING, "{};100001;2025-05-0{};OK"),
    "de_minimis": ("CVR;Støtteordning;Beløb;Bogføringstype;Bilag;Dato", f"{C};A;10;Udbetaling;{{}};2025-05-0{{}}"),
    "animal_exports": (
        "i_2_imsoc_reference;i_30_commodities;i_27_quantity;i_14_dato_og_klokkeslaet_for_afgang",
        "{};Svin;6;2025-05-0{}",
    ),
}


@pytest.mark.parametrize("source", NUMBERED)
def test_rows_that_give_one_number_two_dates_are_rejected_unless_both_hold(lake, source):
    header, row = NUMBERED[source]
    report = drop(lake, {"a.csv": table(header, row.format(1, 2), row.format(1, 3), row.format(2, 3))})["a.csv"]
    assert (report.rows, report.rejects) == (1, {CONFLICT: 2})
    say(lake, '["a.csv"]\nkeep_both = true')
    assert [report.rows for report in clean(DENMARK.source(source), lake)] == [3]


def test_a_row_that_two_members_share_counts_once(lake):
    drop(lake, {"a.zip": zipped({"a.csv": table(CROPS, A, *FIRMS[:5]), "b.csv": table(CROPS, A, *FIRMS[5:])})})
    assert hectares(lake) == {2013: 20}


def test_a_refused_version_is_not_said_to_be_in_place_of_the_last(lake):
    drop(lake, {"a.csv": table(CROPS, *MANY)})
    _, failures = summarise({"catch_crops": [drop(lake, {"a.csv": table(CROPS, A)})["a.csv"]]}, 120)
    (line,) = failures
    assert line.startswith("FAILED catch_crops: silver.catch_crops a.csv: gate 'row drift' failed")


def test_the_operator_may_keep_a_repeated_block(lake):
    say(lake, '["a.csv"]\nkeep_both = true')
    drop(lake, {"a.csv": table(CROPS, A, B, A, B)})
    assert hectares(lake) == {2013: 60}


@pytest.mark.parametrize(
    ("source", "first", "second"),
    [
        ("tail_docking", table(DOCKING, "1;100001;2025-05-02;OK"), table(DOCKING, "1;100001;2025-05-03;OK")),
        (
            "de_minimis",
            *(
                table("CVR;Dato;Bilag;Støtteordning;Beløb;Bogføringstype", f"{C};2025-05-0{day};B1;MRDM;5;Rente")
                for day in (2, 3)
            ),
        ),
        (
            "slaughter_premiums",
            table("PROD_AAR;CVR;CapNumber;AntalDyr;Beløb_DKK", f"2022;{C};7;3;100"),
            table("PROD_AAR;CVR;AntalDyr;Beløb_DKK", f"2022;{C};3;100"),
        ),
    ],
)
def test_a_row_that_comes_again_with_another_date_or_a_column_less_counts_once(lake, source, first, second):
    assert "repeats 1 row of a.csv" in drop(lake, {"a.csv": first, "b.csv": second})["b.csv"].why
    assert values(lake, f"SELECT count(*) FROM silver.{source}") == [(1,)]


def test_a_loaded_file_that_now_fails_a_gate_is_named_when_another_run_rebuilds_it(lake, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(overlaps, "_other_keys", lambda *_: ())
        earlier.setattr(file_cleaning, "files_fingerprint", lambda _: "earlier code")
        drop(lake, {f"{day}.csv": table(DOCKING, f"1;100001;2025-05-0{day};OK") for day in (2, 3)})
    lines, failures = summarise({"gold": update_gold(only(), lake)}, 200)
    assert "repeats 1 row of 2.csv" in " ".join(lines)
    assert (failures, values(lake, "SELECT count(*) FROM silver.tail_docking")) == ([], [(2,)])


def test_a_loaded_file_that_later_code_refuses_keeps_its_rows_and_blocks_no_other(lake, monkeypatch):
    source = DENMARK.source("catch_crops")
    with monkeypatch.context() as lenient:
        lenient.setattr(notation.Notation, "check", lambda *_, **__: None)
        drop(lake, {"a.csv": table(CROPS, f"2022;{C};A;1.250", f"2022;{C};B;0.5")})
    (report,) = clean(source, lake, replay=True)
    assert report.outcome is Outcome.FAILED
    assert "set decimal" in report.why
    reports = drop(lake, {"b.csv": KNOWN})
    assert (reports["a.csv"].outcome, hectares(lake)) == (Outcome.FAILED, {2008: 10, 2022: 1.75})
    say(lake, '["a.csv"]\ndecimal = ","')
    assert Outcome.FAILED not in {report.outcome for report in clean(source, lake)}
    assert hectares(lake) == {2008: 10, 2022: 1250.5}
