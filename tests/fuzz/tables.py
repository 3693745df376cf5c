"""Cases for the readers of workbooks, CSV files and R's data frames."""

import csv
import gzip
import io
import re
import struct
import warnings
import zipfile
from contextlib import suppress
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import cache, partial
from unicodedata import normalize

import pandas as pd
import pyarrow as pa
import rdata
from lxml import etree
from python_calamine import CalamineWorkbook

from landbruget.demo import documents
from landbruget.demo.rds import rds as write_rds
from landbruget.readers.rds import read_rds
from landbruget.readers.sheets import sheets
from landbruget.readers.tables import read_table
from tests.fuzz import damage
from tests.fuzz.references import or_none
from tests.readers.test_rds import FRAMES, by_r, framed

HEADERS = ["Gård", "Beløb", "Dato"]
ROWS = [HEADERS, ["Søby & <Co>", 1234.5, date(2024, 2, 1)], [" Å ", -7, True], [], ["Søby", None, "=1+1", 1e-9]]
XLSX_NAMES = (("row", "c", "v", "t", "is", "f", "si", "r", "rPh", "mergeCell"), ("r", "t", "s", "date1904", "state"))
NO_CELLS = r"((?!(row|c|v|f|is|t|si|r|rPh|sheetData) )\S+ )*"
CONTENTS = {"sheetData": "(row )*", "row": "(c )*", "c": "(f )?(v |is )?", "is": "t ", "si": "t ", "sst": "(si )*"}
CONTENTS |= {"worksheet": f"{NO_CELLS}sheetData {NO_CELLS}", "v": "", "t": "", "f": ""}
DAYS = ("%Y-%m-%d", "%d-%m-%Y", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%y", "%d. %b %Y", "%B %d, %Y")


@cache
def _parts(shared):
    book = zipfile.ZipFile(io.BytesIO(documents.workbook({"Ark1": ROWS}, shared_strings=shared)))
    return {name: book.read(name) for name in book.namelist() if "theme" not in name}


def xlsx(rng):
    parts = dict(_parts(rng.random() < 0.5))
    name = rng.choice([name for name in parts if name.startswith("xl/")] + ["xl/worksheets/sheet1.xml"] * 8)
    parts[name] = damage.either(parts[name], rng, damage.in_xml, *XLSX_NAMES)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", rng.choice([0, 8, 8, 12, 14])) as archive:
        for each, content in parts.items():
            archive.writestr(zipfile.ZipInfo(each), content, archive.compression)
    body = damage.in_bytes(file.getvalue(), rng) if rng.random() < 0.1 else file.getvalue()
    return body, partial(_check_xlsx, body, parts, name)


def _check_xlsx(body, parts, damaged):
    blocks = [block for sheet in sheets(body, bool) for block in sheet.blocks]
    ours = [(b.lines[n] - 1, i, text) for b in blocks for n in range(len(b)) for i, text in enumerate(b.row(n)) if text]
    if (theirs := _by_calamine(body, parts[damaged]) if _is_regular(parts[damaged], damaged) else None) is not None:
        theirs = {(n, i): cell for n, row in enumerate(theirs) for i, cell in enumerate(row) if str(cell).strip()}
        ours = [each for each in ours if each[2] != "#FORMULA"]
        for (*_, text), cell in zip(ours, theirs.values(), strict=True):
            assert _same_cell(text, cell), (text, cell)
        assert [column for _, column, _ in ours] == [column for _, column in theirs], "columns differ"
    _read_table(body)
    return theirs is not None


@or_none
def _is_regular(part, name):
    """Readers are free to differ on elements in the wrong place, and they find the other parts in other ways."""
    root = etree.fromstring(part)
    assert not re.search(rb'.<[!?]|<v[^<]*&|"inlineStr"[^<]*(<f>[^<]*</f>)?<v', part), "calamine cuts or drops these"
    assert all(re.fullmatch("[A-Z]+" + c.getparent().get("r"), c.get("r")) for c in root.iter("{*}c"))
    for element in root.iter():
        inner = "".join(f"{etree.QName(each).localname} " for each in element)
        assert re.fullmatch(CONTENTS.get(etree.QName(element).localname, NO_CELLS), inner)
        assert element.tag.startswith("{")
    return "sheet1" in name or "Strings" in name


def _by_calamine(body, damaged):
    """It sizes a sheet by its farthest cell and its texts by their stated count, so it is spared large ones."""
    if re.search(rb' (r|ref|\w*ount)="[^"]*(\d{4}|[A-Za-z]{3}|-)', damaged):
        return None
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(body))
        (name,) = book.sheet_names
        return book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
    except BaseException as error:  # Its panics are no Exception.
        if isinstance(error, KeyboardInterrupt):
            raise
        return None


def _same_cell(text, cell):
    if isinstance(cell, str):
        return text == normalize("NFC", cell).strip()
    if isinstance(cell, bool):
        return text == str(cell).lower()
    if isinstance(cell, int | float):
        return float(text) == cell or repr(float(text)) == repr(cell) == "nan"
    # The two differ on times of day, and on the days round Excel's 29 February 1900.
    return not isinstance(cell, date) or isinstance(cell, datetime) or cell.year < 1905 or text == str(cell)


