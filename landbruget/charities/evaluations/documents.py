"""A published evaluation in the shape that the website of Good Measure Giving reads."""

import re
from typing import Any

from landbruget.charities.eins import dashed
from landbruget.charities.evaluations.records import Charity, Evaluation, Narrative
from landbruget.charities.facts import Fact, Facts
from landbruget.charities.narratives.sentences import MARKER
from landbruget.charities.scorer import Component

Json = dict[str, Any]

FINANCIALS = {
    "totalRevenue": "revenue",
    "totalExpenses": "expenses",
    "programExpenses": "program_expenses",
    "adminExpenses": "admin_expenses",
    "fundraisingExpenses": "fundraising_expenses",
    "totalAssets": "assets",
    "totalLiabilities": "liabilities",
    "netAssets": "net_assets",
    "workingCapitalMonths": "working_capital_months",
}
DETAILS = (
    *("location", "programs", "scores", "awards", "targeting", "trustSignals"),
    *("grantsData", "sourceAttribution", "financials", "amalEvaluation"),
)
"""The members that the index leaves out."""
WITHHELD = ("navigator_score", "theory_of_change")
"""Charity Navigator's terms are reported to forbid passing its ratings on. A website's prose may name people."""


def document(charity: Charity, evaluation: Evaluation) -> Json:
    """Return an evaluation as it is exported and uploaded."""
    facts, score, ein = Facts(evaluation.facts), evaluation.score, dashed(charity.ein)
    baseline = evaluation.baseline.content if evaluation.baseline else None
    ratio = None if facts["program_ratio"] is None else f"{facts['program_ratio']:.4f}"
    periods = {name: fact.period for name, fact in evaluation.facts.items()}
    return {
        "id": ein,
        "ein": ein,
        "name": facts["name"],
        "tier": "hidden" if charity.entry.hidden else "rich" if evaluation.rich else "baseline",
        "mission": facts["mission"],
        "headline": baseline and MARKER.sub("", baseline["headline"]),
        "website": _link(facts["website"]),
        "amalScore": score.complete_total,
        "scoreIsComplete": not score.span,
        "scoreRange": dict(zip(("low", "high"), score.span or (score.total, score.total), strict=True)),
        "overallScore": None,
        "walletTag": evaluation.wallet_tag,
        "pillarScores": {"impact": score.impact, "alignment": score.alignment, "dataConfidence": score.confidence},
        "totalRevenue": facts["revenue"],
        "programExpenseRatio": ratio,
        "causeArea": facts["cause"] or "UNKNOWN",
        "causeTags": sorted({tag.lower() for tag in (*facts.items("populations"), *facts.items("places"))}),
        "isMuslimCharity": facts["muslim_fit"] == "high",
        "foundedYear": facts["founded_year"],
        "evaluationTrack": facts["track"],
        "hideFromCurated": bool(charity.entry.hidden),
        "status": str(charity.state),
        "lastUpdated": evaluation.as_of.isoformat(),
        "scoreSummary": summary(evaluation),
        "location": {name: facts[name] for name in ("city", "state", "zip")},
        "programs": facts.items("programs"),
        "scores": {"amal": score.complete_total, "dataConfidence": score.confidence},
        "awards": {"candidSeal": facts["seal"]},
        "targeting": {"populationsServed": facts.items("populations"), "geographicCoverage": facts.items("places")},
        "trustSignals": {"isAudited": facts["is_audited"], "boardSize": facts["board_size"]},
        "grantsData": evaluation.grants,
        "sourceAttribution": {name: _source(fact) for name, fact in evaluation.facts.items() if name not in WITHHELD},
        "financials": {
            **{key: facts[name] for key, name in FINANCIALS.items()},
            "periodEnd": next((periods[name] for name in FINANCIALS.values() if name in periods), None),
            "programExpenseRatio": ratio,
            "programExpenseRatioPeriodEnd": periods.get("program_ratio"),
        },
        "amalEvaluation": _evaluation(ein, evaluation),
    }


