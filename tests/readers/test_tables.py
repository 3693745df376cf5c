"""Tables as people save them, and files that must be refused."""

import io
import os
import struct
import subprocess
import sys
import zipfile
import zlib
from datetime import date, datetime

import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook

from landbruget.demo.documents import pdf, workbook
from landbruget.readers import sheets, xlsx
from landbruget.readers.tables import read_table
from landbruget.runtime.errors import ReadError

CLEAN = [{"Gård": "Søby", "Beløb": "1234.5"}, {"Gård": "Å; B", "Beløb": "-7"}]
SHEET = "xl/worksheets/sheet1.xml"


def read(data, headers=("gaard", "BELOEB")):
    data = data.encode() if isinstance(data, str) else data
    return [row for each in read_table(data, "f", headers, ["Beløb"], ["Dato"]) for row in each.rows.to_pylist()]


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def with_sheet(rows, prolog=""):
    """A workbook whose sheet is written by hand."""
    book = zipfile.ZipFile(io.BytesIO(workbook({"Ark1": []})))
    sheet = f'{prolog}<x:worksheet xmlns:x="urn:x"><x:sheetData>{rows}</x:sheetData></x:worksheet>'
    return zipped({**{name: book.read(name) for name in book.namelist()}, SHEET: sheet})


def old_workbook(rows):
    """An xls file: BIFF8 records in the one stream of a compound file."""

    def record(kind, body=b""):
        return struct.pack("<HH", kind, len(body)) + body

    def cell(row, column, value):
        place = struct.pack("<HHH", row, column, 0)
        if isinstance(value, str):
            return record(0x204, place + struct.pack("<HB", len(value), 1) + value.encode("utf-16-le"))
        return record(0x203, place + struct.pack("<d", value))

    def entry(name, kind, child, start, size):
        spelt = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBBiii36xiQ", spelt, len(spelt), kind, 1, -1, -1, child, start, size)

    start, sheet_start = (record(0x809, struct.pack("<HH12x", 0x600, kind)) for kind in (5, 16))
    cells = b"".join(cell(r, c, value) for r, row in enumerate(rows) for c, value in enumerate(row))
    stream = (
        start + record(0x85, struct.pack("<IHBB", 37, 0, 1, 0) + b"A") + record(10) + sheet_start + cells + record(10)
    )
    header = (
        sheets.XLS + b"\xa1\xb1\x1a\xe1" + struct.pack("<16x5H10x8i", 62, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, -2, 0, -2, 0)
    )
    chain = struct.pack("<10i", -3, -2, *range(3, 10), -2)
    folder = entry("Root Entry", 5, 1, -2, 0) + entry("Workbook", 2, -1, 2, 4096)
    sectors = ((header + bytes(4)).ljust(512, b"\xff"), chain.ljust(512, b"\xff"), folder.ljust(512, b"\0"))
    return b"".join(sectors) + stream.ljust(4096, b"\0")


