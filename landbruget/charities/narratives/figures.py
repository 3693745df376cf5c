"""Every number in a sentence must be a stored fact, in its unit, and be called what it is."""

import calendar
import re
from collections.abc import Collection, Iterator
from decimal import Decimal
from typing import NamedTuple

from landbruget.charities.evaluations.records import Issue
from landbruget.charities.narratives.briefing import COUNT, DOLLARS, MONTHS, PERCENT, YEAR, Briefing, Figure

SMALL = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"),
    *("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
SPELT = {word: n for n, word in enumerate(SMALL)} | {word: 10 * n for n, word in enumerate(TENS, 2)}
SCALES = {"thousand": 10**3, "k": 10**3, "million": 10**6, "m": 10**6, "billion": 10**9, "bn": 10**9, "b": 10**9}
NUMBER = re.compile(
    r"(?P<minus>(?<![\w%])[-−])?(?P<dollar>(?:US)?\$ ?|USD )?(?P<inner>(?<=\$)[-−])?"
    r"(?P<digits>\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d*\.\d+|\d+)"
    rf"(?: ?(?P<scale>{'|'.join(SCALES)})\b)?"
    r"(?P<unit> ?%| per ?cent\b| dollars\b| USD\b|[- ]months?\b|[- ](?:years?|days?|weeks?|times|x)\b|x\b)?"
    r"(?:(?: points?)?(?: ?/ ?| out of | of (?:a possible )?)(?P<possible>\d+)\b(?![,.]\d))?",
    re.IGNORECASE,
)
IN_WORDS = re.compile(
    rf"\b(?!one\b(?![- ](?:hundred|thousand|million|billion|percent|month|year)))({'|'.join(SPELT)})\b", re.I
)
VAGUE = re.compile(
    r"\b(?:dozens?|hundreds?|thousands?|millions?|billions?|trillions?|decades?|century|half|doubl\w+|tripl\w+|twice"
    r"|thirds?|quarters?)\b(?!-party)|[¼-¾⅐-⅞€£]",
    re.IGNORECASE,
)
NO_FIGURE = re.compile(r"\b(?:forms? |IRS )990(?:-?(?:EZ|PF))?\b|501 ?\(c\) ?\(3\)|\b100-point\b", re.IGNORECASE)
MONTH_NAMES = tuple(calendar.month_name[1:])
CLAUSE = re.compile(r"(?<!\d),|,(?!\d)|[;:(](?! ?[-$\d])|\b(?:and|but|while|with|against|versus|compared|of which)\b")
ROUNDED_FROM = 1000
MAX_ROUNDING = 0.05


class Stated(NamedTuple):
    text: str
    value: float
    unit: str
    precision: float
    """The worth of its last digit, trailing zeros apart."""
    possible: int | None


def check(sentence: str, place: str, cited: Collection[int], briefing: Briefing) -> Iterator[Issue]:
    """`place` is the member of the narrative that the sentence is in, such as `impact`."""
    sentence = IN_WORDS.sub(lambda word: str(SPELT[word[1].lower()]), _without_names(sentence, briefing))
    if vague := VAGUE.search(NUMBER.sub(" ", sentence)):
        yield Issue("error", "figure", f'"{vague[0]}" is a quantity that no fact gives')
    for clause in CLAUSE.split(sentence):
        for stated in map(_stated, NUMBER.finditer(clause)):
            matches = [
                figure for figure in _meant(stated, clause, f"{sentence} {place}", briefing) if _agrees(stated, figure)
            ]
            if not matches:
                yield Issue("error", "figure", f'{stated.text} in "{clause.strip()[:80]}" is not the stored fact')
            elif not any(figure.source in (*cited, briefing.numbers["score"]) for figure in matches):
                if cited:
                    yield Issue("error", "citation", f"{stated.text} is not in the source that is cited for it")
                else:
                    yield Issue("warning", "citation", "a figure has no citation")


def _without_names(sentence: str, briefing: Briefing) -> str:
    """What only looks like a figure. Of a true date, the year stays."""
    sentence = sentence.replace(briefing.ein, " ").replace(briefing.sources[briefing.numbers["score"] - 1].name, " ")
    for period in {fact.period for fact in briefing.evaluation.facts.values() if len(fact.period or "") > 4}:
        year, month, day = str(period).split("-")
        named = MONTH_NAMES[int(month) - 1]
        sentence = re.sub(rf"{period}|{named} {int(day)},? {year}|{int(day)} {named} {year}", year, sentence)
    return NO_FIGURE.sub(" ", sentence)


def _stated(found: re.Match[str]) -> Stated:
    digits, unit = found["digits"].replace(",", ""), (found["unit"] or "").strip("- ").lower()
    scale = SCALES.get((found["scale"] or "").lower(), 1)
    if found["dollar"] or unit in ("dollars", "usd"):
        unit = DOLLARS
    elif unit:
        unit = PERCENT if unit[0] in "%p" else MONTHS if unit.startswith("month") else unit
    else:
        unit = YEAR if re.fullmatch(r"(18|19|20)\d\d", found["digits"]) and scale == 1 else COUNT
    value = float(digits) * scale * (-1 if found["minus"] or found["inner"] else 1)
    number = Decimal(digits).normalize() if "." not in digits and abs(value) >= ROUNDED_FROM else Decimal(digits)
    precision = float(Decimal(10) ** int(number.as_tuple().exponent)) * scale
    return Stated(found[0].strip(), value, unit, precision, int(found["possible"]) if found["possible"] else None)


def _meant(stated: Stated, clause: str, sentence: str, briefing: Briefing) -> list[Figure]:
    """The figures that its clause names, or else its sentence and place."""
    alike = [figure for figure in briefing.figures if figure.unit == stated.unit]

    def named(text: str) -> list[Figure]:
        return [figure for figure in alike if figure.cue and re.search(figure.cue, text, re.IGNORECASE)]

    return named(clause) or [*named(sentence), *(figure for figure in alike if not figure.cue)]


def _agrees(stated: Stated, figure: Figure) -> bool:
    """Rounding is allowed to the digits that are shown, but may not change a figure by over 5%."""
    if stated.possible not in (None, figure.possible):
        return False
    slack = 0 if figure.unit == YEAR else min(stated.precision / 2, abs(figure.value) * MAX_ROUNDING)
    return abs(stated.value - figure.value) <= slack + 1e-9