def summary(evaluation: Evaluation) -> str:
    """Return the score in one line, with its parts and its data confidence."""
    score = evaluation.score
    parts = f"impact {score.impact}, alignment {score.alignment}, risk {score.risk}"
    total = f"incomplete, {score} (so far {parts})" if score.span else f"{score.total} of 100 ({parts})"
    return f"{total}, with {score.confidence_badge.lower()} data confidence ({score.confidence:.2f})"


def _link(website: str | None) -> str | None:
    """A page will make a link of it, so it is a web address or nothing."""
    found = re.fullmatch(r"(https?://)?([\w-]+(?:\.[\w-]+)+(?::\d+)?)(/[\w./%~-]*)?", website or "", re.IGNORECASE)
    return f"{(found[1] or 'https://').lower()}{found[2].lower()}{found[3] or ''}" if found else None


def _source(fact: Fact) -> Json:
    run = re.search(r"/([\d-]+)/(\d\d)(\d\d)(\d\d)", fact.bronze or "")
    return {
        "source_name": fact.source,
        "source_url": fact.url or None,
        "value": fact.value,
        "period": fact.period,
        "timestamp": run and run.expand(r"\1T\2:\3:\4Z"),
        "derived_from": fact.derived_from or None,
    }


def _evaluation(ein: str, evaluation: Evaluation) -> Json:
    score, zakat = evaluation.score, evaluation.facts.get("claims_zakat")
    written = {"baseline": evaluation.baseline, "rich": evaluation.rich}
    explained = ((evaluation.baseline and evaluation.baseline.content) or {}).get("dimension_explanations", {})
    dimensions = {
        name: {
            "score": getattr(score, name),
            "rationale": explained.get(name),
            "components": [_component(each) for each in score.components if each.dimension == name],
        }
        for name in ("impact", "alignment")
    }
    return {
        "charity_ein": ein,
        "charity_name": evaluation.value("name"),
        "amal_score": score.complete_total,
        "wallet_tag": evaluation.wallet_tag,
        "evaluation_date": evaluation.as_of.isoformat(),
        "rubric_version": score.rubric_version,
        "confidence_scores": {
            "impact": score.impact,
            "alignment": score.alignment,
            "data_confidence": score.confidence,
        },
        "score_details": {
            **dimensions,
            "risks": {"level": score.risk_level, "factors": score.risks},
            "risk_deduction": score.risk,
            "data_confidence": {"overall": score.confidence, "badge": score.confidence_badge, **score.confidence_parts},
            "zakat": {
                "charity_claims_zakat": Facts(evaluation.facts).zakat_claim,
                "claim_source_url": (zakat and zakat.url) or None,
                "asnaf_category": evaluation.value("asnaf"),
                "note": "This records the charity's own claim. It is not a religious ruling.",
            },
            "judge_issues": [
                {"narrative": kind, **vars(issue)}
                for kind, each in evaluation.narratives.items()
                for issue in dict.fromkeys([*evaluation.doubts * (kind == "baseline"), *each.issues])
            ],
            "score_summary": summary(evaluation),
        },
        **{f"{kind}_narrative": each and _narrative(each) for kind, each in written.items()},
    }


def _component(component: Component) -> Json:
    room = component.possible - component.scored if component.status == "missing" else 0
    return {
        **{name: getattr(component, name) for name in ("name", "scored", "possible", "evidence", "status")},
        "improvement_suggestion": f"Publish the facts on {component.name.replace('_', ' ')}." if room else None,
        "improvement_value": room,
    }


def _narrative(narrative: Narrative) -> Json:
    content = narrative.content or {}
    stats = {"total_count": len(content["all_citations"])}
    origin = {"generated_by": narrative.author, "cleared_by": narrative.cleared_by, "judged_by": narrative.judge}
    return {**content, "citation_stats": stats, **origin, "judge_score": narrative.judge_score}
