"""A charity's record as JSON. Records of an earlier format are upgraded as they are read."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache

import orjson
from pydantic import TypeAdapter

from landbruget.charities.evaluations.publication import publishable
from landbruget.charities.evaluations.records import KINDS, Charity, Decision, Evaluation

APPROVALS = ("approved", "the new data was approved")


@cache
def _adapter() -> TypeAdapter[Charity]:
    return TypeAdapter(Charity)


def encode(charity: Charity) -> bytes:
    """Return the record as bronze stores it."""
    return _adapter().dump_json(charity)


def decode(body: bytes | str) -> Charity:
    """Read a stored record of any format."""
    stored = orjson.loads(body)
    charity = _adapter().validate_python(stored)
    if "format" not in stored:
        _upgrade(charity)
    return charity


def _upgrade(charity: Charity) -> None:
    """Withhold the model's text that the first format published on the word of rules alone."""
    of_draft, of_published = _approved_kinds(charity.log)
    if charity.draft:
        charity.draft = _marked(charity.draft, of_draft)
    if charity.published:
        charity.published = publishable(charity.ein, _marked(charity.published, of_published))


def _approved_kinds(log: Sequence[Decision]) -> tuple[set[str], set[str]]:
    """The narratives that a person approved, of the draft and of the published version. Only the log tells."""
    draft, published = set[str](), set[str]()
    for decision in log:
        if decision.phase == "review" and decision.reason in APPROVALS:
            draft = published = set(KINDS)
        elif decision.phase == "process":
            draft = published if decision.reason == "the data is again what was approved" else set()
        elif decision.phase in KINDS:
            draft = draft & {"baseline"} if decision.phase == "rich" else set()
            if decision.reason.startswith("passed"):
                published = draft
    return draft, published


def _marked(evaluation: Evaluation, approved: Collection[str]) -> Evaluation:
    written = evaluation.narratives.items()
    # Approving a charity never published a rich narrative that had failed.
    seen = {kind: each for kind, each in written if kind in approved and (kind == "baseline" or each.is_usable)}
    return evaluation.with_narratives({kind: replace(each, review="approved") for kind, each in seen.items()})
