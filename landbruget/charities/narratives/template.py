"""The baseline without a model: fixed sentences around the facts. It quotes no crawled text but the name."""

from collections.abc import Iterator
from typing import Any

from landbruget.charities.evaluations.records import TEMPLATE, Evaluation, Narrative
from landbruget.charities.narratives.brief import FIGURES, Briefing, shown
from landbruget.charities.scorer import Component

LABEL = "This text was filled in from a template, not written by a language model."
SENTENCES = {
    "founded_year": "It was founded in {}",
    "ruling_year": "It has been tax-exempt since {}",
    "revenue": "Its latest revenue on record is {}",
    "program_ratio": "Programs took {} of its expenses",
}


def from_template(ein: str, evaluation: Evaluation) -> Narrative:
    """Write the template baseline. Its only issues are the doubts about the facts."""
    return Narrative(TEMPLATE, evaluation.input_hash, render(Briefing(ein, evaluation)), evaluation.doubts)


def render(briefing: Briefing) -> dict[str, Any]:
    evaluation, rubric = briefing.evaluation, briefing.numbers["score"]
    score, claims = evaluation.score, dict(_claims(briefing))
    verdict = f"scores {score.total} out of 100, with {score.confidence_badge.lower()} data confidence"
    ranked = sorted(score.components, key=lambda part: (-part.scored / part.possible, -part.possible))
    cited = {number: claim for claim, number in claims.items()} | {rubric: f"Its score is {score.total} out of 100"}
    return {
        "headline": f"{evaluation.value('name') or 'The charity'} {verdict}.",
        "summary": " ".join([*(f"{claim} [{number}]." for claim, number in claims.items()), LABEL]),
        "strengths": [f"{_earns(part)} [{rubric}]." for part in ranked[:3]],
        "areas_for_improvement": [
            f"{_earns(part)} [{rubric}]." for part in ranked[:-4:-1] if part.scored < part.possible
        ],
        "amal_score_rationale": f"It {verdict}. The deduction for risk is {-score.risk} [{rubric}].",
        "dimension_explanations": {
            name: f"It earns {getattr(score, name)} out of 50 for {name} [{rubric}]."
            for name in ("impact", "alignment")
        },
        "all_citations": [
            {"id": f"[{number}]", "source_name": source.name, "source_url": source.url, "claim": f"{cited[number]}."}
            for number, source in enumerate(briefing.sources, 1)
            if number in cited
        ],
    }


def _claims(briefing: Briefing) -> Iterator[tuple[str, int]]:
    for name, sentence in SENTENCES.items():
        if name in briefing.facts:
            yield sentence.format(shown(briefing.facts[name].value, FIGURES[name][1])), briefing.numbers[name]
    if briefing.evaluation.value("claims_zakat"):
        yield "It says that it accepts zakat", briefing.numbers["claims_zakat"]


def _earns(part: Component) -> str:
    lack = ", where data is missing" * (part.status == "missing")
    return f"It earns {part.scored} out of {part.possible} for {part.name.replace('_', ' ')}{lack}"