def _read_table(body):
    tables = [records.rows for records in read_table(body, "file", HEADERS, HEADERS[1:2], HEADERS[2:])]
    for table in tables:
        table.validate(full=True)
    return [row for table in tables for row in table.to_pylist()]


def csv_tables(rng):
    """Known values in one of the ways that people write them, and for half of the cases damaged."""
    truth = [
        (
            rng.choice(["Søby", 'Å; "B", C', "to\nlinjer", "Gård 7"]),
            Decimal(rng.randint(-(10 ** (digits := rng.randint(1, 9))), 10**digits)).scaleb(-rng.randint(0, 4)),
            date(1990, 1, 1) + timedelta(rng.randrange(15_000)),
        )
        for _ in range(rng.randint(1, 6))
    ]
    group, mark = rng.choice([(".", ","), (",", "."), (" ", ","), ("\u00a0", ","), ("'", "."), ("", ","), ("", ".")])
    dress, day = rng.choice(["{}", "{}", "kr. {}", "{} DKK", " {} "]), rng.choice(DAYS)
    marks = str.maketrans({",": group, ".": mark, "-": rng.choice("--−")})
    rows = [HEADERS, *([name, dress.format(f"{n:,f}".translate(marks)), f"{d:{day}}"] for name, n, d in truth)]
    rows = [["Oversigt"], []] * rng.randrange(2) + rows + [["I alt", "1", ""]] * rng.randrange(2)
    if (harm := rng.random()) < 0.25:
        row = rng.choice([row for row in rows if row])
        row[:] = [*row[:-1], "".join(rng.choices([*damage.WORDS, *damage.NUMBERS, *"-./ :", "maj"], k=5))][::-1]
    text = io.StringIO()
    csv.writer(text, delimiter=rng.choice(";,\t|"), lineterminator=rng.choice(["\r\n", "\n"])).writerows(rows)
    body = text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))
    body = damage.in_bytes(body, rng) if 0.25 <= harm < 0.5 else body
    return body, partial(_check_csv, body, truth if harm >= 0.5 else None)


def _check_csv(body, truth):
    rows = _read_table(body)
    if truth:
        read = [(name, Decimal(number), date.fromisoformat(day)) for name, number, day in map(dict.values, rows)]
        assert read == truth, (read, truth)
    return bool(truth)


@cache
def _frames():
    ours = pa.table({"text": ["Sø", None, "", "Sø"], "number": [0.015, 88e6, None, 1e-9]})
    altreps = (by_r("altrep_" + name) for name in ("compact_intseq", "compact_realseq", "wrap_real", "deferred_string"))
    frames = (by_r(f"dataframe{kind}", version) for kind in FRAMES for version in (2, 3))
    return [gzip.decompress(write_rds(ours))] * 4 + [*frames, *map(framed, altreps)]


def rds(rng):
    body = bytearray(rng.choice(_frames()))
    for _ in range(rng.choice([1, 1, 2])):
        at = rng.choice([found.start() for found in re.finditer(rb"\0\0[\0-\4].", body, re.DOTALL)])
        number = rng.choice([*range(-2, 27), 238, 254, 255, 511, 0x20D, 0x402, 10**6, 4 * 10**8, 2**31 - 1, -(2**31)])
        body[at : at + 4] = struct.pack(">i", number) if rng.random() < 0.6 else body[at : at + 4]
    if doubles := [found.start() for found in re.finditer(rb"[?@].\0{6}", body, re.DOTALL) if rng.random() < 0.1]:
        body[doubles[0] : doubles[0] + 8] = struct.pack(">d", float(rng.choice([*damage.NUMBERS, "4e8"])))
    body = damage.in_bytes(body, rng) if rng.random() < 0.4 else bytes(body)
    body = damage.in_bytes(gzip.compress(body, mtime=0), rng) if rng.random() < 0.05 else body
    return body, partial(_check_rds, body)


def _check_rds(body):
    batches = [records.rows for records in read_rds(io.BytesIO(body))]
    for batch in batches:
        batch.validate(full=True)
    if re.search(rb"\x80\0\0\0(?!\0\0|\xff\xff)", body.partition(b"row.names")[2]):
        return False  # rdata would fill memory with so many row names.
    frame = None
    with suppress(Exception), warnings.catch_warnings(action="error"):
        frame = rdata.read_rds(io.BytesIO(body), default_encoding="utf-8")
    # It goes by the row names, which we do not read, and stretches a lone value to fit them.
    if not isinstance(frame, pd.DataFrame) or frame.empty or sum(map(len, batches)) == 1:
        return False
    assert sum(map(len, batches)) == len(frame), "rows differ"
    for place, (_, values) in enumerate(frame.items() if batches else ()):
        # It gives a factor's codes if the flag that marks an object is damaged.
        if b"levels" in body and place == 0 and pd.api.types.is_integer_dtype(values):
            continue
        for text, value in zip(pa.concat_tables(batches)[place].to_pylist(), values, strict=True):
            if pd.isna(value):
                assert text is None, text
            elif isinstance(value, str):
                # It believes a label that calls UTF-8 Latin-1.
                assert value in (text, text.encode().decode("latin-1")), (text, value)
            else:
                assert float({"true": 1, "false": 0}.get(text, text)) == value, (text, value)
    return True
