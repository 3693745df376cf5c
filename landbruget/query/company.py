"""Reads company profiles as quotable facts, each with its label, unit, period, source and source date."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

from landbruget.denmark import DENMARK
from landbruget.denmark.gold.companies.figures import Topic
from landbruget.denmark.gold.companies.topics import TOPICS
from landbruget.lake.lake import Lake
from landbruget.lake.versions import State
from landbruget.query.provenance import Provenance
from landbruget.runtime import duck
from landbruget.runtime.errors import LandbrugetError

FIRMS_AT_A_TIME = 4000
Ranks = dict[tuple[Any, ...], tuple[Any, ...]]
LISTED = ("cvr", "name", "municipality", "advertising_protected")
UNRANKED = (None, None, None)
REGISTER = Topic("Company", ("silver.companies",), ())


class Fact(NamedTuple):
    """One figure about one firm. The field names are the keys of the JSON export."""

    section: str
    figure: str
    """Its column in gold."""
    label: str
    value: float | None
    """None if it is withheld or partly unknown. It then lies from `at_least` to `at_most`, if that is known."""
    at_least: float | None
    at_most: float | None
    unit: str
    year: int | None
    period: str
    is_part_year: bool
    source: str
    """The names of its sources, as `landbruget sources` lists them."""
    source_date: date | None
    """When the oldest of those sources was fetched or imported."""
    is_extract: bool
    """One of them is an extract, so the figure may be too low, and has no national rank."""
    national_rank: int | None = None
    national_ties: int | None = None
    national_firms: int | None = None
    share_without_cvr: float | None = None
    """The share of the source's rows in that year that belong to no firm, and so are in no firm's figure."""
    note: str | None = None
    """What a partly known figure leaves out as doubtful."""
    limited_to: str | None = None
    """The areas that the extract was fetched for, if it was fetched by area."""


class Context(NamedTuple):
    """The ranks, coverage and notes that are shown beside the figures of a batch of firms."""

    ranks: Ranks
    shares: dict[tuple[str, int | None], float]
    """`share_without_cvr` by source table and year."""
    notes: dict[tuple[str, str, int | None], str]
    """By firm, source table and year."""


@dataclass(frozen=True)
class Profile:
    """A firm and its figures."""

    company: dict[str, Any]
    """Its row of `gold.companies`, with the register's `source_date`."""
    facts: list[Fact]
    """The known figures, section by section."""


def profiles(
    lake: Lake,
    cvr: str | Collection[str] | None = None,
    *,
    year: int | None = None,
    all_years: bool = False,
    topics: Sequence[Topic] = TOPICS,
    ranked: bool = True,
) -> Iterator[Profile]:
    """Yield the profile of one firm, or of several or all in CVR order. Each topic defaults to its latest year."""
    state = lake.state()
    with lake.connect() as con:
        _require_companies(state)
        provenance = Provenance(DENMARK, con, state)
        registered = {"source_date": provenance.of(REGISTER, None).fetched_on}
        topics = [topic for topic in topics if state.of(topic.table)]
        for table in {"gold.companies", "gold.rankings", *(topic.table for topic in topics)}:
            lake.rows(DENMARK.tables[table], state.of(table))  # Refuses a damaged file.
        chosen = ", ".join(map(duck.literal, [cvr] if isinstance(cvr, str) else cvr or ()))
        wanted = "true" if cvr is None else f"cvr IN (SELECT unnest([{chosen}]::VARCHAR[]))"
        firms = duck.records(con, f"SELECT COLUMNS('^[^_]') FROM gold.companies WHERE {wanted} ORDER BY cvr")
        shares = _shares(con, state)
        for start in range(0, len(firms), FIRMS_AT_A_TIME):
            batch = firms[start : start + FIRMS_AT_A_TIME]
            among = f"WHERE cvr BETWEEN '{batch[0]['cvr']}' AND '{batch[-1]['cvr']}' AND {wanted}"
            for table in {topic.table for topic in topics}:
                columns = "*" if "year" in DENMARK.tables[table].key else "*, NULL::INTEGER AS year"
                con.execute(
                    f"CREATE OR REPLACE TEMP TABLE {duck.quote(table)} AS SELECT {columns} FROM {table} {among}"
                )
            context = Context(_ranks(con, among) if ranked else {}, shares, _notes(con, state, among))
            facts = defaultdict(list)
            for topic in topics:
                for firm, fact in _facts(con, topic, provenance, context, year, all_years):
                    facts[firm].append(fact)
            yield from (Profile(firm | registered, facts[firm["cvr"]]) for firm in batch)


