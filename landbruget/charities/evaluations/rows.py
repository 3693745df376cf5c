"""A charity's record as rows of the four tables."""

from collections.abc import Iterator

from landbruget.charities.evaluations.codec import decode
from landbruget.charities.evaluations.documents import document
from landbruget.charities.evaluations.tables import CONFLICTS, DECISIONS, EVALUATIONS, FACTS
from landbruget.charities.tables import Row, clearing


def rows(table: str, body: bytes) -> Iterator[Row]:
    """Yield a stored record's rows of one table."""
    charity = decode(body)
    ein, draft = charity.ein, charity.draft
    if table == EVALUATIONS.name:
        yield {
            "ein": ein,
            "name": charity.name,
            "listed_website": charity.entry.website,
            "state": str(charity.state),
            "rejection": charity.rejection and str(charity.rejection),
            "is_flagged": charity.is_flagged,
            "score": draft and draft.score.complete_total,
            "score_range": str(draft.score) if draft and draft.score.span else None,
            "awaits_review": charity.awaits_review,
            "data_confidence": draft and draft.score.confidence,
            "document": charity.published and document(charity, charity.published),
            "record": body.decode(),
        }
    elif table == DECISIONS.name:
        for number, decision in enumerate(charity.log, 1):
            yield {"ein": ein, "number": number, **vars(decision), "at": decision.at.isoformat()}
    elif table == FACTS.name and draft:
        yield from clearing(FACTS, ein)
        for name, fact in draft.facts.items():
            same = {key: getattr(fact, key) for key in ("value", "period", "quote", "derived_from", "bronze")}
            yield {"ein": ein, "field": name, "source_name": fact.source, "source_url": fact.url, **same}
    elif table == CONFLICTS.name and draft:
        yield from clearing(CONFLICTS, ein)
        for conflict in draft.conflicts:
            yield {"ein": ein, **vars(conflict)}
