"""Reads a gold table as facts, in the form that a firm's figures have, so that one script can show them all."""

import uuid
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from landbruget.report.site import Site
from landbruget.runtime import duck


@dataclass(frozen=True)
class Series:
    """Figures by year, for municipalities, firms or groups, that share a period and sources."""

    section: str
    """Its heading is the text `sections.<section>`, and its warning, if it needs one, is `caveats.<section>`."""
    tables: tuple[str, ...]
    """The public tables that it reads. It is left out until the first is built."""
    sources: tuple[str, ...]
    figures: Mapping[str, str]
    """Each column with its unit. Its label is `figures.<column>`. `<column>_at_least` is used where it is null."""
    query: str
    """Gives the key, `year` and the figures. It names the tables without their schema."""
    period: str = "year::VARCHAR"
    """SQL for the period in English, whose wording has an entry under `periods`."""
    subject: str = "NULL"
    """Where a key has several rows in a year: SQL for what each is about."""
    is_extract: str = "false"
    mapped: tuple[str, ...] = ()
    """The figures that municipalities can be compared by."""


class FactReader:
    """Runs a series' query once, and gives its known figures by the column `key`, the newest first."""

    def __init__(self, site: Site, series: Series, key: str) -> None:
        snapshot, main = site.snapshot, series.tables[0]
        self._series, self._key, self._con = series, key, snapshot.con
        self._table = f"facts_{uuid.uuid4().hex}" if main in snapshot.tables else None
        by_year = snapshot.dataset.tables[main].partition == "year"
        self.credit = cache(lambda year: site.credit(main, series.sources, str(year) if by_year else None))
        if self._table:
            tables = ", ".join(
                f"{name.removeprefix('gold.')} AS (FROM {snapshot.rows(name)})" for name in series.tables
            )
            self._con.execute(f"""
                CREATE TEMP TABLE {self._table} AS WITH {tables}
                SELECT *, {series.period} AS _period, {series.subject} AS _subject, {series.is_extract} AS _is_extract
                FROM ({series.query}) ORDER BY {key}""")

    def read(self, where: str = "true") -> Iterator[tuple[str, dict[str, Any]]]:
        query = f"FROM {self._table} WHERE {where} ORDER BY year DESC, _subject"
        for row in duck.records(self._con, query) if self._table else ():
            shared = {"section": self._series.section, "year": row["year"], "period": row["_period"]}
            shared |= {"subject": row["_subject"], "is_extract": bool(row["_is_extract"]), **self.credit(row["year"])}
            for figure, unit in self._series.figures.items():
                value, bound = (_number(row.get(name)) for name in (figure, f"{figure}_at_least"))
                if value is not None or bound is not None:
                    known = {"value": value, "at_least": bound if value is None else None}
                    yield row[self._key], {**shared, "figure": figure, "unit": unit, **known}


def _number(value: Any) -> float | None:
    return None if value is None else round(float(value), 6)
