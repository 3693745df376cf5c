"""The feed of a source that has no service: an agency sends its files on request."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from landbruget.engine.spreadsheets.declaration import SheetDeclaration
from landbruget.schema.feeds import Feed, FetchContext, FetchPart, NothingToFetch, Page, Records, Session

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".pdf", ".zip")


@dataclass(frozen=True)
class Spreadsheets(SheetDeclaration, Feed):
    """A feed that fetches nothing, and reads the spreadsheets and PDF tables that the operator imports."""

    suffixes = SUFFIXES

    def parts(self, session: Session, context: FetchContext) -> Sequence[FetchPart]:
        raise NothingToFetch(
            f"it comes as files; use `landbruget import {self.table.short_name} PATH` or the Drive folder"
        )

    def read(self, table: str, page: Page) -> Iterable[Records]:
        return ()

    def read_file(self, table: str, path: Path) -> Iterable[Records]:
        from landbruget.engine.spreadsheets.layouts import read_sheets

        return read_sheets(self, path)
