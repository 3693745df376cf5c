"""Every number in a sentence must be a stored fact, in its unit, and be called what it is."""

import calendar
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from decimal import Decimal
from typing import NamedTuple

from landbruget.charities.evaluations.records import Issue
from landbruget.charities.narratives.brief import COUNT, DOLLARS, MONTHS, PERCENT, YEAR, Briefing, Figure

SMALL = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"),
    *("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
SPELT = {word: n for n, word in enumerate(SMALL)} | {word: 10 * n for n, word in enumerate(TENS, 2)}
SCALES = {
    word: 1000**power
    for power, spellings in enumerate(("thousand k", "million mil mn mm m", "billion bn b"), 1)
    for word in spellings.split()
}
NUMBER = re.compile(
    r"(?P<minus>(?<![\w%])[-−])?(?P<dollar>(?:US)?\$ ?|USD )?(?P<inner>(?<=\$)[-−])?"
    r"(?P<digits>\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d*\.\d+|\d+)"
    rf"(?: ?(?P<scale>{'|'.join(SCALES)})\b)?"
    r"(?P<unit> ?%| per ?cent\b| dollars\b| USD\b|[- ]months?\b|[- ](?:years?|days?|weeks?|times|x)\b|x\b)?"
    r"(?:(?: points?)?(?: ?/ ?| out of | of (?:a possible )?)(?P<possible>\d+)\b(?![,.]\d))?",
    re.IGNORECASE,
)
IN_WORDS = re.compile(
    rf"\b(?!one\b(?![- ](?:hundred|thousand|million|billion|per ?cent|month|year|dollar|employee|volunteer|board"
    rf"|staff|member|trustee|director|point|out of)))({'|'.join(SPELT)})\b",
    re.IGNORECASE,
)
VAGUE = re.compile(
    r"\b(?:dozens?|hundreds?|thousands?|millions?|billions?|trillions?|decades?|century|half|doubl\w+|tripl\w+|twice"
    r"|thirds?|quarters?|fifths?|tenths?|\w{3,}fold|lakhs?|crores?|(?:six|\d)-figures?"
    r"|every (?:dollar|cent|penny)|all (?:of )?(?:its |your )?(?:donations|gifts|funds|money))\b(?![- ]party)|[€£]",
    re.IGNORECASE,
)
NO_FIGURE = re.compile(r"\b(?:forms? |IRS )990(?:-?(?:EZ|PF))?\b|501 ?\(c\) ?\(3\)|\b100-point\b", re.IGNORECASE)
MONTH_NAMES = tuple(calendar.month_name[1:])
CLAUSE = re.compile(r"(?<!\d),|,(?!\d)|[;:(](?! ?[-$\d])|\b(?:and|but|while|with|against|versus|compared|of which)\b")
NO_PEOPLE = re.compile(
    r"\b(?:no|(?:without|lacks)(?: a| any)?) (?:paid )?(employees|staff|volunteers|board)\b", re.IGNORECASE
)
NO_MONEY = re.compile(
    r"\b(?:no|without(?: any)?) (debts?|liabilities|reserves|revenue|assets|fundraising|admin\w*)\b|\b(debt)-free", re.I
)
TREND = re.compile(
    r"\b(?:gr[eo]w(?:n|s|th|ing)?|r[io]sen?|rising|f[ae]ll(?:en|ing)?|(?:in|de)creas\w+|declin\w+|shr[aiu]nk\w*"
    r"|drop\w*|(?:up|down) from)\b",
    re.IGNORECASE,
)
MONEY = re.compile(r"revenue|income|expens|spending|assets|reserves|donations|contributions|debt", re.IGNORECASE)
FILED = re.compile(r"fiscal|financ|fil(?:ed|ing)|return|figures|data|year end", re.IGNORECASE)
RECAST = re.compile(
    r"\b(?:not|non|never|average|daily|weekly|monthly|(?:a|per|each|every) (?:day|week|month)|to date|so far|will"
    r"|previous|prior)\b|n['’]t\b",
    re.IGNORECASE,
)
"""Beside a figure, these make it another one."""
BOUND = re.compile(r"\b(?:(over|above|more than|exceed\w*)|under|below|(?:less|fewer) than) $", re.IGNORECASE)
FILLER = (
    r"(?:a|an|the|its|it|is|was|were|are|has|had|or|about|in|on|for|of|to|at|as|from|that|which|during|last|each"
    r"|total|annual|annually|fiscal|financial|year|overall|points?|members?|people|person|individuals|voting|paid)\b"
)
PREPOSITION = r"(?:in|on|for|to|towards?)"
OBJECTS = {
    COUNT: rf"(?:[- ]points? (?:for|on|in))?(?:[- ](?:voting|paid|total))?[- ](?!{FILLER})([a-z]+)",
    DOLLARS: rf"(?: went| goes| was spent)? (?:{PREPOSITION}|of)(?: {FILLER})* (?!{FILLER}|end)([a-z]+(?: [a-z]+)?)",
    PERCENT: r"(?: of(?: its| total| all)* (?:expenses|spending|budget))?(?: went| goes| go| (?:was|is) spent)?"
    rf" (?:{PREPOSITION}|of)(?: {FILLER})* (?!{FILLER}|end|expenses|spending|budget)([a-z]+)",
}
"""What a number is said to be of, as in "7 clinics" or "$5 in grants". No other word can name it then."""
ROUNDED_FROM = 1000
MAX_ROUNDING = 0.05


class Stated(NamedTuple):
    text: str
    value: float
    unit: str
    precision: float
    """The worth of its last digit, trailing zeros apart."""
    possible: int | None
    before: str
    after: str
    """The words of its clause, as far as the next number in the same unit."""


def check(sentence: str, place: str, cited: Collection[int], briefing: Briefing) -> Iterator[Issue]:
    """`place` is the member of the narrative that the sentence is in, such as `impact`."""
    sentence = IN_WORDS.sub(lambda word: str(SPELT[word[1].lower()]), _without_names(sentence, briefing))
    sentence = NO_MONEY.sub(r"$0 in \1\2", NO_PEOPLE.sub(r"0 \1", sentence))
    if vague := VAGUE.search(NUMBER.sub(" ", sentence)):
        yield Issue("error", "figure", f'"{vague[0]}" is a quantity that no fact gives')
    clauses = [(clause, _matched(clause, f"{place} {sentence}", briefing)) for clause in CLAUSE.split(sentence)]
    all_years = _years([each for _, numbers in clauses for each in numbers])
    is_dating = FILED.search(sentence) or any(each.unit != YEAR for _, numbers in clauses for each, _ in numbers)
    for clause, numbers in clauses:
        if (trend := TREND.search(clause)) and (numbers or MONEY.search(clause)):
            yield Issue("error", "figure", f'"{trend[0]}" tells of a change, but only one year was supplied')
        for stated, matches in numbers:
            years, rubric = _years(numbers) or all_years, briefing.numbers["score"]
            if not matches or RECAST.search(clause):
                yield Issue("error", "figure", f'{stated.text} in "{clause.strip()[:80]}" is not the stored fact')
            elif years and not is_dating:
                yield Issue("error", "figure", f"no fact says that this happened in {min(years)}")
            elif years and not any(f.year in years or f.unit == YEAR or f.source == rubric for f in matches):
                yield Issue("error", "figure", f"{stated.text} is not the figure for {min(years)}")
            elif not any(figure.source in (*cited, rubric) for figure in matches):
                if cited:
                    yield Issue("error", "citation", f"{stated.text} is not in the source that is cited for it")
                else:
                    yield Issue("warning", "citation", "a figure has no citation")


def _matched(clause: str, context: str, briefing: Briefing) -> list[tuple[Stated, list[Figure]]]:
    found, matched = list(NUMBER.finditer(clause)), []
    for number in found:
        alike = [each for each in found if _unit(each) == _unit(number)]
        start = max((each.end() for each in alike if each.end() <= number.start()), default=0)
        end = min((each.start() for each in alike if each.start() >= number.end()), default=None)
        stated = _stated(number, clause[start : number.start()], clause[number.end() : end])
        matched.append((stated, [figure for figure in _meant(stated, context, briefing) if _agrees(stated, figure)]))
    return matched


def _years(numbers: list[tuple[Stated, list[Figure]]]) -> set[int]:
    """Those that date a figure, as a founding does not."""
    return {int(figure.value) for _, matches in numbers for figure in matches if figure.unit == YEAR and not figure.cue}


def _without_names(sentence: str, briefing: Briefing) -> str:
    """What only looks like a figure. Of a true date, the year stays."""
    sentence = sentence.replace(briefing.ein, " ").replace(briefing.sources[briefing.numbers["score"] - 1].name, " ")
    for period in {fact.period for fact in briefing.evaluation.facts.values() if len(fact.period or "") > 4}:
        year, month, day = str(period).split("-")
        named = MONTH_NAMES[int(month) - 1]
        sentence = re.sub(rf"{period}|{named} {int(day)},? {year}|{int(day)} {named} {year}", year, sentence)
    return NO_FIGURE.sub(" ", sentence)


def _unit(found: re.Match[str]) -> str:
    unit = (found["unit"] or "").strip("- ").lower()
    if found["dollar"] or unit in ("dollars", "usd"):
        return DOLLARS
    if unit:
        return PERCENT if unit[0] in "%p" else MONTHS if unit.startswith("month") else unit
    return YEAR if re.fullmatch(r"(18|19|20)\d\d", found["digits"]) and not found["scale"] else COUNT


def _stated(found: re.Match[str], before: str, after: str) -> Stated:
    digits, scale = found["digits"].replace(",", ""), SCALES.get((found["scale"] or "").lower(), 1)
    value = float(digits) * scale * (-1 if found["minus"] or found["inner"] else 1)
    number = Decimal(digits).normalize() if "." not in digits and abs(value) >= ROUNDED_FROM else Decimal(digits)
    precision = float(Decimal(10) ** int(number.as_tuple().exponent)) * scale
    possible = int(found["possible"]) if found["possible"] else None
    return Stated(found[0].strip(), value, _unit(found), precision, possible, before, after)


def _meant(stated: Stated, context: str, briefing: Briefing) -> list[Figure]:
    """The figures that its nearest words name. The rest of the sentence counts only where those say nothing."""
    alike = [each for each in briefing.figures if each.unit == stated.unit and stated.possible in (None, each.possible)]

    def named(text: str) -> dict[Figure, int]:
        places = ((each, list(re.finditer(each.cue, text, re.IGNORECASE))) for each in alike if each.cue)
        return {figure: found[-1].end() for figure, found in places if found}

    def nearest(text: str, pick: Callable[[Iterable[int]], int]) -> list[Figure]:
        ends = named(text)
        return [figure for figure, end in ends.items() if end == pick(ends.values())]

    if stated.possible:
        return [*(named(f"{stated.before} {stated.after}") or named(context))]
    if stated.unit in OBJECTS and (thing := re.match(OBJECTS[stated.unit], stated.after, re.IGNORECASE)):
        return [*named(stated.after if "point" in thing[0] else thing[1])]
    if meant := nearest(stated.before, max) or nearest(stated.after, min):
        return meant
    is_bare = not re.search(r"[a-z]", re.sub(rf"\b{FILLER}", "", f"{stated.before} {stated.after}".lower()))
    return [*(named(context) if is_bare else ()), *(figure for figure in alike if not figure.cue)]


def _agrees(stated: Stated, figure: Figure) -> bool:
    """Rounding is allowed to the digits that are shown, but may not change a figure by over 5%."""
    if (bound := BOUND.search(stated.before)) and (figure.value - stated.value) * (1 if bound[1] else -1) <= 0:
        return False
    slack = 0 if figure.unit == YEAR else min(stated.precision / 2, abs(figure.value) * MAX_ROUNDING)
    return abs(stated.value - figure.value) <= slack + 1e-9
