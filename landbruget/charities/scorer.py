"""The 100-point score: the rubric's arithmetic, and nothing else."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

from landbruget.charities.rubric import RUBRIC

EMERGING = "EMERGING"


@dataclass(frozen=True)
class Inputs:
    """What a score is computed from. None is unknown, and zero is a value like any other."""

    revenue: float | None = None
    program_ratio: float | None = None
    working_capital_months: float | None = None
    has_endowment: bool = False
    cost_per_beneficiary: float | None = None
    in_conflict_zone: bool = False
    cause: str | None = None
    founded_year: int | None = None
    board_size: int | None = None
    directness: str | None = None
    evidence: str = "UNVERIFIED"
    has_outcomes: bool = False
    theory_of_change: str = "ABSENT"
    donor_fit: int = 0
    underserved: int = 0
    verification: str = "NONE"
    transparency: str = "NONE"
    quality: str = "CONFLICTING"
    donor_fit_unknown: int = 0
    underserved_unknown: int = 0
    """The further points that each could have, once all is known."""
    website_was_understood: bool = True
    """Only then are people served, outcomes and a theory of change absent where none was found, and not unknown."""


@dataclass(frozen=True)
class Component:
    """One line of the rubric, as scored."""

    name: str
    dimension: str
    scored: int
    possible: int
    evidence: str
    status: str
    """`full`, `partial`, or `missing` where its input is unknown."""


@dataclass(frozen=True)
class Score:
    """A score with its parts, and the confidence in its data."""

    rubric_version: str
    total: int
    impact: int
    alignment: int
    risk: int
    risk_level: str
    risks: dict[str, int]
    components: list[Component]
    size: str
    confidence: float
    confidence_badge: str
    confidence_parts: dict[str, str]
    span: tuple[int, int] | None = None
    """The least and the most that the total can be, if parts are unknown. `total` then counts only what is known."""

    @property
    def complete_total(self) -> int | None:
        """Return the total if nothing that it rests on is unknown. Only such totals may be compared."""
        return None if self.span else self.total

    def __str__(self) -> str:
        return f"{self.span[0]} to {self.span[1]} out of 100" if self.span else f"{self.total} out of 100"


class Points(NamedTuple):
    """A component's points, with the evidence for them."""

    scored: int
    evidence: str
    is_known: bool = True
    span: tuple[int, int | None] | None = None
    """The least and the most that it can be, if that is open. A most of None is all its points."""


def score(given: Inputs, as_of: date) -> Score:
    """Apply the rubric. Ages are counted to `as_of`."""
    size = size_of(given.revenue)
    points = {**_impact(given, size), **_alignment(given, as_of)}
    components = [
        Component(
            name, dimension, points[name].scored, possible, points[name].evidence, _status(points[name], possible)
        )
        for dimension, names in RUBRIC["possible"].items()
        for name, possible in names.items()
    ]
    impact, alignment = (sum(c.scored for c in components if c.dimension == each) for each in ("impact", "alignment"))
    found, rules = list(_risks(given, size)), RUBRIC["confidence"]
    risks = {name: deducted for name, deducted, is_known in found if is_known}
    risk = max(sum(risks.values()), RUBRIC["risk"]["cap"])
    parts = {part: getattr(given, part) for part in rules["weights"]}
    confidence = round(sum(weight * rules[part][parts[part]] for part, weight in rules["weights"].items()), 2)
    spans = [(points[each.name].span or (each.scored, each.scored), each.possible) for each in components]
    worst_risk = max(sum(deducted for _, deducted, _ in found), RUBRIC["risk"]["cap"])
    least = max(0, sum(low for (low, _), _ in spans) + worst_risk)
    most = max(0, sum(possible if high is None else high for (_, high), possible in spans) + risk)
    return Score(
        RUBRIC["version"],
        max(0, min(100, impact + alignment + risk)),
        impact,
        alignment,
        risk,
        step(RUBRIC["risk"]["levels"], -risk, "LOW"),
        risks,
        components,
        size,
        confidence,
        step(rules["badges"], confidence, "LOW"),
        parts,
        (least, most) if least < most else None,
    )


def size_of(revenue: float | None) -> str:
    """Return the size tier of a revenue."""
    return step(RUBRIC["size"], revenue, EMERGING)


def step(steps: Sequence[Sequence[Any]], value: float | None, otherwise: Any = 0) -> Any:
    """Return the result of the first step that the value reaches."""
    return next((result for least, result in steps if value is not None and value >= least), otherwise)


def curve(points: Sequence[Sequence[float]], value: float) -> int:
    """Interpolate between points and round. It uses fractions, so that an exact half goes to the even side."""
    exact = [(Fraction(str(x)), Fraction(y)) for x, y in points]
    at = min(max(Fraction(str(value)), exact[0][0]), exact[-1][0])
    return next(round(y + (z - y) * (at - a) / (b - a)) for (a, y), (b, z) in pairwise(exact) if at <= b)


def _status(points: Points, possible: int) -> str:
    return "missing" if not points.is_known else "full" if points.scored == possible else "partial"


def _unknown(what: str, allowance: int = 0) -> Points:
    return Points(allowance, f"{what} is unknown{'; the rubric allows for that' * bool(allowance)}", False, (0, None))


