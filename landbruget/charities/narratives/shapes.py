"""The schemas that a narrative must fit. The model is sent them, and its answer is held to them."""

from typing import Annotated

from pydantic import AfterValidator, Field

from landbruget.charities.llm.chat import Shape

MAX_CHARACTERS = 4000
MAX_ITEMS = 30
MAX_BASELINE_CITATIONS = 10
"""A small model lists as many as it may, and with more it runs out of tokens."""


def _written(text: str) -> str:
    if not 0 < len(text.strip()) <= MAX_CHARACTERS:
        raise ValueError(f"expected from 1 to {MAX_CHARACTERS} characters")
    return text


# Some servers refuse a schema that bounds a string, so that is checked apart from it.
Text = Annotated[str, AfterValidator(_written)]


class Citation(Shape):
    """A source that is cited, and the claim that it supports."""

    id: Text
    source_name: Text
    source_url: str
    claim: Text


class Dimensions(Shape):
    """A text on each half of the score."""

    impact: Text
    alignment: Text


class Baseline(Shape):
    """The short narrative."""

    headline: Text
    summary: Text
    strengths: list[Text] = Field(min_length=1, max_length=5)
    areas_for_improvement: list[Text] = Field(max_length=5)
    amal_score_rationale: Text
    dimension_explanations: Dimensions
    all_citations: list[Citation] = Field(min_length=1, max_length=MAX_BASELINE_CITATIONS)


class Strength(Shape):
    """A point in the charity's favour."""

    point: Text
    detail: Text
    citation_ids: list[Text] = Field(max_length=MAX_ITEMS)


class Area(Shape):
    """A point that it could improve."""

    area: Text
    context: Text
    citation_ids: list[Text] = Field(max_length=MAX_ITEMS)


class Quoted(Citation):
    """A citation with one of its source's facts."""

    quote: Text


class Rich(Shape):
    """The long narrative. It has no headline, score or tag, so it cannot differ from the baseline in those."""

    summary: Text
    strengths: list[Strength] = Field(min_length=3, max_length=8)
    areas_for_improvement: list[Area] = Field(max_length=8)
    dimension_explanations: Dimensions
    financial_deep_dive: Text
    impact_evidence: Text
    case_against: Text
    ideal_donor_profile: Text
    all_citations: list[Quoted] = Field(min_length=1, max_length=MAX_ITEMS)


SHAPES: dict[str, type[Shape]] = {"baseline": Baseline, "rich": Rich}
