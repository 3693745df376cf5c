"""The checks on a narrative. They find fault and never mend it: what is stored is what was written."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from landbruget.charities import words, zakat
from landbruget.charities.evaluations.records import Issue
from landbruget.charities.narratives import figures
from landbruget.charities.narratives.brief import Briefing

CITE = re.compile(r'<cite id="\[?(\d{1,6})\]?">([^<>]*)</cite>')
MARKER = re.compile(r" ?\[(\d{1,6}(?:, ?\d{1,6})*)\]")
TRAILING_MARKERS = re.compile(r"([.!?])((?: ?\[[\d, ]+\])+)")
MARKUP = re.compile(r"[<>]|\]\(|\b(?:https?|javascript):|\bwww\.|\w\.(?:com|org|net|io)\b|\w@\w", re.IGNORECASE)
QUOTED = re.compile(r'["“]([^"“”]{12,})["”]')
PROPER = re.compile(r"(?:(?<=[\w,;] )|(?<=\w \())[A-Z][A-Za-z]+")
ACRONYM = re.compile(r"\b[A-Z]{2,}\b")
UNUSUAL = re.compile(r"[^\s -~‐-―‘’“”…−]")
"""The rules read English, and another script or an invisible character would pass them unread."""
KNOWN_NAMES = ("Muslim", "Muslims", "US", "IRS", "Form", "EIN", "USD", "Amal", "Sadaqah", "Zakat", *figures.MONTH_NAMES)
RULING = re.compile(r"certif|scholar(?!ship)|fatwa|compliant|verified|guarantee|\bvalid|approved|fulfil", re.IGNORECASE)
ALMS = re.compile(r"\bz[ae]kk?[aā]+[th]|\b(?:obligatory|mandatory) (?:alms|charity|giving)|\basnaf", re.IGNORECASE)
NO_CLAIM = re.compile(
    rf"\b(?:makes no {zakat.WORD} claim|(?:makes no|does not) claim to accept {zakat.WORD})\W*$", re.IGNORECASE
)
REFUSAL = re.compile(rf"\bdoes not accept {zakat.WORD}\W*$", re.IGNORECASE)
DENIED = re.compile(
    r"(?:\b(?:no|not|never|without|lacks?)|n['’]t)"
    r"(?: (?:an?|any|been|be|have|hold|had|independent(?:ly)?|external(?:ly)?|financial|candid))* $|\bun$",
    re.IGNORECASE,
)
"""Just before a word. A negation elsewhere in the sentence is about something else."""
HONOURS = re.compile(
    r"\b(?:givewell|bbb|better business|charity navigator|accredit\w+|award\w*|stars?|top-rated|endors\w+|prizes?"
    r"|ranked|(?:recommended|recogni[sz]ed|certified|praised) by)\b",
    re.IGNORECASE,
)
CHARGES = re.compile(
    r"\b(?:fraud\w*|scam\w*|scandal\w*|embezzl\w+|launder\w+|corrupt\w*|terror\w*|lawsuits?|sued|investigation"
    r"|misus\w+|mismanag\w+|sanction\w*|revoked|convicted)\b",
    re.IGNORECASE,
)
AUDIT = re.compile(r"(?:\b|(?<=\bun))audit(?!or[iy])", re.IGNORECASE)
SEAL = re.compile(r"\b(platinum|gold|silver|bronze|seal)\b", re.IGNORECASE)
PRAISE = ("excellent", "outstanding", "exceptional", "strong", "impressive")
BLAME = ("poor", "weak", "dismal")
LOW_UP_TO, STRONG_FROM = 15, 34
TITLES = ("point", "area")


class Passage(NamedTuple):
    place: str
    text: str
    cited: frozenset[int] = frozenset()
    """Besides the markers in its text."""


def judge(content: dict[str, Any], briefing: Briefing) -> list[Issue]:
    listed = {_number(citation["id"]) for citation in content["all_citations"]}
    issues = [issue for citation in content["all_citations"] for issue in _citation(citation, briefing)]
    for passage in _passages(content):
        text = TRAILING_MARKERS.sub(r"\2\1", CITE.sub(_as_markers, passage.text))
        marked = passage.cited | _markers(text)
        issues += [Issue("error", "citation", f"[{n}] is cited but not listed") for n in sorted(marked - listed)]
        if passage.place in ("strengths", "detail") and not marked:
            issues.append(Issue("warning", "citation", f'the strength "{text[:60]}" has no citation'))
        for sentence in words.sentences(_without_name(text, briefing)):
            cited = passage.cited | _markers(sentence)
            issues += _sentence(MARKER.sub("", sentence), cited, briefing, passage.place)
    return list(dict.fromkeys([*issues, *_tone(content, briefing)]))


def _as_markers(cite: re.Match[str]) -> str:
    return " ".join(f"{sentence} [{cite[1]}]" for sentence in words.sentences(cite[2]))


def _number(marker: str) -> int:
    found = re.fullmatch(r"\[?([0-9]{1,6})\]?", marker.strip())
    return int(found[1]) if found else 0


def _markers(text: str) -> frozenset[int]:
    return frozenset(int(number) for marker in MARKER.findall(text) for number in marker.split(","))


def _passages(value: Any, place: str = "", cited: frozenset[int] = frozenset()) -> Iterator[Passage]:
    if isinstance(value, str):
        yield Passage(place, value, cited)
    elif isinstance(value, list):
        yield from (passage for item in value for passage in _passages(item, place))
    elif place == "all_citations":
        yield Passage("claim", value["claim"], frozenset({_number(value["id"])}))
    else:
        cited = frozenset(map(_number, value.get("citation_ids", ())))
        yield from (each for key in value if key != "citation_ids" for each in _passages(value[key], key, cited))


def _citation(citation: dict[str, str], briefing: Briefing) -> Iterator[Issue]:
    """No source is trusted unread: each entry is held against the facts that were stored from it."""
    number, label = _number(citation["id"]), citation["id"][:20]
    source = briefing.sources[number - 1] if 0 < number <= len(briefing.sources) else None
    if not source or (citation["source_name"].casefold(), citation["source_url"]) != (
        source.name.casefold(),
        source.url,
    ):
        yield Issue("error", "citation", f'{label} "{citation["source_name"][:60]}" is not a source that was supplied')
        return
    told = [f"{name}: {text}" for name, text in source.facts.items()]
    if not _stems(_without_name(citation["claim"], briefing)) & _stems(" ".join(told)):
        yield Issue("error", "citation", f"{label} says nothing about its claim")
    # Whole sentences only: a part could drop a "not", or the last digits of an amount.
    whole = {_bare(part) for text in (*told, *source.facts.values()) for part in (text, *words.sentences(text))}
    quote = citation.get("quote")
    if quote and (not whole.issuperset(map(_bare, words.sentences(quote))) or MARKUP.search(quote)):
        yield Issue("error", "citation", f"the quote of {label} is not a whole statement of its source")


def _bare(text: str) -> str:
    return " ".join(text.casefold().split()).strip('."“”')


def _stems(text: str) -> set[str]:
    return {word[:5] for word in words.plain(text).split() if len(word) > 3}


def _without_name(text: str, briefing: Briefing) -> str:
    """A name may hold a number or the word zakat without claiming anything."""
    name = briefing.evaluation.value("name")
    return re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", "it", text, flags=re.IGNORECASE) if name else text


def _sentence(sentence: str, cited: frozenset[int], briefing: Briefing, place: str) -> Iterator[Issue]:
    told = words.plain(*briefing.texts())
    if markup := MARKUP.search(sentence):
        yield Issue("error", "text", f'it holds markup or a link ("{markup[0]}")')
    if unusual := set(UNUSUAL.findall(sentence.casefold())) - set("".join(briefing.texts()).casefold()):
        yield Issue("error", "text", f"it holds a character that no source has (U+{ord(min(unusual)):04X})")
    yield from _zakat(sentence, cited, briefing)
    yield from _standing(sentence, briefing)
    for quote in QUOTED.findall(sentence):
        if words.plain(quote) not in told:
            yield Issue("error", "text", f'the quotation "{quote[:60]}" is in no source')
    yield from figures.check(sentence, place, cited, briefing)
    for name in (*ACRONYM.findall(sentence), *(() if place in TITLES else PROPER.findall(sentence))):
        if name not in KNOWN_NAMES and not words.found([name.casefold(), name.casefold().removesuffix("s")], told):
            yield Issue("error", "text", f"{name} is a name that no source has")


def _zakat(sentence: str, cited: frozenset[int], briefing: Briefing) -> Iterator[Issue]:
    if not ALMS.search(sentence):
        return
    claim = briefing.evaluation.facts.get("claims_zakat")
    if not claim or not claim.value:
        # Silence is no refusal: only a charity that has said so may be said to refuse.
        clauses = (NO_CLAIM.sub("", clause) for clause in figures.CLAUSE.split(sentence))
        if any(ALMS.search(REFUSAL.sub("", clause) if claim and claim.quote else clause) for clause in clauses):
            yield Issue("error", "zakat", "it speaks of zakat, which the charity does not claim to accept")
    elif zakat.DENIAL.search(sentence) or NO_CLAIM.search(sentence):
        yield Issue("error", "zakat", "it denies the charity's zakat claim")
    elif any(not _is_denied(word) for word in RULING.finditer(sentence)):
        yield Issue("error", "zakat", "it presents the charity's own zakat claim as a ruling")
    elif cited and briefing.numbers["claims_zakat"] not in cited:
        yield Issue("error", "citation", "the zakat claim is not in the source that is cited for it")


def _is_denied(word: re.Match[str]) -> bool:
    return bool(DENIED.search(word.string[: word.start()]))


def _standing(sentence: str, briefing: Briefing) -> Iterator[Issue]:
    """Audits, seals, awards and wrongdoing, which a writer is apt to assume. What is unknown may not be denied."""
    value = briefing.evaluation.value
    if any(value("is_audited") is not (not _is_denied(word)) for word in AUDIT.finditer(sentence)):
        yield Issue("error", "standing", "what it says of an audit is not what the return states")
    for word in SEAL.finditer(sentence):
        if not value("seal") or _is_denied(word) or word[0].lower() not in ("seal", value("seal")):
            yield Issue("error", "standing", f'what it says of "{word[0].lower()}" is not the seal on record')
    if honour := HONOURS.search(sentence):
        yield Issue("error", "standing", f'"{honour[0]}" is a rating or award that was not supplied')
    if charge := CHARGES.search(sentence):
        yield Issue("error", "standing", f'"{charge[0]}" may be an accusation, which no fact supports')


def _tone(content: dict[str, Any], briefing: Briefing) -> Iterator[Issue]:
    for name, text in content["dimension_explanations"].items():
        points = getattr(briefing.evaluation.score, name)
        wrong = PRAISE if points <= LOW_UP_TO else BLAME if points >= STRONG_FROM else ()
        if words.found(wrong, text) and not words.NEGATION.search(text):
            yield Issue("warning", "tone", f"the words on {name} do not fit its {points} points")
