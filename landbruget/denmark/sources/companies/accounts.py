"""Extracts the main figures from an annual report in XBRL, which also holds earlier years and breakdowns."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress

from landbruget.denmark.sources.companies.tables import PERIOD_END, PERIOD_START, READ
from landbruget.readers import xbrl
from landbruget.readers.xbrl import Fact
from landbruget.runtime.errors import ReadError

FSA, GSD = "{http://xbrl.dcca.dk/fsa}", "{http://xbrl.dcca.dk/gsd}"
EMPLOYEES = f"{FSA}AverageNumberOfEmployees"
FIGURES = (EMPLOYEES, *(FSA + name for name in ("Revenue", "GrossProfitLoss", "ProfitLoss", "Equity", "Assets")))
ENTITY, START, END = (
    GSD + name
    for name in ("IdentificationNumberCvrOfReportingEntity", "ReportingPeriodStartDate", "ReportingPeriodEndDate")
)
# The firm's own figures, as opposed to its group's, have no dimension or are marked SoloMember.
OWN = ((), ("SoloMember",))


def figures(body: bytes, filed: Mapping[str, str]) -> dict[str, str | None]:
    """Return the firm's own figures for the reported period.

    `filed` gives the firm and period from the filing. Without it they come from the report's text, or its figures.
    """
    facts = xbrl.facts(body, (*FIGURES, ENTITY, START, END))
    stated = {fact.name: fact.value for fact in sorted(facts, key=lambda fact: -len(fact.context.members))}
    own = [fact for fact in facts if fact.name in FIGURES and fact.context.members in OWN]
    end = filed.get(PERIOD_END.wire[0]) or stated.get(END) or max((fact.context.end for fact in own), default="")
    own = [fact for fact in own if fact.context.end == end[:10]]
    starts = {fact.context.start for fact in own} - {""}
    candidates = (filed.get(PERIOD_START.wire[0], "")[:10], stated.get(START, "")[:10], *[*starts][: len(starts) == 1])
    start = next((each for each in candidates if each in starts), None)
    own = [fact for fact in own if fact.context.start in ("", start)]
    if not own:
        raise ReadError("It has no figures in the Danish taxonomy for its period. Listed firms use IFRS.")

    cvr = stated.get(ENTITY) or own[0].context.entity
    if filed.get("cvrNummer", "") not in "".join(filter(str.isdigit, cvr)):
        raise ReadError("It names another firm than the one that filed it.")
    units = Counter(fact.unit for fact in own if fact.name != EMPLOYEES)
    currency = max(units, key=units.__getitem__, default=None)
    own = [fact for fact in own if fact.name == EMPLOYEES or fact.unit == currency]
    values = {name.removeprefix(FSA): _most_precise([fact for fact in own if fact.name == name]) for name in FIGURES}
    return {
        "cvrNummer": cvr,
        PERIOD_START.wire[0]: start,
        PERIOD_END.wire[0]: end,
        "unit": currency,
        "reading": READ,
        **values,
    }


def _most_precise(facts: Sequence[Fact]) -> str | None:
    """Return the most precise value of a repeated figure, or None if the most precise values disagree."""
    exactness = max((fact.decimals for fact in facts), default=0)
    with suppress(ValueError):
        (value,) = {float(fact.value) for fact in facts if fact.decimals == exactness}
        return repr(value)
    return None
