"""One charity's silver rows as an evaluation: facts, score, and what is doubtful about them."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from landbruget.charities import derivation
from landbruget.charities.eins import Entry
from landbruget.charities.evaluations.records import Evaluation, Grants, Issue, Reason
from landbruget.charities.facts import Facts, Held, newest, reconcile
from landbruget.charities.hashes import digest
from landbruget.charities.scorer import score

CHARITY_SUBSECTION = 3
MAX_REVENUE = 100 * 10**9
MAX_MONTHS = 120
LARGEST_GRANTS = 20
REQUIRED = (
    *("name", "mission", "programs.1", "city", "state"),
    *("founded_year", "cause", "revenue", "expenses", "program_ratio"),
)
OTHER_SOURCES = ("filings", "navigator_ratings", "candid_profiles", "website_claims")


def lacking(held: Held) -> str | None:
    """Return which source a charity still needs before it can be assessed, if any."""
    if not held["organisations"]:
        return "needs ProPublica's record"
    return None if any(held[table] for table in OTHER_SOURCES) else "needs a source besides ProPublica"


def assess(entry: Entry, held: Held, as_of: date) -> Evaluation:
    """Reconcile, derive and score one charity's rows."""
    facts = reconcile(entry, held, as_of)
    derivation.derive(facts, held, as_of)
    scored, grants = score(derivation.inputs(facts), as_of), _grants(held)
    timeless = {name: replace(fact, bronze=None) for name, fact in facts.chosen.items()}
    return Evaluation(
        input_hash=digest(timeless, facts.conflicts, grants, scored, as_of),
        as_of=as_of,
        facts=facts.chosen,
        conflicts=facts.conflicts,
        grants=grants,
        score=scored,
        density=sum(facts[name] is not None for name in REQUIRED) / len(REQUIRED),
        doubts=list(_doubts(facts)),
        unfit=_unfit(facts),
    )


def _unfit(facts: Facts) -> Reason | None:
    if facts["subsection"] not in (None, CHARITY_SUBSECTION):
        return Reason.OUT_OF_SCOPE
    if all(facts[name] is None for name in ("mission", "programs.1", "revenue", "program_ratio")):
        return Reason.INSUFFICIENT_DATA
    return None


def _doubts(facts: Facts) -> Iterator[Issue]:
    if abs(facts["revenue"] or 0) > MAX_REVENUE:
        yield Issue("error", "facts", "the revenue is over $100 billion")
    if not 0 <= (facts["working_capital_months"] or 0) <= MAX_MONTHS:
        yield Issue("warning", "facts", f"the working capital is outside 0 to {MAX_MONTHS} months")
    if not facts["website_was_read"]:
        yield Issue("warning", "facts", "no website of its own was read, so its score is incomplete")
    if facts["subsection"] is None:
        yield Issue("error", "facts", "the IRS master file does not list it as exempt")
    if facts["had_diversion"]:
        yield Issue("error", "facts", "its return reports a significant diversion of assets")
    for conflict in (each for each in facts.conflicts if each.field_name == "revenue"):
        low, high = sorted(conflict.source_values.values())
        if (gap := (high - low) / max(abs(low), abs(high))) > 0.5:
            yield Issue("error" if gap > 0.8 else "warning", "facts", f"the sources' revenues differ by {gap:.0%}")


def _grants(held: Held) -> Grants | None:
    for filed in newest(held["filings"]):
        key = ("period_end", "form", "filed_at")
        if rows := [row for row in held["grants"] if all(row[name] == filed[name] for name in key)]:
            paid = [row["cash_usd"] for row in rows if row["cash_usd"] is not None]
            rows.sort(key=lambda row: (-(row["cash_usd"] or 0), row["kind"], row["line"]))
            shown = ("kind", "recipient", "recipient_ein", "region", "cash_usd")
            # A foundation's or a foreign recipient may be a person. One with an EIN is an organisation.
            largest = [
                {name: row[name] if name != "recipient" or row["recipient_ein"] else None for name in shown}
                for row in rows[:LARGEST_GRANTS]
            ]
            return Grants(
                str(filed["period_end"]), filed["source_url"], len(rows), sum(paid) if paid else None, largest
            )
    return None
