"""Decides which months to fetch: those that the lake lacks, and the newest, which may have been revised."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby

from landbruget.clients.replies import notes
from landbruget.denmark.sources.climate.grid import GridMonths, days_in, features
from landbruget.runtime.errors import RefusedError, UsageError
from landbruget.schema.feeds import Feed, FetchContext, FetchPart, Page, Records, Session

FIRST_YEAR = 2011
REVISABLE = timedelta(days=60)
UNMEASURED = {("mean_radiation", 2012), ("mean_radiation", 2013)}
HELD = """SELECT date_trunc('month', day)::DATE, parameter, count(DISTINCT day), max(day)
    FROM silver.climate GROUP BY ALL"""


@dataclass(frozen=True)
class ClimateGrid(Feed):
    """The feed of DMI's climate grid."""

    url: str
    parameters: tuple[str, ...]
    page_size: int = 30_000

    earliest_day = date(FIRST_YEAR, 1, 1)
    has_independent_parts = True

    def parts(self, session: Session, context: FetchContext) -> Sequence[FetchPart]:
        """A part a year, so that a run rewrites only the years that it adds to."""
        offered = self._offered(session, context.began.date())
        if context.years or context.first_day:
            months = due = _backfill(offered, context)
        else:
            held = context.lake.execute(HELD).fetchall()
            newest = max((last for *_, last in held), default=offered[0])
            full = {(month, name) for month, name, days, _ in held if days == days_in(month)}
            whole = {m for m in offered if all((m, p) in full or (p, m.year) in UNMEASURED for p in self.parameters)}
            months = [m for m in offered if m not in whole or m + timedelta(days_in(m)) > newest - REVISABLE]
            due = sorted(set(offered) - {month for month, *_ in held})
        years = {year: tuple(some) for year, some in groupby(months, lambda month: month.year)}
        return [
            FetchPart(str(year), self._download(some), str(year), due=any(month in due for month in some))
            for year, some in years.items()
        ]

    def read(self, table: str, page: Page) -> Iterable[Records]:
        import pyarrow.compute as pc

        rows = features(page)
        if "from" in rows.column_names:
            within = pc.starts_with(rows["from"], notes(page)["month"])
            outside = pc.if_else(within, None, "a day outside the month asked for")
            rows = rows.drop_columns("_problem").append_column("_problem", outside)
        return [Records(rows)]

    def _download(self, months: Sequence[date]) -> GridMonths:
        return GridMonths(self.url, self.parameters, tuple(months), self.page_size)

    def _offered(self, session: Session, today: date) -> list[date]:
        """The months from the server's first value to its last, found by halving."""
        every = (date(year, month, 1) for year in range(FIRST_YEAR, today.year + 1) for month in range(1, 13))
        months = [month for month in every if month <= today]

        def any_in(some: Sequence[date], parameter: str = self.parameters[0]) -> bool:
            return self._download(some).exist(session, parameter)

        # A name that the server does not know may look just like a month without values.
        if lacking := [parameter for parameter in self.parameters if not any_in(months, parameter)]:
            raise RefusedError(
                f"Expected daily values of {lacking[0]} since {FIRST_YEAR}, but the server has none. "
                "Check the address and the parameter's name."
            )

        places = range(len(months))
        start = 0 if any_in(months[:1]) else bisect_left(places, True, key=lambda n: any_in(months[: n + 1]))
        end = bisect_left(places, True, start, key=lambda n: not any_in(months[n:]))
        return months[start:end]


def _backfill(offered: list[date], context: FetchContext) -> list[date]:
    first, last = (context.first_day or date.min).replace(day=1), context.last_day or date.max
    months = [m for m in offered if first <= m <= last and m.year in (context.years or (m.year,))]
    if not months or set(context.years) - {month.year for month in offered}:
        raise UsageError(f"The climate grid runs from {offered[0]:%Y-%m} to {offered[-1]:%Y-%m}. Ask within that.")
    return months
