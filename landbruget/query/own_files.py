"""Reads a user's own workbook, CSV file or map as a table, for one query. Nothing of it is stored in the lake."""

import re
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from landbruget.readers import files
from landbruget.readers.any_table import is_cvr_title, read_any_table
from landbruget.readers.archives import member_names
from landbruget.runtime import duck
from landbruget.runtime.errors import ReadError, UsageError
from landbruget.runtime.text import counted
from landbruget.schema import macros
from landbruget.schema.names import distinct, plain, without_cpr


@dataclass(frozen=True)
class OwnFile:
    """A file's rows under the name that a query uses for them."""

    name: str
    path: Path
    rows: pa.Table
    is_map: bool
    """Its last column is `geometry`, as WKB in the lake's coordinate system."""
    notes: list[str]

    @property
    def summary(self) -> str:
        """What was read, and what the user should know of it."""
        read = f"{counted(len(self.rows), 'row')} of {self.path.name}, with {', '.join(self.rows.column_names)}."
        return without_cpr(" ".join([f"{self.name}: {read}", *self.notes]))

    def add_to(self, con: duck.Connection) -> None:
        """Create it as a temporary table."""
        shapes = "REPLACE (ST_GeomFromWKB(geometry) AS geometry)" * self.is_map
        con.register("own file", self.rows)
        con.execute(f'CREATE TEMP TABLE {duck.quote(self.name)} AS SELECT * {shapes} FROM "own file"')
        con.unregister("own file")


def read_own_files(arguments: Iterable[str]) -> list[OwnFile]:
    """Read each `NAME=FILE`, where `FILE#PART` chooses a sheet or a layer."""
    read: dict[str, OwnFile] = {}
    for argument in arguments:
        name, _, place = argument.partition("=")
        if not (place and re.fullmatch(r"[^\W\d]\w*", name)) or name.lower() in read:
            raise UsageError("Expected --with NAME=FILE, such as mine=firms.xlsx, with one word as each file's NAME.")
        file, _, part = (place, "", "") if Path(place).expanduser().is_file() else place.rpartition("#")
        if not (path := Path(file or place).expanduser()).is_file():
            raise UsageError(without_cpr(f"There is no file at {path}. Check the path after --with {name}=."))
        try:
            read[name.lower()] = _read(name, path, part or None)
        except ReadError as error:
            raise ReadError(without_cpr(f"{path.name}: {str(error).removeprefix(f'{path.name}: ')}")) from None
    return list(read.values())


def _read(name: str, path: Path, part: str | None) -> OwnFile:
    notes: list[str] = []
    members = member_names(path) if path.suffix.lower() == ".zip" and zipfile.is_zipfile(path) else [path.name]
    if is_map := any(Path(member).suffix.lower() in files.READERS for member in members):
        from landbruget.overlay.read import read_map

        rows = read_map(path, part, notes)
    else:
        rows = read_any_table(path, part, notes)
    return OwnFile(name, path, _with_cvr_numbers(rows, notes), is_map, notes)


def _with_cvr_numbers(rows: pa.Table, notes: list[str]) -> pa.Table:
    """Write each column of CVR numbers as the lake does, and rename the main one to `cvr`."""
    names, numbers = rows.column_names, []
    with duck.connect() as con:
        macros.install(con, spatial=False)
        for place, title in enumerate(names):
            if "cvr" not in plain(title):
                continue
            con.register("typed", pa.table({"text": rows[place]}))
            # A spreadsheet may have put a mark between the thousands.
            read = con.sql(r"""
                SELECT read_cvr(regexp_replace(trim(text::VARCHAR), '^(\d\d)[.,](\d{3})[.,](\d{3})$', '\1\2\3')) AS cvr,
                    is_valid_cvr(cvr) AS is_valid, coalesce(trim(text::VARCHAR), '') <> '' AS is_filled
                FROM typed""").to_arrow_table()
            valid, filled = (read[flag].combine_chunks().true_count for flag in ("is_valid", "is_filled"))
            # A header such as `Navn i CVR` is not about the number.
            if is_cvr_title(title) or 2 * valid > filled:
                rows = rows.set_column(place, title, read["cvr"])
                numbers.append(place)
                if invalid := filled - valid:
                    notes.append(f"{title} has {counted(invalid, 'value')} that no firm can have as its CVR number.")
    if numbers:
        main = min(numbers, key=lambda place: (names[place].lower() != "cvr", not is_cvr_title(names[place])))
        names[main] = "cvr"
    return rows.rename_columns(distinct(names))
