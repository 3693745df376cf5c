"""A narrative as sentences, each with the sources that it cites. No text in it is left out."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from landbruget.charities import words

CITE = re.compile(r'<cite id="\[?(\d{1,6})\]?">([^<>]*)</cite>')
MARKER = re.compile(r" ?\[(\d{1,6}(?:, ?\d{1,6})*)\]")
TRAILING_MARKERS = re.compile(r"([.!?][\"”]?)((?: ?\[[\d, ]+\])+)")
GLUE = "\ue000"


class Sentence(NamedTuple):
    """One sentence of a narrative, without its markers."""

    place: str
    """The member that it is in, such as `summary` or `impact`."""
    text: str
    cited: frozenset[int]


def sentences(content: dict[str, Any], name: str | None) -> Iterator[Sentence]:
    """Yield every sentence, the claims in the list of citations too. A full stop in the name ends none."""
    for place, passage, cited in _passages(content):
        whole = passage.replace(name, name.replace(" ", GLUE)) if name else passage
        for sentence in words.sentences(TRAILING_MARKERS.sub(r"\2\1", CITE.sub(_as_markers, whole))):
            marked = {int(number) for marker in MARKER.findall(sentence) for number in marker.split(",")}
            yield Sentence(place, MARKER.sub("", sentence).replace(GLUE, " ").strip(), cited | marked)


def source_number(marker: str) -> int:
    """Return the number in an id such as `[2]`, or 0, which no source has."""
    found = re.fullmatch(r"\[?([0-9]{1,6})\]?", marker.strip())
    return int(found[1]) if found else 0


def _as_markers(cite: re.Match[str]) -> str:
    return " ".join(f"{sentence} [{cite[1]}]" for sentence in words.sentences(cite[2]))


def _passages(value: Any, place: str = "", cited: frozenset[int] = frozenset()) -> Iterator[Sentence]:
    if isinstance(value, str):
        yield Sentence(place, value, cited)
    elif isinstance(value, list):
        yield from (passage for item in value for passage in _passages(item, place))
    elif place == "all_citations":
        yield Sentence("claim", value["claim"], frozenset({source_number(value["id"])}))
    else:
        cited = frozenset(map(source_number, value.get("citation_ids", ())))
        yield from (each for key in value if key != "citation_ids" for each in _passages(value[key], key, cited))
