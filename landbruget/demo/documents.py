"""Writes workbooks and PDFs whose bytes are the same on every run."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import pyarrow as pa
import xlsxwriter

Row = Sequence[Any]
Placed = tuple[float, float, str]
"""A text's left edge and baseline, in points from the lower left corner."""

LETTER_WIDTH = 4.8


def rows(columns: Mapping[str, Any]) -> Iterator[Row]:
    """Yield the headers, and then the rows."""
    yield list(columns)
    for batch in pa.table(dict(columns)).to_batches(10_000):
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)


def workbook(sheets: Mapping[str, Iterable[Row]], *, shared_strings: bool = False) -> bytes:
    """Return an .xlsx file. `shared_strings` stores text as Excel does, but holds it all in memory."""
    file = io.BytesIO()
    options = {"constant_memory": not shared_strings, "default_date_format": "dd-mm-yyyy", "strings_to_urls": False}
    with xlsxwriter.Workbook(file, options) as book:
        book.set_properties({"created": datetime(2026, 1, 1, tzinfo=UTC)})
        for name, content in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(content):
                sheet.write_row(number, 0, row)
    return file.getvalue()


def pdf(pages: Sequence[Iterable[Placed]]) -> bytes:
    """Return a PDF with text at given positions, in Courier, whose letters are all LETTER_WIDTH wide."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 595 842] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Courier /Encoding /WinAnsiEncoding >>",
    ]
    for page in pages:
        stream = "\n".join(
            f"BT /F 8 Tf {x:.1f} {y:.1f} Td <{text.encode('cp1252').hex()}> Tj ET" for x, y, text in page
        )
        objects += [
            f"<< /Type /Page /Parent 2 0 R /Resources << /Font << /F 3 0 R >> >> /Contents {len(objects) + 2} 0 R >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    body, index = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{each}\nendobj\n"
    return f"{body}{index}trailer\n<< /Size {len(objects) + 1} /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF\n".encode()
