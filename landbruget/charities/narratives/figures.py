"""Every number in a sentence must be a stored fact, in its unit, and must not be called by another fact's name."""

import calendar
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from decimal import Decimal
from typing import NamedTuple

from landbruget.charities import words
from landbruget.charities.evaluations.records import Issue
from landbruget.charities.narratives.brief import COUNT, DOLLARS, MONTHS, PERCENT, YEAR, Brief, Figure
from landbruget.charities.narratives.numerals import in_digits

SCALES = {
    word: 1000**power
    for power, spellings in enumerate(("thousand k", "million mil mn mm m", "billion bn b"), 1)
    for word in spellings.split()
}
NUMBER = re.compile(
    r"(?P<rough>~)?(?P<minus>(?<![\w%])[-−])?(?P<dollar>(?:US ?)?\$ ?|USD ?)?(?P<inner>(?<=\$)[-−])?"
    r"(?P<digits>\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d*\.\d+|\d+)"
    rf"(?:[- ]?(?P<scale>{'|'.join(SCALES)})\b)?"
    r"(?P<unit> ?%|[- ]per ?cent\b| pct\b|[- ](?:US |U\.S\. )?dollars?\b| USD\b"
    r"|[- ]months?\b|[- ](?:years?|days?|weeks?|times|x)\b|x\b)?"
    r"(?:(?: points?)?(?: ?/ ?| (?:out )?of (?:an? possible |the )?)(?P<possible>\d+)\b(?![,.]\d))?",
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
RECAST = re.compile(
    r"\b(?:not|non|never|average|daily|weekly|monthly|(?:a|per|each|every) (?:day|week|month)|to date|so far|will"
    r"|previous|prior)\b|n['’]t\b",
    re.IGNORECASE,
)
"""Beside a figure, these make it another one."""
BOUND = re.compile(
    r"\b(?:(over|above|more than|exceed\w*|topp\w+|at least|upwards of|north of|in excess of)"
    r"|under|below|(?:less|fewer) than|at most) $",
    re.IGNORECASE,
)
FILLER = (
    r"(?:a|an|the|its|it|is|was|were|are|has|had|or|about|in|on|for|of|to|at|as|from|that|which|during|last|each"
    r"|total|annual|annually|fiscal|financial|year|overall|points?|members?|people|persons?|individuals|voting|paid"
    r"|seats?|strong|full|part|time|unpaid|worth|by|who|this|these)\b"
)
PREPOSITION = r"(?:in|on|for|to|towards?)"
SPENT = r"(?: went| goes| go| (?:was|is|were) spent)?"
SPENDING = r"(?:expen\w+|spen\w+|budget|outlays?|costs)"
OBJECTS = {
    COUNT: rf"(?:[- ]points? (?:for|on|in))?(?:[- ](?:voting|paid|total))?[- ](?!{FILLER})([a-z]+)",
    DOLLARS: rf"{SPENT} (?:{PREPOSITION}|of)(?: {FILLER})* (?!{FILLER}|end)([a-z]+(?: [a-z]+)?)",
    PERCENT: rf"(?:(?: of)?(?: its| total| all| the| what| it)* {SPENDING})?{SPENT}"
    rf" (?:{PREPOSITION}|of)(?: {FILLER})* (?!{FILLER}|end|{SPENDING})([a-z]+)",
}
"""What a number is said to be of, as in "7 clinics" or "$5 in grants". That outweighs the other words near it."""
PART_OF_SPENDING = re.compile(
    rf"(?<=\w) (?:out )?of (?:its|the|a) (~?\$[\d,.]+(?: ?\w+)?(?: in)?(?: total)? {SPENDING})([^,;]*)", re.IGNORECASE
)
"""As in "$9 of its $12 budget on programs", where the whole stands between the part and what it is for."""
ROUNDED_FROM = 1000
MAX_ROUNDING = 0.05
MAX_ROUGH_ROUNDING = 0.15
MAX_BOUND_FACTOR = 2


class Stated(NamedTuple):
    """A number as a sentence gives it."""

    text: str
    value: float
    unit: str
    precision: float
    """The worth of its last digit, trailing zeros apart."""
    is_rough: bool
    possible: int | None
    before: str
    after: str
    """The words of its clause, as far as the next number in the same unit."""


def check(sentence: str, place: str, cited: Collection[int], brief: Brief) -> Iterator[Issue]:
    """Yield the faults in a sentence's numbers. `place` is the member that it is in, such as `impact`."""
    sentence = _without_quoted(in_digits(_without_names(sentence, brief)), brief.prose(cited))
    sentence = PART_OF_SPENDING.sub(r"\2, \1", sentence)
    sentence = NO_MONEY.sub(r"$0 in \1\2", NO_PEOPLE.sub(r"0 \1", sentence))
    if vague := VAGUE.search(NUMBER.sub(" ", sentence)):
        yield Issue("error", "figure", f'"{vague[0]}" is a quantity that no fact gives')
    clauses = [(clause, _matched(clause, f"{place} {sentence}", brief)) for clause in CLAUSE.split(sentence)]
    all_years = _years([each for _, numbers in clauses for each in numbers])
    for clause, numbers in clauses:
        if (trend := TREND.search(clause)) and (numbers or MONEY.search(clause)):
            yield Issue("error", "figure", f'"{trend[0]}" tells of a change, but only one year was supplied')
        for stated, matches in numbers:
            years, rubric = _years(numbers) or all_years, brief.numbers["score"]
            if not matches or RECAST.search(clause):
                yield Issue("error", "figure", f'{stated.text} in "{clause.strip()[:80]}" is not the stored fact')
            elif years and not any(f.year in years or f.unit == YEAR or f.source == rubric for f in matches):
                yield Issue("error", "figure", f"{stated.text} is not the figure for {min(years)}")
            elif not any(figure.source in (*cited, rubric) for figure in matches):
                if cited:
                    yield Issue("error", "citation", f"{stated.text} is not in the source that is cited for it")
                else:
                    yield Issue("warning", "citation", "a figure has no citation")


def _matched(clause: str, context: str, brief: Brief) -> list[tuple[Stated, list[Figure]]]:
    found, matched = list(NUMBER.finditer(clause)), []
    for number in found:
        alike = [each for each in found if _unit(each) == _unit(number)]
        start = max((each.end() for each in alike if each.end() <= number.start()), default=0)
        end = min((each.start() for each in alike if each.start() >= number.end()), default=None)
        stated = _stated(number, clause[start : number.start()], clause[number.end() : end])
        matched.append((stated, [figure for figure in _meant(stated, context, brief) if _agrees(stated, figure)]))
    return matched


def _years(numbers: list[tuple[Stated, list[Figure]]]) -> set[int]:
    """Those that date a figure, as a founding does not."""
    return {int(figure.value) for _, matches in numbers for figure in matches if figure.unit == YEAR and not figure.cue}


def _without_names(sentence: str, brief: Brief) -> str:
    """What only looks like a figure. Of a true date, the year stays."""
    sentence = sentence.replace(brief.ein, " ").replace(brief.sources[brief.numbers["score"] - 1].name, " ")
    for period in {fact.period for fact in brief.evaluation.facts.values() if len(fact.period or "") > 4}:
        year, month, day = str(period).split("-")
        named, nth = rf"{MONTH_NAMES[int(month) - 1][:3]}\w*\.?", rf"0?{int(day)}(?:st|th)?"
        dates = rf"{period}|{named} {nth},? {year}|{nth} {named},? {year}|0?{int(month)}/{day}/{year}"
        sentence = re.sub(dates, year, sentence)
    if span := brief.evaluation.score.span:
        whole = rf"\b{span[0]} ?(?:to|and|-|–) ?{span[1]}(?: points)?(?:(?: out)? of (?:a possible )?100| ?/ ?100)?\b"
        sentence = re.sub(whole, " ", sentence)
    return NO_FIGURE.sub(" ", sentence)


def _without_quoted(sentence: str, prose: str) -> str:
    """Blank the quantities that the cited mission or programmes give in the same words, as "12 counties" or "K-12"."""
    told = words.plain(in_digits(prose))

    def one(found: re.Match[str]) -> str:
        before, after = sentence[: found.start()].split()[-1:], sentence[found.end() :].split()[:2]
        things = [" ".join(after[:n]) for n in (1, 2) if after[n - 1 :] and not re.match(FILLER, after[n - 1])]
        phrases = [f"{found[0]} {thing}" for thing in things]
        if re.search(r"[A-Za-z]-?\d|\d(?:/\d|st|nd|rd|th)", found[0]):
            phrases.append(found[0])
        elif re.fullmatch(r"(?:18|19|20)\d\d\W*", found[0]):
            phrases += [f"{word} {found[0]}" for word in before]
        return " " if any(words.plain(phrase) in told for phrase in phrases) else found[0]

    return re.sub(rf"[^\s$]*\d\S*|{VAGUE.pattern}", one, sentence, flags=re.IGNORECASE)


def _unit(found: re.Match[str]) -> str:
    unit = (found["unit"] or "").strip("- ").lower()
    if found["dollar"] or "dollar" in unit or unit == "usd":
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
    return Stated(found[0].strip(), value, _unit(found), precision, bool(found["rough"]), possible, before, after)


def _meant(stated: Stated, context: str, brief: Brief) -> list[Figure]:
    """The figures that its nearest words name. If they name none it may be any, and its sense is for the judge."""
    alike = [each for each in brief.figures if each.unit == stated.unit and stated.possible in (None, each.possible)]

    def named(text: str) -> dict[Figure, int]:
        places = ((each, list(re.finditer(each.cue, text, re.IGNORECASE))) for each in alike if each.cue)
        return {figure: found[-1].end() for figure, found in places if found}

    def nearest(text: str, pick: Callable[[Iterable[int]], int]) -> list[Figure]:
        ends = named(text)
        return [figure for figure, end in ends.items() if end == pick(ends.values())]

    if stated.possible:
        return [*(named(f"{stated.before} {stated.after}") or named(context))]
    thing = re.match(OBJECTS[stated.unit], stated.after, re.IGNORECASE) if stated.unit in OBJECTS else None
    # A small count equals some fact by chance, so "7 clinics" must not pass for a board of 7.
    if thing and (
        named(thing[1]) or (stated.unit == COUNT and not re.fullmatch(r"\w+(?:ed|ing)|sit|serve|make", thing[1]))
    ):
        return [*named(stated.after if "point" in thing[0] else thing[1])]
    if meant := nearest(stated.before, max) or nearest(stated.after, min):
        return meant
    is_bare = not re.search(r"[a-z]", re.sub(rf"\b{FILLER}", "", f"{stated.before} {stated.after}".lower()))
    return [*named(context), *(f for f in alike if not f.cue)] if is_bare and named(context) else alike


def _agrees(stated: Stated, figure: Figure) -> bool:
    """True if a stated number matches a fact.

    Rounding is allowed to the digits that are shown, up to 5%. A rough figure and a true bound have more room.
    """
    if figure.unit == YEAR:
        return stated.value == figure.value
    if bound := BOUND.search(stated.before):
        low, high = (stated.value, figure.value) if bound[1] else (figure.value, stated.value)
        return (low < high or (low == high and bound[0].lower().startswith("at"))) and high <= low * MAX_BOUND_FACTOR
    size = abs(figure.value)
    slack = min(stated.precision / 2, size * MAX_ROUNDING)
    if stated.is_rough:
        slack = max(size * MAX_ROUNDING, min(stated.precision / 2, size * MAX_ROUGH_ROUNDING))
    return abs(stated.value - figure.value) <= slack + 1e-9
