"""Facts with their sources, chosen from what the sources say. What none of them says stays absent."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from difflib import SequenceMatcher
from typing import Any

from landbruget.charities import words, zakat
from landbruget.charities.eins import Entry
from landbruget.charities.tables import FOUND, Row
from landbruget.charities.zakat import Meaning

IRS, PROPUBLICA, NAVIGATOR, CANDID, WEBSITE = "IRS Form 990", "ProPublica", "Charity Navigator", "Candid", "Website"
LIST = "List"
TOTALS = ("revenue", "expenses", "assets", "liabilities", "net_assets", "contributions")
SPLIT = ("program_expenses", "admin_expenses", "fundraising_expenses")
GOVERNANCE = ("board_size", "independent_board_size", "employees", "volunteers", "is_audited", "had_diversion")
MAX_PROGRAMS = 20
SAME_TEXT = 0.85

Held = Mapping[str, Sequence[Row]]
"""One charity's silver rows, by the table's short name."""


@dataclass(frozen=True)
class Fact:
    """A value, with where it came from."""

    value: Any
    source: str
    url: str = ""
    period: str | None = None
    """The end of the financial year, or for a website's figure the year, that it is about."""
    quote: str | None = None
    derived_from: tuple[str, ...] = ()
    bronze: str | None = None
    """The run that holds the bytes. It tells when they were fetched, and is no part of any hash."""


@dataclass(frozen=True)
class Conflict:
    """A fact on which the sources disagree, or a value that was set aside."""

    field_name: str
    source_values: dict[str, Any]
    selected_source: str | None
    selection_reason: str


@dataclass
class Facts:
    """A charity's chosen facts. Indexing gives a value, or None if it is unknown."""

    chosen: dict[str, Fact] = field(default_factory=dict)
    conflicts: list[Conflict] = field(default_factory=list)

    def __getitem__(self, name: str) -> Any:
        return self.chosen[name].value if name in self.chosen else None

    def choose(self, name: str, offers: Iterable[Fact], why: str = "the first in the order of sources") -> None:
        """Take the first offer that has a value, and log a conflict if another source differs."""
        stated = [fact for fact in offers if fact.value not in (None, [])]
        if stated:
            self.chosen[name] = stated[0]
        if len({words.plain(fact.value) if isinstance(fact.value, str) else str(fact.value) for fact in stated}) > 1:
            values = {fact.source: fact.value for fact in reversed(stated)}
            if len(values) > 1:
                self.conflicts.append(Conflict(name, dict(reversed(values.items())), stated[0].source, why))

    def merge(self, name: str, offers: Sequence[Fact]) -> None:
        """Add a list without near repeats. It has one fact for each item, so that each keeps its source."""
        kept: list[str] = []
        for offer in offers:
            text = words.plain(offer.value)
            if len(kept) < MAX_PROGRAMS and not any(_is_alike(text, other) for other in kept):
                kept.append(text)
                self.chosen[f"{name}.{len(kept)}"] = offer

    @property
    def zakat_claim(self) -> bool | None:
        """Tell whether it claims zakat. None if its site was not read, or may say so in words not understood."""
        if self["claims_zakat"] is not None:
            return self["claims_zakat"]
        # A site from which nothing at all was read may be drawn by scripts.
        has_text = self["website_has_statements"] or self["website_was_understood"]
        return False if has_text and not self["zakat_is_unclear"] else None

    def items(self, name: str) -> list[str]:
        """Return the values of a list."""
        return [fact.value for key, fact in self.chosen.items() if key.startswith(f"{name}.")]


def _is_alike(one: str, other: str) -> bool:
    return one in other or other in one or SequenceMatcher(None, one[:300], other[:300]).ratio() > SAME_TEXT


def newest(rows: Iterable[Row]) -> list[Row]:
    """Return the row of the latest return, as a list of at most one."""
    return sorted(rows, key=lambda row: (row["period_end"], row.get("filed_at") or 0))[-1:]


def stated(source: str, rows: Iterable[Row], column: str) -> list[Fact]:
    """Return one column of each row as a fact of this source."""
    facts = []
    for row in rows:
        period = row["period_end"].isoformat() if "period_end" in row else None
        facts.append(Fact(row.get(column), source, row["source_url"], period, row.get("quote"), (), row["_bronze_run"]))
    return facts


def _each(facts: Iterable[Fact]) -> list[Fact]:
    return [replace(fact, value=item) for fact in facts for item in json.loads(fact.value or "[]")]


def _claimed(held: Held, kind: str) -> list[Fact]:
    """The pages nearest to the top come first."""
    rows = [row for row in (*held["website_claims"], *held["website_statements"]) if row["kind"] == kind]
    return stated(
        WEBSITE, sorted(rows, key=lambda row: (len(row["source_url"]), row["source_url"], row["value"])), "value"
    )


