"""Reading the charities' records and rows from the lake, and writing changed records back."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime

from landbruget.charities import CHARITIES
from landbruget.charities.evaluations import RECORD, SOURCE
from landbruget.charities.evaluations.codec import decode, encode
from landbruget.charities.evaluations.records import Charity
from landbruget.charities.evaluations.tables import DECISIONS, EVALUATIONS
from landbruget.charities.facts import Held
from landbruget.charities.sources import SOURCES
from landbruget.charities.tables import Row
from landbruget.lake.lake import Lake
from landbruget.lake.locks import run_lock
from landbruget.runtime import duck
from landbruget.schema.feeds import Page
from landbruget.schema.tables import Table

PACK = 100
BATCH = 500
"""Charities that a stage holds in memory, and commits, at once."""
Eins = Collection[str] | None
"""None is every charity that has been listed."""


def rows(lake: Lake, eins: Eins, *tables: Table, columns: str = "*") -> Iterator[tuple[Table, Row]]:
    """Yield these charities' rows of each table."""
    state = lake.state()
    with duck.connect() as con:
        lake.show(con, [(table, state.of(table.name)) for table in tables])
        mine = "true" if eins is None else f"ein IN (SELECT unnest(string_split({duck.literal(' '.join(eins))}, ' ')))"
        for table in tables:
            cursor = con.execute(f"SELECT {columns} FROM {table.name} WHERE {mine}")
            names = [name for name, *_ in cursor.description]
            while some := cursor.fetchmany(PACK):
                yield from ((table, dict(zip(names, row, strict=True))) for row in some)


def batches(lake: Lake, eins: Eins, size: int | None = None) -> list[list[str]]:
    """Return the EINs in order, in groups that are each edited and committed at once."""
    size = size or BATCH
    chosen = sorted((row["ein"] for _, row in rows(lake, None, EVALUATIONS, columns="ein")) if eins is None else eins)
    return [chosen[start : start + size] for start in range(0, len(chosen), size)]


def load(lake: Lake, eins: Eins = None, keep: Callable[[Charity], bool] = bool) -> dict[str, Charity]:
    """Return the records that `keep` accepts, by EIN."""
    charities = (decode(row["record"]) for _, row in rows(lake, eins, EVALUATIONS, columns="record"))
    return {charity.ein: charity for charity in sorted(filter(keep, charities), key=lambda charity: charity.ein)}


def held(lake: Lake, eins: Collection[str]) -> dict[str, Held]:
    """Return each charity's rows from all five sources."""
    found: dict[str, dict[str, list[Row]]] = {ein: defaultdict(list) for ein in eins}
    for table, row in rows(lake, eins, *(table for source in SOURCES for table in source.tables)):
        found[row["ein"]][table.short_name].append(row)
    return dict(found)


def reread(lake: Lake) -> None:
    """Build the tables again from the stored records, if other code made them."""
    from landbruget.engine.clean import clean

    clean(SOURCE, lake)


@contextmanager
def editing(lake: Lake, eins: Eins, *given: Page) -> Iterator[dict[str, Charity]]:
    """Lock and load records. If the block succeeds, each that has a new decision is saved, in one commit.

    `given` are pages that explain the change, such as a list file.
    """
    with run_lock(lake, CHARITIES.name):
        charities = load(lake, eins)
        logged = {ein: len(charity.log) for ein, charity in charities.items()}
        drafts = _draft_facts(charities)
        yield charities
        if changed := [charity for ein, charity in charities.items() if len(charity.log) != logged.get(ein)]:
            tables = [] if _draft_facts(charities) != drafts else [EVALUATIONS.name, DECISIONS.name]
            _save(lake, changed, given, tables)


def _draft_facts(charities: dict[str, Charity]) -> list[object]:
    return [(charity.draft.facts, charity.draft.conflicts) for charity in charities.values() if charity.draft]


def _save(lake: Lake, charities: Sequence[Charity], given: Iterable[Page], tables: list[str]) -> None:
    from landbruget.engine.clean import clean
    from landbruget.lake.bronze import Manifest, Run

    run, now, names = Run.start(lake, SOURCE.name), datetime.now(UTC), []
    for start in range(0, len(charities), PACK):
        names.append(f"records-{start:07}")
        run.add(names[-1], *(Page(encode(c), f"ein:{c.ein}", now, RECORD) for c in charities[start:][:PACK]))
    for number, page in enumerate(given):
        names.append(f"given-{number}")
        run.add(names[-1], page)
    # Forced, since a decision is no drift, however many rows it empties.
    run.finish(Manifest(True, "", names, forced=True, tables=tables))
    clean(SOURCE, lake, [run.id])
