"""Reads a gold table as facts, in the form that a firm's figures have, so that one script can show them all."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from landbruget.report.site import Site
from landbruget.runtime import duck


@dataclass(frozen=True)
class Series:
    """Figures by year, for municipalities or groups, that share a period and sources."""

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


def read_facts(site: Site, series: Series, key: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each known figure with its value of the column `key`, the newest first."""
    snapshot, main = site.snapshot, series.tables[0]
    if main not in snapshot.tables:
        return
    tables = ", ".join(f"{name.removeprefix('gold.')} AS (FROM {snapshot.rows(name)})" for name in series.tables)
    rows = duck.records(
        snapshot.con,
        f"""WITH {tables}
        SELECT *, {series.period} AS _period, {series.subject} AS _subject, {series.is_extract} AS _is_extract
        FROM ({series.query}) ORDER BY year DESC, _subject""",
    )
    by_year = snapshot.tables[main].partition == "year"
    credit = cache(lambda year: site.credit(main, series.sources, str(year) if by_year else None))
    for row in rows:
        shared = {"section": series.section, "year": row["year"], "period": row["_period"], "subject": row["_subject"]}
        shared |= {"is_extract": bool(row["_is_extract"]), **credit(row["year"])}
        for figure, unit in series.figures.items():
            value, bound = (_number(row.get(name)) for name in (figure, f"{figure}_at_least"))
            if value is not None or bound is not None:
                known = {"value": value, "at_least": bound if value is None else None}
                yield row[key], {**shared, "figure": figure, "unit": unit, **known}


def _number(value: Any) -> float | None:
    return None if value is None else round(float(value), 6)