DANISH = 'Gård;Beløb\r\nSøby;1.234,5\r\n"Å; B";-7\r\n'
FORMS = {
    "commas": 'Gård,Beløb\nSøby,"1,234.5"\nÅ; B,-7',
    "tabs and a lone CR": "Gård\tBeløb\rSøby\t1 234,5 kr.\rÅ; B\t−7",
    "a named separator": "sep=|\nGård|Beløb\n Søby |1234.5\nÅ; B|7-",
    "UTF-8 with a mark": DANISH.encode("utf-8-sig"),
    "UTF-16": DANISH.encode("utf-16"),
    "Windows-1252": DANISH.encode("cp1252"),
    "zipped": zipped({"læs mig.txt": "Hej", "data/x.csv": DANISH}),
    "titles, repeats and totals": 'Om, 2024\n\nGård;Beløb\n;kr\nSøby;1234,5\n;\nGård;Beløb\n"Å; B";-7\nI alt;1227,5',
    "xlsx": workbook(
        {
            "Om": [["Tekst"]],
            "Data": [["Titel"], [], [None, "Gård", "Beløb"], [None, "Søby", 1234.5], [None, "Å; B", "-7"]],
        }
    ),
    "xlsx with escapes": workbook(
        {"A": [["G_x00E5_rd", "Beløb"], ["S_x00F8_by", 1234.5], ["Å; B", -7]]}, shared_strings=True
    ),
    "xls": old_workbook([["Gård", "Beløb"], ["Søby", 1234.5], ["Å; B", -7]]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_rows(form):
    assert read(FORMS[form]) == CLEAN


def test_a_header_may_take_two_rows():
    assert read("Gård;Udbetalt\n;i år\nSøby;5", ["Gård", "Udbetalt i år"]) == [{"Gård": "Søby", "Udbetalt i år": "5"}]


def test_a_shifted_row_is_marked_a_short_one_is_padded_and_a_firm_called_total_stays():
    rows = read("Gård,Beløb,By\nSøby,1,5,Ribe\nLund,2\nTotal,3,Viborg")
    assert [(row["Gård"], row["By"], row["_problem"]) for row in rows[1:]] == [
        ("Lund", None, None),
        ("Total", "Viborg", None),
    ]
    assert rows[0]["_problem"] == "more cells than headers"


@pytest.mark.parametrize(
    ("header", "cells", "expected"),
    [
        ("Beløb", ["1.234", "2,5"], "1234"),
        ("Beløb", ["1.234", "2.5", "3.25"], "1.234"),
        ("Beløb", ["1.234", "21.820", "676,5"], "1234"),
        ("Beløb", [*(f"1.{n}" for n in range(234, 334)), *(f"0.{n}" for n in range(100, 110))], "1.234"),
        ("Beløb", ["1.205E+02"], "1.205E+02"),
        ("Dato", ["45779,5"], "2025-05-02T12:00:00"),
        ("Beløb", ["1.234,-", "2.5"], "1234"),
        ("Beløb", ["kr. 1.234,-", "5"], "1234"),
        ("Beløb", ["1,234", "0,123"], "1.234"),
        ("Beløb", ["1,234", "1,234,567"], "1234"),
        ("Dato", ["01/02/2024", "13/02/2024"], "2024-02-01"),
        ("Dato", ["01/02/2024", "02/13/2024"], "2024-01-02"),
        ("Dato", ["01-02-2024"], "2024-02-01"),
        ("Dato", ["25-okt-22 14.30"], "2022-10-25T14:30:00"),
    ],
)
def test_the_rest_of_a_column_shows_how_a_value_is_meant(header, cells, expected):
    assert read("\n".join([f"Gård;{header}", *(f"A;{cell}" for cell in cells)]), ["Gård"])[0][header] == expected


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Beløb", ["1.234", "5"]),
        ("Beløb", ["1.234", "2.5"]),
        ("Beløb", ["1.234", "2.345", "1,234.5"]),
        ("Beløb", ["1.234", "2,5", "2.5"]),
        ("Dato", ["01/02/2024"]),
    ],
)
def test_a_value_with_two_readings_is_refused_by_row(header, cells):
    with pytest.raises(ReadError, match=f"Row 2 has {cells[0]} under {header}"):
        read("\n".join([f"Gård;{header}", *(f"A;{cell}" for cell in cells)]), ["Gård"])


def test_a_later_block_that_contradicts_the_decimal_mark_is_refused(monkeypatch):
    monkeypatch.setattr(sheets, "BLOCK_CELLS", 8)
    with pytest.raises(ReadError, match=r"Row 2 has 1\.234"):
        read("Gård;Beløb\nA;1.234\nA;2.5\nA;1\nA;2,5")


def test_cells_of_every_type_are_text_and_a_number_cell_has_one_reading():
    cells = [1.234, date(2024, 2, 1), datetime(2024, 2, 1, 13, 30), 12345674.0, 2e-06, 0.1 + 0.2, True, "a & <b>"]  # noqa: DTZ001
    (row,) = read(workbook({"A": [["Beløb", *"bcdefgh"], cells]}), ["Beløb"])
    assert list(row.values()) == [
        "1.234",
        "2024-02-01",
        "2024-02-01T13:30:00",
        "12345674",
        "0.000002",
        "0.3",
        "true",
        "a & <b>",
    ]


def test_a_date_cell_that_has_lost_its_style_is_still_a_date():
    assert read(workbook({"A": [["Gård", "Dato"], ["Søby", 45323]]}), ["Gård"])[0]["Dato"] == "2024-02-01"


def test_a_workbook_that_counts_days_from_1904_is_obeyed():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"date_1904": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["Dato", (date(2024, 2, 1) - date(1904, 1, 1)).days])
    assert read(file.getvalue(), ["Dato"]) == [{"Dato": "2024-02-01"}]


