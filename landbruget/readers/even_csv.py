"""Reads a CSV file with Arrow, if it is as regular as a program writes it.

Any other file is left to Python's reader, which is slower but can tell what is wrong with a line.
"""

import csv
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.csv import ConvertOptions, ParseOptions, ReadOptions, read_csv

from landbruget.readers.cells import Block, readable


def even_blocks(text: bytes, separator: str, block_cells: int, max_lines: int) -> Iterator[Block] | None:
    """Return the blocks of a file in which every line is one whole row of the same width, or else None."""
    ends = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n")) + 1
    if not 0 < len(ends) < max_lines or np.diff(ends, prepend=0).max() > csv.field_size_limit():
        return None
    width = len(next(csv.reader([text[: ends[0]].decode().replace("\r", "")], delimiter=separator)))
    mark = f"\\x{ord(separator):02x}"
    cell = f'(?:"(?:[^"\\r\\n]|"")*"|[^"{mark}\\r\\n]*)'
    rows = f"\\A(?:{cell}(?:{mark}{cell}){{{width - 1}}}\\r?\\n)+\\z"
    if not 1 < width <= 200 or not pc.match_substring_regex(pa.array([text], pa.large_binary()), rows)[0].as_py():
        return None
    height, starts = block_cells // (width + 1) + 1, [0, *ends]
    parts = ((first, min(first + height, len(ends))) for first in range(0, len(ends), height))
    return (_block(text[starts[first] : starts[last]], separator, width, first) for first, last in parts)


def _block(text: bytes, separator: str, width: int, lines_above: int) -> Block:
    names = list(map(str, range(width)))
    table = read_csv(
        pa.py_buffer(text),
        ReadOptions(column_names=names, use_threads=False, block_size=len(text) + 1),
        ParseOptions(delimiter=separator),
        ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
    texts, rows = pa.concat_arrays([chunk for column in table for chunk in column.chunks]), np.arange(len(table))
    places = np.tile(rows, width), np.arange(width).repeat(len(rows))
    block = Block.of(readable(texts), *places, lines_above + 1 + rows, np.zeros(len(texts), bool))
    return replace(block, widths=np.full(len(block), width))