def search_by_name(lake: Lake, words: Sequence[str]) -> list[tuple[Any, ...]]:
    """Return the `LISTED` columns of the firms whose name has all the words. A withheld name is never found."""
    with lake.connect() as con:
        _require_companies(lake.state())
        has = " AND ".join(f"contains(lower(name), lower({duck.literal(word)}))" for word in words)
        return con.execute(f"SELECT {', '.join(LISTED)} FROM gold.companies WHERE {has} ORDER BY name, cvr").fetchall()


def _require_companies(state: State) -> None:
    if not state.of("gold.companies"):
        raise LandbrugetError("No company is published yet. Load a source that names firms, such as `fields`.")


def _ranks(con: duck.Connection, among: str) -> Ranks:
    query = f"SELECT cvr, year, ranking, national_rank, national_ties, national_firms FROM gold.rankings {among}"
    return {row[:3]: row[3:] for row in con.execute(query).fetchall()}


def _shares(con: duck.Connection, state: State) -> dict[tuple[str, int | None], float]:
    if not state.of("gold.cvr_coverage"):
        return {}
    rows = con.execute("SELECT source, year, share_without_cvr FROM gold.cvr_coverage").fetchall()
    return {(source, year): share for source, year, share in rows}


def _notes(con: duck.Connection, state: State, among: str) -> dict[tuple[str, str, int | None], str]:
    if not state.of("gold.doubtful_rows"):
        return {}
    rows = con.execute(f"""
        SELECT cvr, source, year, count(*), string_agg(DISTINCT explanation, '; ' ORDER BY explanation)
        FROM gold.doubtful_rows {among} GROUP BY ALL""").fetchall()
    return {
        (cvr, source, year): f"Leaves out {count} doubtful row{'s' * (count > 1)}: {why}."
        for cvr, source, year, count, why in rows
    }


def _facts(
    con: duck.Connection, topic: Topic, provenance: Provenance, context: Context, year: int | None, all_years: bool
) -> Iterator[tuple[str, Fact]]:
    known = " OR ".join(figure.is_known for figure in topic.figures)
    rows = con.execute(f"""
        SELECT cvr, year, ({topic.period}), coalesce({topic.is_part_year}, false) AS is_part_year,
            ({topic.subject})::VARCHAR AS subject, {_values(topic)}
        FROM {duck.quote(topic.table)} WHERE ({known}) AND {topic.where} {_years(year, all_years)}
        ORDER BY year DESC, subject""").fetchall()
    for cvr, its_year, period, is_part_year, subject, *cells in rows:
        origin = provenance.of(topic, its_year)
        shared = (its_year, period, is_part_year, origin.sources, origin.fetched_on, origin.is_extract)
        share = next(
            (context.shares[key] for name in topic.naming_firms if (key := (name, its_year)) in context.shares), None
        )
        note = next(filter(None, (context.notes.get((cvr, name, its_year)) for name in topic.naming_firms)), None)
        for place, figure in enumerate(topic.figures):
            value, at_least, at_most, unit = cells[4 * place : 4 * place + 4]
            if value is not None or at_least is not None:
                label = f"{subject}: {figure.label}" if subject else figure.label
                rank = UNRANKED if origin.is_extract else context.ranks.get((cvr, its_year, figure.name), UNRANKED)
                own = (topic.section, figure.name, label, value, at_least, at_most, unit)
                yield cvr, Fact._make((*own, *shared, *rank, share, note if value is None else None, origin.limited_to))


def _years(year: int | None, all_years: bool) -> str:
    """Return the SQL that selects the years to show. If the latest is a part year, the one before is shown too."""
    if year is not None:
        return f"AND year = {year:d}"
    latest = "max(year - is_part_year::INTEGER) OVER (PARTITION BY cvr)"
    return "" if all_years else f"QUALIFY year IS NULL OR year >= {latest}"


def _values(topic: Topic) -> str:
    """Return SQL for four columns for each figure: its value, its two bounds if it has no value, and its unit."""
    columns = []
    for figure in topic.figures:
        name, unit = figure.name, str(figure.column.unit)
        columns += [
            f"round({name}::DOUBLE, 8)",
            *(
                f"if({name} IS NULL, {bound}::DOUBLE, NULL)" if bound else "NULL"
                for bound in (figure.at_least, figure.at_most)
            ),
            "coalesce(currency, 'unknown currency')" if unit == "currency" else duck.literal(unit),
        ]
    return ", ".join(columns)