def test_cells_without_addresses_styled_text_and_errors_are_read():
    def text(*runs):
        return f'<x:c t="inlineStr"><x:is>{"".join(f"<x:r><x:t>{run}</x:t></x:r>" for run in runs)}</x:is></x:c>'

    error, formula = '<x:c t="e"><x:v>#N/A</x:v></x:c>', "<x:c><x:f>1+1</x:f></x:c>"
    book = with_sheet(f"<x:row>{text('Gård')}{text('Be', 'løb')}</x:row><x:row>{error}{formula}</x:row>")
    assert read(book) == [{"Gård": "#N/A", "Beløb": "#FORMULA"}]


def test_a_real_workbook_in_small_windows_agrees_with_calamine(real_data, monkeypatch):
    monkeypatch.setattr(xlsx, "WINDOW_BYTES", 200_000)
    path = real_data / "subsidies/Deminimis_stoette.xlsx"
    header, *rows = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
    expected = [
        [str(cell).strip().removesuffix(".0" * isinstance(cell, float)) or None for cell in row] for row in rows
    ]
    assert [list(row.values()) for row in read(path, header)] == expected


def test_a_cell_merged_down_a_column_is_refused():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Gård", "Beløb"])
        sheet.merge_range("A2:A3", "Søby")
        sheet.write_column(1, 1, [1, 2])
    with pytest.raises(ReadError, match="Row 2 has a cell that is merged"):
        read(file.getvalue())


def test_a_pdf_cell_is_placed_by_its_position():
    header = [(50, 700, "Gård"), (200, 700, "2022"), (260, 700, "2023"), (320, 700, "2024")]
    pages = [[*header, (50, 680, "Ny Søby"), (300, 680, "7")], [(50, 700, "Lund"), (210, 700, "12"), (330, 700, "3")]]
    assert [list(row.values()) for row in read(pdf(pages), ["Gård"])] == [
        ["Ny Søby", None, "7", None],
        ["Lund", "12", None, "3"],
    ]


def test_a_pdf_row_with_a_plan_year_is_not_taken_for_a_page_number():
    page = [(50, 700, "Gård"), (200, 700, "Planår"), (50, 680, "Søby"), (200, 680, "2023/24"), (200, 30, "1/1")]
    assert read(pdf([page]), ["Gård"]) == [{"Gård": "Søby", "Planår": "2023/24"}]


def test_a_file_without_the_headers_says_what_it_has_but_no_cpr_number():
    with pytest.raises(ReadError, match=r"f: expected the headers gaard, BELOEB, but saw Navn, Sag \[CPR\]"):
        read("Navn;Sag 010101-9996\n1;2")


ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
BOMBS = {
    "200 times its own size": lambda: zipped({"a.csv": bytes(40 << 20)}),
    "DOCTYPE": lambda: with_sheet(
        "<x:row><x:c><x:v>&e9;</x:v></x:c></x:row>", f'<!DOCTYPE a [<!ENTITY e0 "ha">{ENTITIES}]>'
    ),
    "limit is 1,000 columns": lambda: with_sheet('<x:row r="1048576"><x:c r="XFD1048576"><x:v>1</x:v></x:c></x:row>'),
    "128 MB of text": lambda: workbook({"A": [["x" * 30_000] * 100] * 100}, shared_strings=True),
    "limit of 1 MB": lambda: b"a," * 2**20,
    "unpacks to over the limit": lambda: b"%PDF-1.4\nstream\n" + zlib.compress(bytes(40 << 20)),
    "damaged": lambda: workbook({"A": [["Gård", "Beløb"]]})[:-100],
}


CAPPED = """
import resource, sys
from pathlib import Path
from landbruget.readers.tables import read_table
from landbruget.runtime.errors import ReadError
resource.setrlimit(resource.RLIMIT_DATA, (768 << 20, 768 << 20))
for path in map(Path, sys.argv[1:]):
    try:
        print("read", list(read_table(path, "f", ["Gård", "Beløb"])))
    except ReadError as error:
        print(error)
"""


def test_bombs_are_refused_under_a_memory_cap(tmp_path):
    paths = [tmp_path / str(number) for number in range(len(BOMBS))]
    for path, make in zip(paths, BOMBS.values(), strict=True):
        path.write_bytes(make())
    # Address space that an allocator or a thread pool only reserves would count against the cap.
    frugal = {"ARROW_DEFAULT_MEMORY_POOL": "system", "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    said = subprocess.check_output([sys.executable, "-c", CAPPED, *paths], env=os.environ | frugal, text=True)
    for expected, line in zip(BOMBS, said.splitlines(), strict=True):
        assert expected in line


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "large.csv").open("wb") as file:
        file.truncate(1 << 40)
    with pytest.raises(ReadError, match="limit of 256 MB"):
        read(tmp_path / "large.csv")