def reconcile(entry: Entry, held: Held, as_of: date) -> Facts:
    """Choose a charity's facts from what all sources say."""
    facts = Facts()
    _identity(facts, entry, held, as_of)
    _finances(facts, held)
    _work(facts, held, as_of)
    for name in GOVERNANCE:
        facts.choose(name, stated(IRS, newest(held["filings"]), name))
    # After a failure, the claims of an earlier visit stand.
    was_read = bool(held["website_claims"]) or any(row["outcome"] == FOUND for row in held["websites_answers"])
    facts.choose("website_was_read", [Fact(was_read, WEBSITE, derived_from=("website",))])
    facts.choose(
        "website_has_statements", [Fact(True, WEBSITE, derived_from=("website",))] * bool(held["website_claims"])
    )
    whole = (fact for fact in _claimed(held, "reading") if fact.value == "whole")
    facts.choose("website_was_understood", [replace(fact, value=True) for fact in whole])
    _zakat(facts, entry, held)
    facts.choose("seal", stated(CANDID, held["candid_profiles"], "seal"))
    facts.choose("navigator_score", stated(NAVIGATOR, held["navigator_ratings"], "score"))
    return facts


def _identity(facts: Facts, entry: Entry, held: Held, as_of: date) -> None:
    filed, master, profile = newest(held["filings"]), held["organisations"], held["candid_profiles"]

    def everywhere(column: str) -> list[Fact]:
        return [*stated(IRS, filed, column), *stated(CANDID, profile, column), *stated(PROPUBLICA, master, column)]

    names = sorted(everywhere("name"), key=lambda fact: fact.source == IRS)
    facts.choose("name", names, "a return's name is in capitals and may be cut short")
    for name in ("city", "state", "zip", "ntee_code", "subsection"):
        facts.choose(name, everywhere(name))
    facts.choose("mission", [*everywhere("mission"), *_claimed(held, "mission")])
    sites = [Fact(entry.website, LIST), *everywhere("website")]
    facts.choose("website", [fact for fact in sites if fact.value][:1])
    founded = [
        *stated(IRS, filed, "founded_year"),
        *(replace(fact, value=int(fact.value)) for fact in _claimed(held, "founded_year")),
        *(
            replace(fact, value=fact.value.year, derived_from=("ruling_date",))
            for fact in stated(PROPUBLICA, master, "ruling_date")
            if fact.value
        ),
    ]
    facts.choose("founded_year", [fact for fact in founded if fact.value and 1600 <= fact.value <= as_of.year])


def _finances(facts: Facts, held: Held) -> None:
    """Choose the amounts. Every amount is of the newest period that any source has, so that no ratio can mix two."""
    filed, extracted = held["filings"], held["filing_totals"]
    period = max((row["period_end"] for row in (*filed, *extracted)), default=None)
    filed, extracted = (newest(row for row in rows if row["period_end"] == period) for rows in (filed, extracted))
    for name in (*TOTALS, *SPLIT):
        offers = [*stated(IRS, filed, f"{name}_usd"), *stated(PROPUBLICA, extracted, f"{name}_usd")]
        facts.choose(name, offers, "the return itself outranks an extract of it")


def _work(facts: Facts, held: Held, as_of: date) -> None:
    filed = newest(held["filings"])
    facts.merge("programs", [*_each(stated(IRS, filed, "programs")), *_claimed(held, "program")])
    facts.merge("places", [*_claimed(held, "place"), *_each(stated(IRS, filed, "regions"))])
    facts.merge("populations", _claimed(held, "population"))
    facts.choose("theory_of_change", _claimed(held, "theory_of_change"))
    for kind in ("theory_of_change_claimed", "reports_outcomes", "method", "evaluated"):
        facts.choose(kind, [replace(fact, value=True) for fact in _claimed(held, kind)])
    reach = []
    for fact in _claimed(held, "beneficiaries"):
        people, _, year = fact.value.partition(" ")
        if int(people) and int(year or 0) <= as_of.year:
            reach.append(replace(fact, value=int(people), period=year or None))
    # Within a year the largest is the whole, and the others are single programmes.
    reach.sort(key=lambda fact: (fact.period or "", fact.value), reverse=True)
    facts.choose("beneficiaries", reach[:1])
    if reach:
        years = len({fact.period for fact in reach if fact.period}) or 1
        facts.chosen["years_of_results"] = replace(reach[0], value=years, derived_from=("beneficiaries",))


def _zakat(facts: Facts, entry: Entry, held: Held) -> None:
    """Choose the zakat claim. Only the charity's own words count, and its denial outweighs them."""
    claims, denials, unclear = (_claimed(held, kind) for kind in (Meaning.CLAIM, Meaning.DENIAL, Meaning.UNCLEAR))
    mentions = (*unclear, *_claimed(held, Meaning.OTHER))
    claims += (fact for fact in mentions if zakat.meaning(fact.value, facts["name"]) is Meaning.CLAIM)
    if words.found(zakat.NAMES, facts["name"]):
        claims.append(replace(facts.chosen["name"], quote=facts["name"], derived_from=("name",)))
    against = [Fact(False, LIST)] * entry.no_zakat + [replace(fact, value=False) for fact in denials]
    if claims and against:
        said = {f"{fact.source} ({side})": fact.quote for side, fact in (("for", claims[0]), ("against", against[0]))}
        facts.conflicts.append(Conflict("claims_zakat", said, against[0].source, "a denial outweighs a claim"))
    facts.choose("claims_zakat", (against or [replace(fact, value=True) for fact in claims])[:1])
    if facts["claims_zakat"]:
        facts.choose("zakat_detail", [replace(fact, value=True) for fact in _claimed(held, "zakat_detail")])
    elif not against and not facts["website_was_understood"]:
        facts.choose("zakat_is_unclear", [replace(fact, value=True) for fact in unclear])
