"""What follows from the facts: ratios, classes, and the scorer's inputs."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from typing import Any

from landbruget.charities import words
from landbruget.charities.facts import IRS, SPLIT, WEBSITE, Conflict, Fact, Facts, Held, newest, stated
from landbruget.charities.rubric import RUBRIC
from landbruget.charities.scorer import EMERGING, Inputs, size_of, step

RULES = f"Rubric {RUBRIC['version']}"
MAX_EXPENSES_TO_REVENUE = 3
MAX_RATIO_LAG_DAYS = 2 * 366
SPLIT_TOLERANCE = 1.001
ROUNDING_DOLLARS = 3


def derive(facts: Facts, held: Held, as_of: date) -> None:
    """Add the facts that follow from the stated ones."""
    _program_ratio(facts, held)
    _working_capital(facts)
    spent = next((name for name in ("program_expenses", "expenses") if (facts[name] or 0) > 0), None)
    if spent and facts["beneficiaries"] and _is_same_time(facts.chosen[spent], facts.chosen["beneficiaries"]):
        _add(facts, "cost_per_beneficiary", facts[spent] / facts["beneficiaries"], spent, "beneficiaries")
    _add(facts, "cause", _cause(facts), "ntee_code", "mission", "programs")
    if described := _described(facts):
        has_identity = words.found(RUBRIC["fit"]["identity"], facts["name"], facts["mission"])
        serves = words.found(RUBRIC["fit"]["places"], facts["mission"], *facts.items("places"))
        _add(
            facts, "muslim_fit", "high" if has_identity else "medium" if serves else "low", "name", "mission", "places"
        )
        classes = RUBRIC["donor_fit"]["asnaf"].items()
        served = (name for name, terms in classes if words.found(terms, *described, *facts.items("populations")))
        _add(facts, "asnaf", next(served, None), "mission", "programs", "populations")
    elif words.found(RUBRIC["fit"]["identity"], facts["name"]):
        _add(facts, "muslim_fit", "high", "name")
    is_new = facts["founded_year"] and as_of.year - facts["founded_year"] < RUBRIC["track_record"]["new_under_years"]
    track = "NEW_ORG" if is_new else "RESEARCH_POLICY" if facts["cause"] == "ADVOCACY" else "STANDARD"
    _add(facts, "track", track, "founded_year", "cause")


def _add(facts: Facts, name: str, value: Any, *derived_from: str) -> None:
    facts.choose(name, [Fact(value, RULES, derived_from=derived_from)])


def _described(facts: Facts) -> list[str]:
    return list(filter(None, [facts["mission"], *facts.items("programs")]))


def _is_same_time(spent: Fact, reach: Fact) -> bool:
    """True if two figures can be of one period.

    A financial year overlaps two calendar years. A yearly figure that names no year is taken as it stands.
    """
    end = date.fromisoformat(str(spent.period))
    return reach.period is None or int(reach.period) in (end.year, end.year - (end.month < 12))


def _program_ratio(facts: Facts, held: Held) -> None:
    """Derive the programme ratio.

    Both of its amounts come from one return, which may be a little older than the newest totals.
    """
    filed = newest(row for row in held["filings"] if row["program_expenses_usd"] is not None and row["expenses_usd"])
    latest = max((row["period_end"] for row in (*held["filings"], *held["filing_totals"])), default=date.min)
    if not filed or (latest - filed[0]["period_end"]).days > MAX_RATIO_LAG_DAYS:
        return
    (row,), (fact,) = filed, stated(IRS, filed, "program_expenses_usd")
    parts, total, revenue = [row[f"{name}_usd"] or 0 for name in SPLIT], row["expenses_usd"], row["revenue_usd"]
    if min(parts) < 0 or sum(parts) > total * SPLIT_TOLERANCE + ROUNDING_DOLLARS:
        void = "the parts of the expenses do not fit their total"
    elif revenue is not None and total > MAX_EXPENSES_TO_REVENUE * revenue:
        void = f"expenses are over {MAX_EXPENSES_TO_REVENUE} times the revenue"
    else:
        ratio = min(fact.value / total, 1)
        facts.choose("program_ratio", [replace(fact, value=ratio, derived_from=("program_expenses", "expenses"))])
        return
    facts.conflicts.append(Conflict("program_ratio", {IRS: fact.value / total}, None, void))


def _working_capital(facts: Facts) -> None:
    """Derive the working capital. A 990-EZ may state its net assets and no liabilities."""
    reserves, used = facts["net_assets"], ["net_assets"]
    if facts["assets"] is not None and facts["liabilities"] is not None:
        reserves, used = facts["assets"] - facts["liabilities"], ["assets", "liabilities"]
    if reserves is not None and (facts["expenses"] or 0) > 0:
        months = round(reserves / (facts["expenses"] / 12), 1)
        derived = replace(facts.chosen["expenses"], value=months, derived_from=(*used, "expenses"))
        facts.choose("working_capital_months", [derived])


def _cause(facts: Facts) -> str | None:
    code, causes, by_terms = (facts["ntee_code"] or "").upper(), RUBRIC["causes"], RUBRIC["cause_by_terms"]
    by_code = {prefix: name for name, cause in causes.items() for prefix in cause["ntee"]}
    if code[:2] not in by_terms["ntee"] and (cause := by_code.get(code[:2]) or by_code.get(code[:1])):
        return cause
    hits = {name: len(words.found(cause["terms"], *_described(facts))) for name, cause in causes.items()}
    best = max(hits, key=lambda name: hits[name])
    return best if hits[best] >= by_terms["least"] else None


def inputs(facts: Facts) -> Inputs:
    """Turn facts into what the scorer takes."""
    described, places, rules = _described(facts), facts.items("places"), RUBRIC["underserved"]
    levels = (name for name, level in RUBRIC["directness"]["levels"].items() if words.found(level["terms"], *described))
    # A charity's word that it was evaluated stands only if an outside body has looked at it at all.
    is_evaluated = bool(facts["evaluated"] and (facts["seal"] or facts["navigator_score"] is not None))
    is_underserved = words.found(rules["terms"], *described, *facts.items("populations"), *places)
    sources = [facts["navigator_score"], facts["seal"], facts["revenue"], facts["mission"] and facts["programs.1"]]
    layers = list(_donor_fit(facts))
    return Inputs(
        revenue=facts["revenue"],
        program_ratio=facts["program_ratio"],
        working_capital_months=facts["working_capital_months"],
        has_endowment=bool(words.found(RUBRIC["financial_health"]["endowment_terms"], facts["name"], *described)),
        cost_per_beneficiary=facts["cost_per_beneficiary"],
        in_conflict_zone=bool(words.found(RUBRIC["cost"]["conflict_zones"], *places)),
        cause=facts["cause"],
        founded_year=facts["founded_year"],
        board_size=facts["board_size"],
        directness=next(levels, RUBRIC["directness"]["default"]) if described else None,
        evidence="VERIFIED" if is_evaluated else _evidence(facts),
        has_outcomes=bool(facts["reports_outcomes"] or facts["years_of_results"]),
        theory_of_change=_theory(facts, is_evaluated),
        donor_fit=sum(earned for earned, _ in layers),
        donor_fit_unknown=sum(most - earned for earned, most in layers),
        underserved=rules["cause_points"] * (facts["cause"] in rules["causes"])
        + rules["term_points"] * bool(is_underserved),
        underserved_unknown=rules["cause_points"] * (facts["cause"] is None)
        + rules["term_points"] * (not is_underserved and not _knows_whom_it_serves(facts)),
        verification=_verification(facts),
        transparency=(facts["seal"] or "none").upper(),
        quality=step(RUBRIC["confidence"]["quality_steps"], sum(each is not None for each in sources), "CONFLICTING"),
        website_was_understood=bool(facts["website_was_understood"]),
    )


def _evidence(facts: Facts) -> str:
    if years := facts["years_of_results"]:
        return "TRACKED" if years >= RUBRIC["evidence"]["tracked_years"] and facts["method"] else "MEASURED"
    return "REPORTED" if facts["reports_outcomes"] else "UNVERIFIED"


def _theory(facts: Facts, is_evaluated: bool) -> str:
    if text := facts["theory_of_change"]:
        is_clear = len(text) > RUBRIC["theory_of_change"]["clear_over_characters"]
        return "DEVELOPING" if not is_clear else "STRONG" if is_evaluated else "CLEAR"
    is_excused = size_of(facts["revenue"]) == EMERGING and facts["mission"]
    return "BASIC" if facts["theory_of_change_claimed"] or is_excused else "ABSENT"


def _knows_whom_it_serves(facts: Facts) -> bool:
    told = (fact for name, fact in facts.chosen.items() if name.startswith(("places.", "populations.")))
    return bool(facts["website_was_understood"]) or any(fact.source == WEBSITE for fact in told)


def _donor_fit(facts: Facts) -> Iterable[tuple[int, int]]:
    """Each layer's points, and the most that it could have once all is known."""
    rules, described = RUBRIC["donor_fit"], _described(facts)
    points, is_told = rules["points"], _knows_whom_it_serves(facts)
    earned = points["zakat_in_detail" if facts["zakat_detail"] else "zakat"] * bool(facts["claims_zakat"])
    is_open = facts.zakat_claim is None or (earned and not facts["website_was_read"])
    yield earned, points["zakat_in_detail"] if is_open else earned
    reach = words.found(rules["populations"], *facts.items("populations"))
    # A zakat claim earns these points too, but does not make the charity a Muslim one, so it is not in `muslim_fit`.
    is_focused = facts["muslim_fit"] == "high" or facts["claims_zakat"]
    layers = {
        "muslim_focused": (is_focused, facts["mission"] and facts.zakat_claim is not None),
        "identity": (words.found(rules["identity"], facts["name"], facts["mission"]), facts["mission"]),
        "asnaf": (facts["asnaf"], described and is_told),
        "reach": (reach or words.found(rules["places"], *facts.items("places")), is_told),
    }
    for layer, (holds, is_known) in layers.items():
        yield points[layer] * bool(holds), points[layer] * bool(holds or not is_known)
    earned = step(rules["humanitarian_steps"], len(words.found(rules["humanitarian"], *described)))
    yield earned, earned if described and is_told else rules["humanitarian_steps"][0][1]


def _verification(facts: Facts) -> str:
    """Derive how well the figures are verified.

    An audit is what the return states. It is never inferred from size or seals.
    """
    rules, rating, seal = RUBRIC["confidence"], facts["navigator_score"] or 0, facts["seal"]
    if facts["is_audited"] or (rating >= rules["high_rating"] and seal in ("platinum", "gold")):
        return "HIGH"
    if rating >= rules["moderate_rating"] or seal in ("platinum", "gold", "silver"):
        return "MODERATE"
    return "NONE" if facts["revenue"] is None else "BASIC"
