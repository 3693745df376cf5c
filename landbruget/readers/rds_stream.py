"""The bytes inside an .rds file, however R compressed it."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from typing import IO, Any

from landbruget.runtime.errors import ReadError

BLOCK_BYTES = 2**20
MAX_BYTES = 16 * 2**30
BINARY = b"X\n"
OPENERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZ": bz2.open,
    b"\xfd7": lzma.open,
    BINARY: lambda file: file,
}
"""By the first two bytes."""


def blocks(file: IO[bytes]) -> Iterator[bytes]:
    """Yield the file's bytes, decompressed."""
    opener = OPENERS.get(file.read(2))
    file.seek(0)
    try:
        if not opener or not (block := (stream := opener(file)).read(BLOCK_BYTES)).startswith(BINARY):
            raise ReadError("Expected an .rds file as R's saveRDS writes it, but it starts otherwise. Check the file.")
        while block:
            if stream.tell() > MAX_BYTES:
                raise ReadError(f"The .rds file unpacks to over the limit of {MAX_BYTES >> 30} GB. Split it.")
            yield block
            block = stream.read(BLOCK_BYTES)
    except (OSError, EOFError, zlib.error, lzma.LZMAError):
        raise ReadError("The .rds file stops partway or is damaged. Download it again.") from None
