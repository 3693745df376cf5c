"""What a page states, found by rule. No model reads it, so nothing on it can act as an instruction."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

from landbruget.charities import words, zakat
from landbruget.charities.rubric import PLACES, RUBRIC
from landbruget.charities.sources.websites import text
from landbruget.charities.sources.websites.text import MARKED, TEXT, Line
from landbruget.charities.zakat import Meaning

MAX_CHARACTERS = 1000
MAX_CLAIMS = 100
MAX_PROGRAM_CHARACTERS = 120
MIN_MISSION_CHARACTERS = 30

PEOPLE = r"people|individuals|children|students|patients|beneficiaries|refugees|orphans|women|clients"
COUNT = r"(\d{1,3}(?:,\d{3}){1,3}|\d{1,9}(?:\.\d\d?)?)( million)?"
SUBJECT = (
    r"(?:^|, |\b(?:\d{4}|year|and|together) )"
    r"(?:we(?:['’]ve)?|our (?:(?!partner|friend|sister)\w+ )?(?:programs?|programmes?|teams?|staff|volunteers|work))"
    r" (?:have |has |also |\w+ly )*"
)
"""The charity itself, at the start of a clause. A site also tells of what other bodies have done."""
REACH = re.compile(
    rf"{SUBJECT}(?:serve[sd]?|help(?:ed|s)?|reach(?:ed|es)?|support(?:ed|s)?|assist(?:ed|s)?|treat(?:ed|s)?|fed|educated)"
    rf" (?:over |more than |nearly |about )?{COUNT} (?:{PEOPLE})\b",
    re.IGNORECASE,
)
IN_YEAR = re.compile(r"\bin (?:fiscal (?:year )?|FY ?)?(20\d\d)\b", re.IGNORECASE)
YEARLY = re.compile(r"\b(?:last|each|every|per|a) year\b|\bannually\b", re.IGNORECASE)
NOT_A_RESULT = re.compile(
    r"\b(?:since|to date|so far|aims?|goal|hopes?|plans?|will|could|can|help us|by 20\d\d|partners?|government)\b", re.I
)
FOUNDED = re.compile(
    r"(?:^(?![^,]*, (?!we |our ))|\bwe were )(?:founded|established) in ((?:18|19|20)\d\d)\b", re.IGNORECASE
)
ABOUT_ITSELF = re.compile(r"\bwe (?:work|operate|serve|support|help|deliver)\b", re.IGNORECASE)
FIRST_PERSON = re.compile(r"\b(?:we|our)\b", re.IGNORECASE)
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
CONTEXTS = {"zakat_detail": zakat.MENTION, "evaluated": FIRST_PERSON}
"""What a sentence must also hold for these signs to count."""
POPULATIONS = sorted({*RUBRIC["underserved"]["terms"], *RUBRIC["donor_fit"]["populations"]})

Claim = tuple[str, str, str]
"""Its kind, its value and the words that it was read from."""


def claims(body: bytes) -> dict[tuple[str, str], str]:
    """Return the words that each statement of a page was read from, by its kind and value."""
    root = text.visible(body)
    lines = text.lines(root)
    sentences = [each for line in lines for each in words.sentences(line.text) if len(each) <= MAX_CHARACTERS]
    labels = [*filter(zakat.is_button, _on_zakat(text.buttons(root)))]
    labels += filter(zakat.is_option, _on_zakat(text.gift_options(root)))
    found: dict[tuple[str, str], str] = {}
    for kind, value, quote in (
        *((Meaning.CLAIM, "true", label) for label in labels),
        *_under_headings(lines),
        *(claim for sentence in sentences for claim in _stated(sentence)),
        *_zakat(sentences),
    ):
        if len(found) < MAX_CLAIMS or (kind.startswith("zakat") and value == "true"):
            found.setdefault((str(kind), value[:MAX_CHARACTERS].strip()), quote[:MAX_CHARACTERS])
    return found


def _on_zakat(labels: Iterable[str]) -> list[str]:
    return [label for label in labels if len(label) <= MAX_CHARACTERS and zakat.MENTION.search(label)]


def _zakat(sentences: list[str]) -> Iterator[Claim]:
    """Every mention is kept, since one may prove a claim once the charity's name is known."""
    for sentence, following in zip(sentences, [*sentences[1:], ""], strict=False):
        if not zakat.MENTION.search(sentence):
            continue
        if sentence.endswith("?") and zakat.REPLY.match(following.casefold()):
            sentence = f"{sentence} {following}"
        meant = zakat.meaning(sentence)
        yield meant, "true" if meant in (Meaning.CLAIM, Meaning.DENIAL) else sentence, sentence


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
    if words.NEGATION.search(sentence) or sentence.endswith("?"):
        return
    for kind, terms in SIGNS.items():
        if words.found(terms, sentence) and (kind not in CONTEXTS or CONTEXTS[kind].search(sentence)):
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
    if (reach := REACH.search(sentence)) and (value := people_served(reach[1] + (reach[2] or ""), sentence)):
        yield "beneficiaries", value, sentence


def people_served(number: str, sentence: str) -> str | None:
    """Return a count such as "1.2 million" with its year, if the sentence gives it as the result of one year."""
    count, year = re.fullmatch(COUNT, number, re.IGNORECASE), IN_YEAR.search(sentence)
    if not count or not (year or YEARLY.search(sentence)) or NOT_A_RESULT.search(sentence):
        return None
    return f"{round(float(count[1].replace(',', '')) * (10**6 if count[2] else 1))} {year[1] if year else ''}".strip()
