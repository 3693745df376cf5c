"""Writes a table as R's saveRDS writes a data frame."""

import gzip
import io
import struct
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

UTF8_TEXT, MISSING_TEXT = 0x8009, struct.pack(">ii", 9, -1)
MISSING_NUMBER = 0x7FF00000000007A2
SYMBOL, TAGGED_PAIR, INTEGERS, NUMBERS, STRINGS, CLASSED_LIST, END = 1, 0x402, 13, 14, 16, 0x313, 254


def rds(table: pa.Table) -> bytes:
    """Return a table as a gzipped .rds file."""
    packed = io.BytesIO()
    with gzip.GzipFile(fileobj=packed, mode="wb", compresslevel=1, mtime=0) as file:
        file.write(b"X\n" + _ints(3, 0x40400, 0x30500, 5) + b"UTF-8" + _ints(CLASSED_LIST, table.num_columns))
        for column in table.columns:
            file.writelines(_column(column))
        attributes = {
            "names": _strings(table.column_names),
            "class": _strings(["data.frame"]),
            "row.names": _ints(INTEGERS, 2, -(2**31), -len(table)),
        }
        file.writelines(_ints(TAGGED_PAIR, SYMBOL) + _text(name) + value for name, value in attributes.items())
        file.write(_ints(END))
    return packed.getvalue()


def _ints(*numbers: int) -> bytes:
    return struct.pack(f">{len(numbers)}i", *numbers)


def _text(text: str | None) -> bytes:
    return MISSING_TEXT if text is None else _ints(UTF8_TEXT, len(text.encode())) + text.encode()


def _strings(texts: Sequence[str]) -> bytes:
    return _ints(STRINGS, len(texts)) + b"".join(map(_text, texts))


def _column(column: pa.ChunkedArray) -> Iterator[bytes]:
    kind = getattr(column.type, "value_type", column.type)
    yield _ints(STRINGS if kind == pa.string() else NUMBERS, len(column))
    for start in range(0, len(column), 100_000):
        values = column.slice(start, 100_000).cast(kind).combine_chunks()
        if kind == pa.string():
            coded = values.dictionary_encode(null_encoding="encode")
            written = np.array([_text(text) for text in coded.dictionary.to_pylist()], object)
            yield b"".join(written[coded.indices.to_numpy()])
        else:
            numbers = values.cast(pa.float64()).to_numpy(zero_copy_only=False)
            yield np.where(np.isnan(numbers), MISSING_NUMBER, numbers.view(np.int64)).astype(">i8").tobytes()
