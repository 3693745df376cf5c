"""Finds the rows of a partition that the last upload did not send, by their hashes.

Reading geometry is most of that work, so a file's hashes are recorded as it is read and cached in the home for the next
upload. The cache can be deleted at any time: the hashes are then computed again from the lake's file.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
from duckdb.func import PythonUDFType
from numpy.typing import NDArray

from landbruget.lake.lake import Lake
from landbruget.query.public import public_rows
from landbruget.runtime import duck
from landbruget.runtime.files import atomic_write
from landbruget.runtime.hashing import short_hash
from landbruget.schema.tables import Table

Hashes = NDArray[np.uint64]


@contextmanager
def unsent_rows(
    con: duck.Connection, lake: Lake, table: Table, partition: str, old: str | None, new: str
) -> Iterator[str]:
    """Yield a table expression over the rows of the file `new` that `old` lacks. Read it once, to its end."""
    digest = duck.row_hash({column.quoted: column.type for column in table.public_columns})
    folder = lake.home.folder(f"digests/{_name(lake.name, table.name, partition)}")
    before, after = (folder / _name(file, digest) for file in (old or "", new))
    known: Hashes = np.empty(0, np.uint64)
    if old:
        try:
            known = np.fromfile(before, np.uint64)
        except FileNotFoundError:
            query = f"SELECT {digest} AS h FROM {public_rows(table, lake.file(old))}"
            known = np.sort(con.execute(query).fetchnumpy()["h"])
    seen = [known[:0]]

    def is_new(column: pa.ChunkedArray) -> pa.Array:
        hashes = column.to_numpy().copy()
        seen.append(hashes)
        if not len(known):
            return pa.repeat(True, len(hashes))
        return pa.array(known.take(known.searchsorted(hashes), mode="clip") != hashes)

    con.create_function("is_new", is_new, ["UBIGINT"], "BOOLEAN", type=PythonUDFType.ARROW, side_effects=True)
    yield f"(FROM {public_rows(table, lake.file(new))} WHERE is_new({digest}))"
    con.remove_function("is_new")
    _forget_all_but(folder, before)
    with atomic_write(after) as temporary:
        np.sort(np.concatenate(seen)).tofile(temporary)


def _name(*parts: str) -> str:
    return short_hash(repr(parts), 24)


def _forget_all_but(folder: Path, kept: Path) -> None:
    for file in folder.glob("?" * len(kept.name)):
        if file != kept:
            file.unlink(missing_ok=True)
