"""The feed of a source that has no service: an agency sends its files on request."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from landbruget.engine.file_rules import FILE, Rule
from landbruget.runtime.errors import ReadError, UsageError
from landbruget.schema.columns import Column
from landbruget.schema.feeds import Feed, NothingToFetch, Page, Part, Records, Wanted
from landbruget.schema.layouts import Layout
from landbruget.schema.names import plain
from landbruget.schema.tables import Table

if TYPE_CHECKING:
    from landbruget.clients.http import Session

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".pdf", ".zip")
DATE = r"20\d\d[-_.]\d\d[-_.]\d\d(?!\d)|(?<!\d)\d\d?[-_.]\d\d?[-_.]20\d\d"


@dataclass(frozen=True)
class Given:
    """What is known about a file beside its bytes."""

    name: str = ""
    file_id: str = ""
    year: int | None = None
    rule: Rule = field(default_factory=Rule)


@dataclass(frozen=True)
class Spreadsheets(Feed):
    table: Table
    layouts: tuple[Layout, ...]
    """The first that fits a sheet is taken."""
    named_year: str = r"(?<!\d)20(\d\d)(?!\d)"
    """Finds a year's last two digits in a file's name."""
    journal: str | None = None
    """A column whose values start with those two digits."""
    given: Given = field(default_factory=Given)

    @property
    def urls(self) -> tuple[str, ...]:
        return ()

    @property
    def suffixes(self) -> Collection[str]:
        return SUFFIXES

    @property
    def year_column(self) -> Column | None:
        return next((column for column in self.table.columns if column.name in ("year", "plan_year")), None)

    def parts(self, session: "Session", wanted: Wanted) -> Sequence[Part]:
        raise NothingToFetch(
            f"it comes as files; use `landbruget import {self.table.short_name} PATH` or the Drive folder"
        )

    def read(self, table: str, page: Page) -> Iterable[Records]:
        return ()

    def read_file(self, table: str, path: Path) -> Iterable[Records]:
        from landbruget.engine.shaping import shaped

        return shaped(self, path)

    def layout(self, headers: Sequence[str]) -> Layout | None:
        return next((each for each in self.layouts if each.fits(headers, self.columns(each, headers))), None)

    def columns(self, layout: Layout, headers: Sequence[str]) -> list[str | None]:
        """The operator's mapping comes first, and a column that it fills is filled by nothing else."""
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

    def year(self, journal_year: int | None) -> int:
        """For rows that state none."""
        if self.given.rule.year:
            return self.given.rule.year
        named = {2000 + int(digits) for digits in re.findall(self.named_year, re.sub(DATE, " ", self.given.name))}
        told = {
            "its journal numbers say": journal_year,
            "its name says": min(named) if len(named) == 1 else None,
            "--year says": self.given.year,
        }
        years = {year for year in told.values() if year}
        if not years:
            raise ReadError(f"Neither its rows nor its name tell its year. Give --year, or set its year in {FILE}.")
        if len(years) > 1:
            claims = ", but ".join(f"{who} {year}" for who, year in told.items() if year)
            raise ReadError(f"Expected one year: {claims}. Set its year in {FILE}.")
        return years.pop()