def _from_website(given: Inputs, points: int, what: str) -> Points:
    """For what only a website tells, and this one was not found to."""
    if given.website_was_understood:
        return Points(points, f"its website states no {what}")
    return Points(points, f"any {what} is unknown", False, (min(points, 1), None))


def _at_least(points: int, unknown: int, evidence: str) -> Points:
    return Points(points, evidence, not unknown, (points, points + unknown))


def _words(level: str) -> str:
    return level.lower().replace("_", " ")


def _impact(given: Inputs, size: str) -> dict[str, Points]:
    ratio, level, theory, emerging = given.program_ratio, given.directness, given.theory_of_change, size == EMERGING
    evidence, board = RUBRIC["evidence"], RUBRIC["governance"]
    is_vague = given.evidence == "REPORTED" and not given.website_was_understood
    least = board["least_if_emerging"] * emerging
    return {
        "cost_per_beneficiary": _cost(given),
        "directness": _unknown("what it does")
        if level is None
        else Points(RUBRIC["directness"]["levels"][level]["points"], _words(level)),
        "financial_health": _health(given),
        "program_ratio": _unknown("the program ratio")
        if ratio is None
        else Points(curve(RUBRIC["program_ratio"]["curve"], ratio), f"{ratio:.1%} of expenses went to programs"),
        "evidence_outcomes": _from_website(given, evidence["unverified_if_emerging"] * emerging, "record of outcomes")
        if given.evidence == "UNVERIFIED"
        else Points(evidence["points"][given.evidence], _words(given.evidence), span=(1, None) if is_vague else None),
        "theory_of_change": _from_website(given, RUBRIC["theory_of_change"]["points"][theory], "theory of change")
        if theory in ("ABSENT", "BASIC")
        else Points(RUBRIC["theory_of_change"]["points"][theory], _words(theory)),
        "governance": _unknown("the board's size", least)
        if given.board_size is None
        else Points(step(board["steps"], given.board_size, least), f"a board of {given.board_size}"),
    }


def _cost(given: Inputs) -> Points:
    rules, cost = RUBRIC["cost"], given.cost_per_beneficiary
    least = rules["unknown_cause"][-1][1]
    if cost is None:
        points = step(rules["by_program_ratio"], given.program_ratio)
        is_final = given.website_was_understood and given.program_ratio is not None
        seen = f"the cost is unknown{'; the program ratio stands in' * bool(points)}"
        return Points(points, seen, False, None if is_final else (min(points, least), None))
    scale = rules["unknown_cause"]
    if given.cause:
        scale = list(zip(RUBRIC["causes"][given.cause]["dollars"], rules["points"], strict=True))
    counted = cost / rules["conflict_divisor"] if given.in_conflict_zone else cost
    seen = f"${cost:,.2f} a beneficiary{', in a conflict zone' * given.in_conflict_zone}"
    return Points(curve(scale, counted), seen, span=None if given.cause else (least, None))


def _health(given: Inputs) -> Points:
    rules, months = RUBRIC["financial_health"], given.working_capital_months
    if months is None:
        return _unknown("working capital")
    seen = f"{months:g} months of working capital"
    if given.has_endowment and months > rules["endowment_over_months"]:
        return Points(rules["endowment_points"], f"{seen}, as an endowment")
    scale = [*rules["curve"], *step(rules["tail"], given.revenue, rules["usual_tail"])]
    return Points(curve(scale, months) if months >= rules["least_months"] else 0, seen)


def _alignment(given: Inputs, as_of: date) -> dict[str, Points]:
    record, gap, founded, revenue = RUBRIC["track_record"], RUBRIC["funding_gap"], given.founded_year, given.revenue
    return {
        "muslim_donor_fit": _at_least(
            given.donor_fit, given.donor_fit_unknown, "from its zakat claim, identity, and whom and where it serves"
        ),
        "cause_urgency": _unknown("its cause")
        if given.cause is None
        else Points(RUBRIC["causes"][given.cause]["urgency"], _words(given.cause)),
        "underserved_space": _at_least(
            given.underserved, given.underserved_unknown, "from its cause and whom it serves"
        ),
        "track_record": _unknown("its age", record["unknown"])
        if founded is None
        else Points(curve(record["curve"], as_of.year - founded), f"since {founded}"),
        "funding_gap": _unknown("its revenue", gap["otherwise"])
        if revenue is None
        else Points(gap["points" if revenue < gap["under_revenue"] else "otherwise"], f"revenue of ${revenue:,.0f}"),
    }


def _risks(given: Inputs, size: str) -> Iterator[tuple[str, int, bool]]:
    """Each deduction that applies or may apply, and whether it is known to."""
    rules = RUBRIC["risk"]
    measured = {
        "low_program_ratio": given.program_ratio,
        "small_board": given.board_size,
        "low_reserves": given.working_capital_months,
    }
    for name, value in measured.items():
        if value is None or value < rules[name]["under"]:
            yield name, rules[name]["points"], value is not None
    lacking = {"no_outcomes": not given.has_outcomes, "no_theory_of_change": given.theory_of_change == "ABSENT"}
    for name, lacks in lacking.items():
        if lacks and size in rules[name]:
            yield name, rules[name][size], given.website_was_understood
