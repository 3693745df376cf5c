"""Layouts: the shapes in which agencies send a table, each known by its headers."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from landbruget.schema.columns import Code, Column, Text, row_id
from landbruget.schema.names import plain
from landbruget.schema.tables import Table

Row = dict[str, str | None]

FILE_ID = Code("file_id", "file_id", doc="The file that brought the row. It stays the same in the file's next version.")
FILE_NAME = Text("file_name", "file_name", doc="That file's name.", personal=True)
NOT_A_ROW = "nothing but a note or sums"
FIGURES, DATES = ("DOUBLE", "BIGINT", "INTEGER"), ("DATE", "TIMESTAMP")


def typed_headers(table: Table) -> tuple[list[str], list[str]]:
    """Return the headers of a table's numbers, and those of its dates."""
    numbers, dates = ([name for c in table.columns if c.type in kinds for name in c.wire] for kinds in (FIGURES, DATES))
    return numbers, dates


def file_columns(*columns: Column, known_by: Sequence[str]) -> tuple[Column, ...]:
    """Return the columns of a table that is loaded from files.

    Rows of two files that agree in `known_by` are repeats.
    """
    named = {column.name: column for column in columns}
    doc = f"A hash of {', '.join(known_by)}. Rows of a file that share it end in ~2, ~3."
    return (*columns, FILE_ID, FILE_NAME, replace(row_id(*(named[name] for name in known_by)), doc=doc))


def known_by(table: Table) -> list[Column]:
    """Return the columns that `file_columns` made a table's `row_id` of."""
    return [column for column in table.columns if column.quoted in (table.column("row_id").sql or "")]


@dataclass(frozen=True)
class Layout:
    """One shape in which an agency sends a table.

    A header stands for the column that has it as a wire name. Patterns are matched against plain headers.
    """

    needs: tuple[str, ...]
    """The columns that a sheet must have."""
    patterns: Mapping[str, str] = field(default_factory=dict)
    """For headers that change from year to year, each with its column."""
    by_year: str | None = None
    """The column whose values stand in a column for each year."""
    marks: tuple[str, ...] = ()
    """Patterns that some header must match, beyond the columns."""
    detail: bool = False
    """A breakdown of the main table, which would count its rows twice. It stays in bronze."""

    def columns(self, table: Table, headers: Sequence[str]) -> list[str | None]:
        """Return the column that each header stands for."""
        known = {plain(name): c.name for c in table.columns if not c.sql for name in (c.name, *c.wire)}
        return [
            known.get(header) or next((c for p, c in self.patterns.items() if re.fullmatch(p, header)), None)
            for header in map(plain, headers)
        ]

    def years(self, headers: Sequence[str]) -> dict[int, str]:
        """Return the places of the columns that each hold one year, which may have been saved as 2023.0."""
        found = (re.fullmatch(r"(?:udbetalti)?(20\d\d)0?", plain(header)) for header in headers)
        return {place: year[1] for place, year in enumerate(found) if year and self.by_year}

    def fits(self, headers: Sequence[str], columns: Sequence[str | None]) -> bool:
        """True if a sheet with these headers, which stand for these columns, has this layout."""
        return (
            set(self.needs) <= set(columns)
            and bool(self.years(headers)) == bool(self.by_year)
            and all(any(re.fullmatch(mark, plain(header)) for header in headers) for mark in self.marks)
        )

    def filled_in(self, rows: Sequence[Row]) -> Iterable[Row]:
        """Return the rows.

        A pivot overrides this to copy values from the headings above each row. Its years are columns such as `2023`.
        """
        return rows
