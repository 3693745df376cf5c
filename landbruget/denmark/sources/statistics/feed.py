"""Statistics Denmark's StatBank: each table is one cube, fetched whole."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import prod
from pathlib import Path

from landbruget.clients.replies import BrokenError, json_with, noted
from landbruget.readers.jsonstat import read_cube
from landbruget.runtime.errors import ReadError, RefusedError
from landbruget.schema.feeds import (
    Download,
    Feed,
    FetchContext,
    FetchPart,
    Page,
    Pages,
    ProgressCallback,
    Proof,
    Records,
    Session,
)

Codes = dict[str, list[str]]


@dataclass(frozen=True)
class StatbankTable(Download):
    url: str
    layer: str
    variables: tuple[str, ...]
    """Those that it must have. Any others are fetched too."""

    def count(self, session: Session) -> int:
        return prod(map(len, self._described(session)[1].values()))

    def sample(self, session: Session) -> Sequence[Page]:
        return [self._cube(session, {name: codes[-1:] for name, codes in self._described(session)[1].items()})]

    def fetch(self, session: Session, pages: Pages, on_progress: ProgressCallback) -> Proof:
        info, codes = self._described(session)
        cube, cells = self._cube(session, codes), prod(map(len, codes.values()))
        pages.begin(cube.fetched_at.isoformat())
        pages.add("tableinfo", info)
        pages.add("data", cube)
        on_progress(cells, cells)
        return Proof(("tableinfo", "data"), cells, "a cell for every combination of the codes that the table lists")

    def _described(self, session: Session) -> tuple[Page, Codes]:
        body = {"table": self.layer, "lang": "da", "format": "JSON"}
        info = session.post(f"{self.url.rstrip('/')}/tableinfo", json=body, check=partial(json_with, "variables"))
        codes = {each["id"]: [value["id"] for value in each["values"]] for each in json_with("variables", info)}
        if missing := [name for name in self.variables if name not in codes]:
            raise RefusedError(
                f"Expected {self.layer} to have the variable {' and '.join(missing)}, but it has {', '.join(codes)}. "
                "Add the new name to the declaration."
            )
        return info, codes

    def _cube(self, session: Session, codes: Codes) -> Page:
        def check(reply: Page) -> None:
            try:
                axes = read_cube(json_with("dataset", reply)).axes
            except ReadError as error:
                raise BrokenError(str(error)) from None
            if others := [name for name in codes if set(axes.get(name, ())) != set(codes[name])]:
                raise BrokenError(f"The cube has other codes for {others[0]} than the table lists. Run again later.")

        variables = [{"code": name, "values": values} for name, values in codes.items()]
        body = {"table": self.layer, "lang": "da", "format": "JSONSTAT", "variables": variables}
        reply = session.post(f"{self.url.rstrip('/')}/data", json=body, check=check)
        return replace(noted(reply, table=self.layer), format="jsonstat")


@dataclass(frozen=True)
class Statbank(Feed):
    """The feed of some tables in Statistics Denmark's StatBank."""

    url: str
    tables: Mapping[str, tuple[str, ...]]
    """Each table's id, with its variables."""

    @property
    def layers(self) -> tuple[str, ...]:
        return tuple(table.lower() for table in self.tables)

    suffixes = (".csv", ".xlsx", ".json", ".jsonstat")

    def parts(self, session: Session, context: FetchContext) -> Sequence[FetchPart]:
        return [FetchPart(t.lower(), StatbankTable(self.url, t, names), t.lower()) for t, names in self.tables.items()]

    def read(self, table: str, page: Page) -> Iterable[Records]:
        from landbruget.denmark.sources.statistics.cells import from_cube

        return [from_cube(read_cube(json_with("dataset", page)))] if page.format == "jsonstat" else []

    def read_file(self, table: str, path: Path) -> Iterable[Records]:
        from landbruget.denmark.sources.statistics.cells import from_file

        return from_file(path)

    def partition_named(self, layer: str, attributes: Sequence[str]) -> str | None:
        """A CSV file does not say which table it is, but StatBank names it so: `HST77.csv`, `HST77 (1).csv`."""
        words = re.findall(r"[^\W_]+", layer.lower())
        return next(iter([word for word in words if word in self.layers] or words), None)
