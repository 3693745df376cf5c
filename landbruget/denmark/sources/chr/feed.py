"""Starts the crawl from what the lake holds, and reads each kind of answer into its tables' rows."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from landbruget.denmark import fvst
from landbruget.denmark.sources.chr import tables
from landbruget.denmark.sources.chr.asks import CATTLE, EARLIER_STAYS, GAP, Ask, active_herds
from landbruget.denmark.sources.chr.crawl import ANTIBIOTICS_OVERLAP, STAYS_OVERLAP, Snapshot
from landbruget.denmark.sources.chr.gaps import NOT_ASKED
from landbruget.readers.elements import Element, leaves, parse
from landbruget.readers.row_feed import RowFeed
from landbruget.schema.feeds import UNANSWERED, FetchContext, FetchPart, Page, Records, Session
from landbruget.schema.tables import Table

Rows = Iterator[Mapping[str, object]]

TOTAL = re.compile(r"\bi ?alt\b", re.IGNORECASE)
STAYS, ANTIBIOTICS = tables.CATTLE_STAYS.short_name, tables.ANTIBIOTICS.short_name
# An exit is not looked for before the animal came, nor before the days that the lake covers.
PRESENT = f"""
    SELECT herd_number, string_agg(animal_id || '=' || greatest(entered_on, first_day), ',')
    FROM {tables.CATTLE_STAYS.name} JOIN (
        SELECT number AS herd_number, min(first_day) AS first_day, max(last_day) - {STAYS_OVERLAP.days} AS since
        FROM {tables.COVERAGE.name} WHERE subject = '{STAYS}' GROUP BY ALL) USING (herd_number)
    WHERE coalesce(left_on, since) >= since GROUP BY ALL"""
# The months that are asked for again. The service keeps five years.
HELD_USE = f"""
    SELECT number, species_code, count(*)
    FROM (SELECT chr::INT AS number, species_code, year * 12 + month AS month FROM {tables.ANTIBIOTICS.name}) JOIN (
        SELECT number, species_code,
            greatest(max(last_day) - {ANTIBIOTICS_OVERLAP.days}, DATE '{{today}}' - 1750) AS since
        FROM {tables.COVERAGE.name} WHERE subject = '{ANTIBIOTICS}' GROUP BY ALL) USING (number, species_code)
    WHERE month > year(since) * 12 + month(since) GROUP BY ALL"""
# A service was given up on, a list of herds did not answer, or VetStat covered no site in the latest run.
HAD_OUTAGE = f"""
    SELECT count(*) > 0 FROM {tables.GAPS.name} WHERE reason ^@ '{NOT_ASKED}' OR number IS NULL
        OR subject = '{ANTIBIOTICS}'
        AND '{ANTIBIOTICS}' NOT IN (
            SELECT subject FROM {tables.COVERAGE.name} QUALIFY last_day = max(last_day) OVER ())"""


@dataclass(frozen=True)
class Register(RowFeed):
    """The feed of the livestock register (CHR)."""

    url: str = fvst.SERVICES

    def parts(self, session: Session, context: FetchContext) -> Sequence[FetchPart]:
        herds = f"SELECT herd_number, species_code, chr::INT FROM {tables.HERDS.name} WHERE valid_to IS NULL"
        known = {(number, species): site for number, species, site in context.lake.execute(herds).fetchall()}
        periods = f"SELECT subject, number, species_code, max(last_day) FROM {tables.COVERAGE.name} GROUP BY ALL"
        covered = {row[:3]: row[3] for row in context.lake.execute(periods).fetchall()}
        today, present = fvst.danish_day(context.began), dict(context.lake.execute(PRESENT).fetchall())
        use = {row[:2]: row[2] for row in context.lake.execute(HELD_USE.format(today=today)).fetchall()}
        ((had_outage,),) = context.lake.execute(HAD_OUTAGE).fetchall()
        return [FetchPart("", Snapshot(self.url, today, context.secrets, known, covered, present, use), due=had_outage)]

    def may_fill(self, table: str, format: str) -> bool:
        subject = STAYS if format == EARLIER_STAYS else format
        if table == tables.COVERAGE.name:
            return subject in (STAYS, ANTIBIOTICS)
        return subject == GAP or (table in READERS and subject == READERS[table][0])

    def rows(self, table: str, page: Page) -> Rows:
        if table == tables.COVERAGE.name:
            yield from _coverage(page)
        elif page.format == GAP:
            ask, reason = Ask.of_gap(page)
            if table == tables.GAPS.name:
                yield {"subject": ask.subject, "item": str(ask), "number": ask.herd or ask.site, "reason": reason}
            elif ask.subject == READERS[table][0]:
                yield _unanswered(next(each for each in tables.TABLES if each.name == table), ask)
        elif self.may_fill(table, page.format):
            if reader := READERS[table][1]:
                yield from reader(parse(page.body), page)
            elif fvst.RESPONSE.search(page.body):
                yield _start_of_list(table, page)

    def read_pack(self, table: str, pages: Sequence[Page]) -> tuple[Records, Sequence[int]]:
        records, counts = super().read_pack(table, pages)
        if table not in (tables.CATTLE_STAYS.name, tables.ANTIBIOTICS.name):
            return records, counts
        from landbruget.denmark.sources.chr.long_lists import with_lists

        answers = [n for n, page in enumerate(pages) if page.format != GAP and self.may_fill(table, page.format)]
        return with_lists(table, records, counts, {number: pages[number] for number in answers})


def _unanswered(table: Table, ask: Ask) -> Mapping[str, object]:
    """A rejected row, which keeps the table's last known rows standing."""
    known = {name.lower(): value for name, value in ask.wire.items()}
    row = {column.wire[0]: known.get(column.wire[0].lower()) for column in table.columns if column.required}
    return {**row, "_problem": f"{UNANSWERED}{ask}"}


