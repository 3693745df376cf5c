"""Declares how a sheet's headers map to a table's columns, and how its year is found."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from landbruget.engine.spreadsheets.file_rules import FILE, Rule
from landbruget.runtime.errors import ReadError, UsageError
from landbruget.schema.columns import Column
from landbruget.schema.layouts import Layout, known_by
from landbruget.schema.names import plain
from landbruget.schema.tables import Table
from landbruget.schema.years import Years, name_parts, year_named, years_in


@dataclass(frozen=True)
class FileMetadata:
    """What is known about a file beside its bytes."""

    name: str = ""
    file_id: str = ""
    year: int | None = None
    rule: Rule = field(default_factory=Rule)
    folders: str = ""


@dataclass(frozen=True)
class SheetDeclaration:
    """A table, the layouts that its sheets come in, and what is known about the file at hand."""

    table: Table
    layouts: tuple[Layout, ...]
    """The first that fits a sheet is taken."""
    years_in: Years = field(default=years_in, repr=False)
    """Finds the years in a file's name."""
    journal: str | None = None
    """A column whose values start with the last two digits of the year."""
    numbered_by: tuple[str, ...] = ()
    """The columns that the agency tells rows apart by, if they are fewer than the key's. The last is its number."""
    given: FileMetadata = field(default_factory=FileMetadata)

    @property
    def year_column(self) -> Column | None:
        return self.table.column(name) if (name := self.table.year_column) else None

    @property
    def row_year(self) -> str:
        """SQL for the year that a row is about: the one that it states, or else that of the date in its key."""
        dates = [column for column in known_by(self.table) if column in self.table.dates] or self.table.dates
        stated = [self.year_column.quoted] if self.year_column else []
        return f"coalesce({', '.join([*stated, *(f'year({column.quoted})' for column in dates[:1]), 'NULL'])})"

    def layout(self, headers: Sequence[str]) -> Layout | None:
        """Return the first layout that fits these headers."""
        return next((each for each in self.layouts if each.fits(headers, self.columns(each, headers))), None)

    def columns(self, layout: Layout, headers: Sequence[str]) -> list[str | None]:
        """Return each header's column.

        The operator's mapping comes first, and a column that it fills is filled by nothing else.
        """
        mapped = {plain(header): column for header, column in self.given.rule.headers.items()}
        readable = [column.name for column in self.table.columns if not column.sql]
        if wrong := set(mapped.values()) - {"", *readable}:
            raise UsageError(
                f"{FILE}: {self.table.name} reads no column called {min(wrong)}. Use one of {', '.join(readable)}."
            )
        usual = layout.columns(self.table, headers)
        return [
            mapped.get(plain(header), None if column in mapped.values() else column) or None
            for header, column in zip(headers, usual, strict=True)
        ]

    def year(self, sheet: str | None, titles: Sequence[str], journal_year: int | None) -> int:
        """Return the year of a sheet whose rows state none. Titles and the file's folders can only contradict it."""
        if self.given.rule.year:
            return self.given.rule.year
        known = {"the journal number": journal_year, "--year": self.given.year}
        given = {origin: year for origin, year in known.items() if year}
        try:
            names = [*name_parts(sheet or ""), self.given.name]
            year = year_named(names, self.years_in, given)
            if year and not given:
                year_named([*names, *name_parts(self.given.folders)], self.years_in)
        except ReadError as error:
            raise ReadError(f"{error} Correct the name, or set its year in {FILE}.") from None
        if not year:
            raise ReadError(f"Neither its rows nor its name tell its year. Give --year, or set its year in {FILE}.")
        if not given:
            self.check_headings(year, [" | ".join(titles)])
        return year

    def check_headings(self, year: int, headings: Iterable[str]) -> None:
        """Refuse a heading in the sheet that puts the rows below it in another year."""
        for years in map(self.years_in, headings):
            if years and year not in years and not self.given.rule.year:
                raise ReadError(
                    f"Expected the year {year}, but a heading in it says {min(years)}. Give each year a file of its "
                    f"own, or set its year in {FILE}."
                )
