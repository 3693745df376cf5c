"""A table in a PDF with text. An empty cell leaves no trace in the text, so cells are placed by position."""

import io
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import pdfplumber
from pdfplumber.utils.clustering import cluster_objects
from pdfplumber.utils.exceptions import MalformedPDFException, PdfminerException

from landbruget.readers.cells import Block, Sheet
from landbruget.runtime.errors import ReadError

Phrase = dict[str, Any]

MAX_PAGES = 2_000
MAX_STREAM_BYTES = 32 * 2**20
FIRST_PAGES = 3
WIDEST_SPACE = 0.65
PAGE_NUMBER = r"(?i)(side|page) \d+( (af|of) \d+)?|{} ?(/|af) ?\d+"
"""Without a word before it, it must be the number of this page, since a cell may say `2023/24`."""
PAGE_COUNT = re.compile(r"(?i)\b(?:side|page) \d+ (?:af|of) (\d{1,4})\b")


def sheet(body: bytes, is_header: Callable[[Sequence[str]], bool]) -> Sheet:
    """Read a PDF's table as one sheet."""
    blank_pages, shortfalls = list[int](), list[str]()
    blocks = _blocks(body, is_header, blank_pages, shortfalls)
    return Sheet(None, blocks, blank_pages=blank_pages, shortfalls=shortfalls, unit="Page")


def _blocks(
    body: bytes, is_header: Callable[[Sequence[str]], bool], blank_pages: list[int], shortfalls: list[str]
) -> Iterator[Block]:
    """A block for each page. Rows are numbered by their page."""
    _check_streams(body)
    header: list[Phrase] = []
    titles: set[str] = set()
    try:
        with pdfplumber.open(io.BytesIO(body)) as pdf:
            if len(pdf.pages) > MAX_PAGES:
                raise ReadError(f"It has {len(pdf.pages):,} pages, above the limit of {MAX_PAGES:,}. Split it.")
            for number, page in enumerate(pdf.pages, 1):
                words = page.extract_words()
                lines = _lines(words, number)
                page.close()
                stated = max(map(int, PAGE_COUNT.findall(" ".join(_texts(words)))), default=0)
                if stated > len(pdf.pages):
                    shortfalls.append(f"Page {number} says that there are {stated} pages, but it has {len(pdf.pages)}")
                blank_pages += [] if lines else [number]
                top = next((i for i, line in enumerate(lines) if is_header(_texts(line))), len(lines))
                above, below = lines[:top], lines[top:]
                if not header:
                    rows = list(map(_texts, above))
                    titles.update(map(_wording, above))
                else:
                    # Above a later page's header stands a running title, or the end of the rows from the page before.
                    kept = (line for line in above if not below or (_has_figure(line) and _wording(line) not in titles))
                    rows = [_placed(line, header, number) for line in kept]
                # Columns may move between pages.
                header = below[0] if below else header
                rows += [_placed(line, header, number) for line in below]
                yield Block.of_rows(rows, [number] * len(rows))
                if not header and number == FIRST_PAGES:
                    return
    except (PdfminerException, MalformedPDFException):
        raise ReadError("Expected a PDF, but it is damaged or locked with a password. Get it anew.") from None


def _has_figure(line: Sequence[Phrase]) -> bool:
    return any(re.search(r"\d", text) for text in _texts(line))


def _wording(line: Sequence[Phrase]) -> str:
    return "\t".join(_texts(line))


def _check_streams(body: bytes) -> None:
    """Refuse a stream that unpacks to too much, since the library unpacks each in full."""
    view = memoryview(body)
    for found in re.finditer(rb"(?<!end)stream\r?\n", body):
        try:
            unpacked = zlib.decompressobj().decompress(view[found.end() : found.end() + 2**20], MAX_STREAM_BYTES)
        except zlib.error:
            continue
        if len(unpacked) == MAX_STREAM_BYTES:
            raise ReadError(f"A part of it unpacks to over the limit of {MAX_STREAM_BYTES >> 20} MB. Get it anew.")


def _lines(words: list[Phrase], page: int) -> list[list[Phrase]]:
    """Group words into lines of phrases. Words that are no more than a space apart make one phrase."""
    lines = []
    for line in cluster_objects(words, "top", 3):
        phrases: list[Phrase] = []
        for word in sorted(line, key=lambda word: word["x0"]):
            if phrases and word["x0"] - phrases[-1]["x1"] < WIDEST_SPACE * word["height"]:
                phrases[-1] = {**phrases[-1], "text": f"{phrases[-1]['text']} {word['text']}", "x1": word["x1"]}
            else:
                phrases.append(word)
        lines.append(phrases)
    if lines and len(lines[-1]) == 1 and re.fullmatch(r"\d{1,4}", lines[-1][0]["text"]):
        lines.pop()
    return [line for line in lines if not any(re.fullmatch(PAGE_NUMBER.format(page), text) for text in _texts(line))]


def _texts(line: Sequence[Phrase]) -> list[str]:
    return [phrase["text"] for phrase in line]


def _placed(line: Sequence[Phrase], header: Sequence[Phrase], page: int) -> list[str]:
    row = [""] * len(header)
    for phrase in line:
        column = _column(phrase, header)
        if row[column] and not phrase["text"][0].isalpha():
            raise ReadError(
                f"On page {page}, two cells stand under {header[column]['text']}. Ask for it as a workbook."
            )
        row[column] = f"{row[column]} {phrase['text']}"
    return row


def _column(phrase: Phrase, header: Sequence[Phrase]) -> int:
    """The header above it. Between two, a number is set to the right of its own, and a text to the left."""
    above = [i for i, title in enumerate(header) if min(phrase["x1"], title["x1"]) > max(phrase["x0"], title["x0"])]
    before = sum(title["x1"] <= phrase["x0"] for title in header)
    if above:
        return above[0]
    return min(before, len(header) - 1) if phrase["text"][0].isalpha() else max(before - 1, 0)
