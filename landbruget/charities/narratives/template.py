"""The baseline without a model: fixed sentences around the facts. It quotes no crawled text but the name."""

from collections.abc import Iterator
from typing import Any

from landbruget.charities.evaluations.records import TEMPLATE, Evaluation, Narrative
from landbruget.charities.narratives.brief import FIGURES, Brief, shown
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
    return Narrative(TEMPLATE, evaluation.input_hash, render(Brief(ein, evaluation)), evaluation.doubts)


def render(brief: Brief) -> dict[str, Any]:
    """Return the template's content, in the shape of a baseline."""
    evaluation, rubric = brief.evaluation, brief.numbers["score"]
    score, claims = evaluation.score, dict(_claims(brief))
    total = f"has an incomplete score of {score}" if score.span else f"scores {score}"
    verdict = f"{total}, with {score.confidence_badge.lower()} data confidence"
    ranked = sorted(score.components, key=lambda part: (-part.scored / part.possible, -part.possible))
    # What is unknown is no weakness.
    weakest = [part for part in reversed(ranked) if part.status == "partial"][:3]
    so_far = " from what is known" if score.span else ""
    cited = {number: claim for claim, number in claims.items()} | {rubric: f"It {total}"}
    return {
        "headline": f"{evaluation.value('name') or 'The charity'} {verdict}.",
        "summary": " ".join([*(f"{claim} [{number}]." for claim, number in claims.items()), LABEL]),
        "strengths": [f"{_earns(part)} [{rubric}]." for part in ranked[:3]],
        "areas_for_improvement": [f"{_earns(part)} [{rubric}]." for part in weakest],
        "amal_score_rationale": f"It {verdict}. The deduction for risk is {-score.risk} [{rubric}].",
        "dimension_explanations": {
            name: f"It earns {getattr(score, name)} out of 50 for {name}{so_far} [{rubric}]."
            for name in ("impact", "alignment")
        },
        "all_citations": [
            {"id": f"[{number}]", "source_name": source.name, "source_url": source.url, "claim": f"{cited[number]}."}
            for number, source in enumerate(brief.sources, 1)
            if number in cited
        ],
    }


def _claims(brief: Brief) -> Iterator[tuple[str, int]]:
    for name, sentence in SENTENCES.items():
        if name in brief.facts:
            yield sentence.format(shown(brief.facts[name].value, FIGURES[name][1])), brief.numbers[name]
    if brief.evaluation.value("claims_zakat"):
        yield "It says that it accepts zakat", brief.numbers["claims_zakat"]


def _earns(part: Component) -> str:
    lack = ", where data is missing" * (part.status == "missing")
    return f"It earns {part.scored} out of {part.possible} for {part.name.replace('_', ' ')}{lack}"
