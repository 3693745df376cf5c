"""What a page states, found by rule. No model reads it, so nothing on it can act as an instruction."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from lxml import etree

from landbruget.charities import words, zakat
from landbruget.charities.rubric import RUBRIC
from landbruget.readers import html

BLOCKS = ("p", "div", "br", "td", "tr", "section", "article", "button", "header", "dt", "dd", "ul")
MARKED = {"h1": 1, "h2": 2, "h3": 3, "h4": 4, "li": 8}
TEXT = 9
BREAK = "\ue000"
MAX_CHARACTERS = 1000
MAX_PAGE_CHARACTERS = 200_000
MAX_CLAIMS = 100
MAX_PROGRAM_CHARACTERS = 120
MIN_MISSION_CHARACTERS = 30

PEOPLE = r"people|individuals|children|students|patients|beneficiaries|refugees|orphans|women|clients"
REACH = re.compile(
    r"\b(?:serve[sd]?|help(?:ed|s)?|reach(?:ed|es)?|support(?:ed|s)?|assist(?:ed|s)?|treat(?:ed|s)?|fed|educated)"
    rf" (?:over |more than |nearly |about )?(\d{{1,3}}(?:,\d{{3}}){{1,3}}|\d{{1,9}}(?:\.\d\d?)?)( million)?"
    rf" (?:{PEOPLE})\b",
    re.IGNORECASE,
)
IN_YEAR = re.compile(r"\bin (?:fiscal (?:year )?|FY ?)?(20\d\d)\b", re.IGNORECASE)
YEARLY = re.compile(r"\b(?:last|each|every|per|a) year\b|\bannually\b", re.IGNORECASE)
NOT_A_RESULT = re.compile(
    r"\b(?:since|to date|so far|aims?|goal|hopes?|plans?|will|could|can|help us|by 20\d\d)\b", re.I
)
FOUNDED = re.compile(r"(?:^|\bwe were )(?:founded|established) in ((?:18|19|20)\d\d)\b", re.IGNORECASE)
ABOUT_ITSELF = re.compile(r"\bwe (?:work|operate|serve|support|help|deliver)\b", re.IGNORECASE)
SIGNS = {
    "theory_of_change_claimed": ("theory of change",),
    "reports_outcomes": ("impact report", "outcome report", "outcomes report"),
    "method": ("monitoring and evaluation", "we measure", "baseline survey", "follow up survey"),
    "evaluated": (
        *("independent evaluation", "independently evaluated", "external evaluation"),
        *("third party evaluation", "randomized controlled trial"),
    ),
    "zakat_detail": tuple(RUBRIC["donor_fit"]["zakat_details"]),
}
PLACES = sorted({*RUBRIC["donor_fit"]["places"], *RUBRIC["cost"]["conflict_zones"], *RUBRIC["fit"]["places"]})
POPULATIONS = sorted({*RUBRIC["underserved"]["terms"], *RUBRIC["donor_fit"]["populations"]})

Claim = tuple[str, str, str]
"""Its kind, its value and the words that it was read from."""


class Line(NamedTuple):
    level: int
    text: str


def claims(body: bytes) -> dict[tuple[str, str], str]:
    lines = _lines(body)
    stated = (claim for line in lines for sentence in words.sentences(line.text) for claim in _stated(sentence))
    found: dict[tuple[str, str], str] = {}
    for kind, value, quote in (*_under_headings(lines), *stated):
        if len(found) < MAX_CLAIMS or kind.startswith("zakat"):
            found.setdefault((kind, value[:MAX_CHARACTERS].strip()), quote[:MAX_CHARACTERS])
    return found


def _lines(body: bytes) -> list[Line]:
    root = html.parse(body)
    for hidden in root.xpath("//head | //template | //*[@hidden]"):
        hidden.clear(keep_tail=True)
    parts = [f"{BREAK}{TEXT}"]
    for event, element in etree.iterwalk(root, ("start", "end")):
        if element.tag in ("nav", "footer", "aside"):
            # A heading above all others, so that no section runs on into a menu.
            parts.append(f"{BREAK}0-{BREAK}{TEXT}")
        elif element.tag == "p" and element.getparent().tag == "li" and event == "start":
            parts.append(" ")
        elif element.tag in BLOCKS or element.tag in MARKED:
            parts.append(f"{BREAK}{MARKED.get(element.tag, TEXT) if event == 'start' else TEXT}")
        parts.append(((element.text if event == "start" else element.tail) or "").replace(BREAK, ""))
        parts.append(" " * (element.tag == "a" and event == "end" and not (element.tail or "").strip()))
    text = "".join(parts)[:MAX_PAGE_CHARACTERS]
    lines = (Line(int(part[0]), " ".join(part[1:].split())) for part in text.split(BREAK)[1:] if part)
    return [line for line in lines if line.text]


def _under_headings(lines: list[Line]) -> Iterator[Claim]:
    for place, (level, heading) in enumerate(lines):
        if level >= MARKED["li"]:
            continue
        section = list(takewhile(lambda line: line.level > level, lines[place + 1 : place + 40]))  # noqa: B023
        prose = [line.text for line in takewhile(lambda line: line.level == TEXT, section)]
        title = words.plain(heading).strip().removeprefix("our ")
        if title in ("mission", "mission statement") and prose and len(prose[0]) >= MIN_MISSION_CHARACTERS:
            yield "mission", prose[0], prose[0]
        elif title == "theory of change" and prose:
            yield "theory_of_change", " ".join(prose), prose[0]
        elif title in ("programs", "programmes", "what we do", "work"):
            names = (line.text for line in section if line.level < TEXT and len(line.text) <= MAX_PROGRAM_CHARACTERS)
            yield from (("program", name, name) for name in names)


def _stated(sentence: str) -> Iterator[Claim]:
    if len(sentence) > MAX_CHARACTERS:
        return
    about_zakat = zakat.MENTION.search(sentence)
    if about_zakat and zakat.DENIAL.search(sentence) and not sentence.endswith("?"):
        yield "zakat_denied", "true", sentence
    elif about_zakat and zakat.claims(sentence):
        yield "zakat", "true", sentence
    if words.NEGATION.search(sentence) or sentence.endswith("?"):
        return
    for kind, terms in SIGNS.items():
        if (about_zakat or kind != "zakat_detail") and words.found(terms, sentence):
            yield kind, "true", sentence
    if sentence.lower().startswith("our mission is"):
        yield "mission", sentence, sentence
    if founded := FOUNDED.search(sentence):
        yield "founded_year", founded[1], sentence
    if ABOUT_ITSELF.search(sentence):
        yield from (("place", term, sentence) for term in words.found(PLACES, sentence))
        yield from (("population", term, sentence) for term in words.found(POPULATIONS, sentence))
    yield from _reach(sentence)


def _reach(sentence: str) -> Iterator[Claim]:
    """Only a result of one year counts: not a goal, and not a total over many."""
    reach, year = REACH.search(sentence), IN_YEAR.search(sentence)
    if reach and (year or YEARLY.search(sentence)) and not NOT_A_RESULT.search(sentence):
        people = round(float(reach[1].replace(",", "")) * (10**6 if reach[2] else 1))
        yield "beneficiaries", f"{people} {year[1] if year else ''}", sentence
