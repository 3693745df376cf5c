"""Finding terms in English text, as whole words: Mali is not in "formalize", nor Eid in "Reid"."""

import re
from collections.abc import Iterable

WORD = re.compile(r"[^\W_]+%?")
NEGATION = re.compile(r"\b(no|not|never|cannot|neither|nor|unable|ineligible|stopped|non)\b|n['’]t\b", re.IGNORECASE)
SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\bU\.S\.)(?<!\bInc\.)(?<!\bSt\.)\s+|\n+")


def plain(*texts: str | None) -> str:
    """Return the texts as lower-case words with a space on each side. No term matches across two of them."""
    return "|".join(f" {' '.join(WORD.findall(text.casefold()))} " for text in texts if text)


def found(terms: Iterable[str], *texts: str | None) -> list[str]:
    """Return the terms that occur, in the singular or with a plural -s. Terms are written as `plain` gives them."""
    words = plain(*texts)
    return [term for term in terms if f" {term} " in words or f" {term}s " in words]


def sentences(text: str) -> list[str]:
    """Split a text into sentences."""
    return [sentence.strip() for sentence in SENTENCE_END.split(text) if sentence.strip()]