def _species_usages(answer: Element, page: Page) -> Rows:
    return map(leaves, answer.iter("{*}Response"))


def _herds(answer: Element, page: Page) -> Rows:
    for herd in active_herds(answer, page):
        totals = [size for size in _sizes(herd) if _is_total(size)]
        total = totals[0].get("BesaetningsStoerrelse") if len(totals) == 1 else None
        yield {**leaves(herd, {"BesStr", "Ejer", "Bruger", "LeveringsErklaeringer"}), "BesaetningsStoerrelse": total}


def _herd_sizes(answer: Element, page: Page) -> Rows:
    for herd in active_herds(answer, page):
        yield from ({**_herd_key(page), **size} for size in _sizes(herd) if not _is_total(size))


def _herd_holders(answer: Element, page: Page) -> Rows:
    """Nothing but the company number is ever picked out of a person."""
    for herd in active_herds(answer, page):
        for role, name in (("owner", "Ejer"), ("keeper", "Bruger")):
            yield {**_herd_key(page), "role": role, "CvrNummer": herd.findtext(f"{{*}}{name}/{{*}}CvrNummer")}


def _sites(answer: Element, page: Page) -> Rows:
    for site in answer.iter("{*}EjendomsOplysninger"):
        problems = site.findtext("{*}VeterinaereHaendelser/{*}VeterinaereProblemer")
        own = leaves(site, {"Besaetninger", "VeterinaereHaendelser", "SamdriftNaboaftaler"})
        yield {**own, "VeterinaereProblemer": problems}


def _veterinary_events(answer: Element, page: Page) -> Rows:
    return ({**fvst.asked(page), **leaves(event)} for event in answer.iter("{*}VeterinaerHaendelse"))


def _contacts(answer: Element, page: Page) -> Rows:
    """How far back the list goes is unknown, so it replaces only the days from its first."""
    other = {"ChrNummer": "other/ChrNummer", "BesaetningsNummer": "other/BesaetningsNummer"}
    herd, found = _herd_key(page), filter(None, map(leaves, answer.iter("{*}Flytninger")))
    moves = [{other.get(name, name): value for name, value in move.items()} for move in found]
    if days := [day for move in moves if (day := move.get("FlytteDato"))]:
        yield {**herd, "FlytteDato": min(days)}
    yield from (_needing("KontaktType", {**herd, **move}) for move in moves)


def _start_of_list(table: str, page: Page) -> Mapping[str, object]:
    """The row that stands for the start of an answer with stays or antibiotic use. The list follows it."""
    asked = fvst.asked(page)
    if table == tables.CATTLE_STAYS.name:
        return {"BesaetningsNummer": asked["BesaetningsNummer"], "DatoIndgaaet": asked["PeriodeFra"]}
    site = {name: asked[name] for name in ("CHRNummer", "DyreArtKode")}
    return {**site, "Aar": asked["PeriodeFra"][:4], "Maaned": asked["PeriodeFra"][5:7]}


def _coverage(page: Page) -> Rows:
    """A herd without animals is covered. A site that VetStat does not know is not."""
    if page.format in (STAYS, EARLIER_STAYS):
        asked = fvst.asked(page)
        yield {"subject": STAYS, "number": asked.pop("BesaetningsNummer"), "DyreArtKode": CATTLE, **asked}
    elif page.format == ANTIBIOTICS and b"VETWS" not in page.body:
        asked = fvst.asked(page)
        yield {"subject": ANTIBIOTICS, "number": asked.pop("CHRNummer"), **asked}


def _needing(name: str, row: dict[str, str | None]) -> Mapping[str, object]:
    """A row without this attribute stands for the start of an answer, and clears what the answer replaces."""
    return row if (row.get(name) or "").strip() else {**row, "_problem": f"no {name}"}


def _herd_key(page: Page) -> dict[str, str]:
    asked = fvst.asked(page)
    return {name: asked[name] for name in ("BesaetningsNummer", "DyreArtKode")}


def _sizes(herd: Element) -> list[dict[str, str | None]]:
    return [size for size in map(leaves, herd.iter("{*}BesStr")) if size]


def _is_total(size: Mapping[str, str | None]) -> bool:
    return bool(TOTAL.search(size.get("BesaetningsStoerrelseTekst") or ""))


READERS: dict[str, tuple[str, Callable[[Element, Page], Rows] | None]] = {
    table.name: (subject.short_name, reader)
    for table, subject, reader in (
        (tables.SPECIES_USAGES, tables.SPECIES_USAGES, _species_usages),
        (tables.HERDS, tables.HERDS, _herds),
        (tables.HERD_SIZES, tables.HERDS, _herd_sizes),
        (tables.HERD_HOLDERS, tables.HERDS, _herd_holders),
        (tables.SITES, tables.SITES, _sites),
        (tables.VETERINARY_EVENTS, tables.SITES, _veterinary_events),
        (tables.CONTACTS, tables.CONTACTS, _contacts),
        (tables.CATTLE_STAYS, tables.CATTLE_STAYS, None),
        (tables.ANTIBIOTICS, tables.ANTIBIOTICS, None),
    )
}
"""Each table, with the answers that it is read from. Those without a reader are left to `long_lists.py`."""
