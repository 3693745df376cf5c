"""The rules that check a narrative. They can only find fault: passing them publishes nothing, and they mend nothing."""

import re
from collections.abc import Iterator
from typing import Any

from landbruget.charities import words, zakat
from landbruget.charities.evaluations.records import Issue
from landbruget.charities.narratives import figures
from landbruget.charities.narratives.brief import Brief
from landbruget.charities.narratives.sentences import Sentence, sentences, source_number

MARKUP = re.compile(r"[<>]|\]\(|\b(?:https?|javascript):|\bwww\.|\w\.(?:com|org|net|io)\b|\w@\w", re.IGNORECASE)
QUOTED = re.compile(r'["“]([^"“”]{12,})["”]')
UNUSUAL = re.compile(r"[^\s -~‐-―‘’“”…−¼-¾⅓⅔\u00a0\u202f]")
"""The rules read English, and another script or an invisible character would pass them unread."""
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
AUDIT = re.compile(r"(?:\b|(?<=\bun))audit(?!or[iy])", re.IGNORECASE)
SEAL = re.compile(r"\b(platinum|gold|silver|bronze|seal)\b", re.IGNORECASE)


def check(content: dict[str, Any], brief: Brief) -> list[Issue]:
    """Return what the rules find wrong with a narrative's citations, figures, markup and claims of standing."""
    listed = {source_number(citation["id"]) for citation in content["all_citations"]}
    issues = [issue for citation in content["all_citations"] for issue in _citation(citation, brief)]
    for each in sentences(content, brief.name):
        issues += [Issue("error", "citation", f"[{n}] is cited but not listed") for n in sorted(each.cited - listed)]
        if each.place in ("strengths", "detail") and not each.cited:
            issues.append(Issue("warning", "citation", f'the strength "{each.text[:60]}" has no citation'))
        issues += check_sentence(each, brief)
    return list(dict.fromkeys(issues))


def _citation(citation: dict[str, str], brief: Brief) -> Iterator[Issue]:
    """Check a citation against the facts that were stored from its source."""
    number, label = source_number(citation["id"]), citation["id"][:20]
    source = brief.sources[number - 1] if 0 < number <= len(brief.sources) else None
    if not source or (citation["source_name"].casefold(), citation["source_url"]) != (
        source.name.casefold(),
        source.url,
    ):
        yield Issue("error", "citation", f'{label} "{citation["source_name"][:60]}" is not a source that was supplied')
        return
    told = [f"{name}: {text}" for name, text in source.facts.items()]
    # Whole sentences only: a part could drop a "not", or the last digits of an amount.
    whole = {_bare(part) for text in (*told, *source.facts.values()) for part in (text, *words.sentences(text))}
    quote = citation.get("quote")
    if quote and (not whole.issuperset(map(_bare, words.sentences(quote))) or MARKUP.search(quote)):
        yield Issue("error", "citation", f"the quote of {label} is not a whole statement of its source")


def _bare(text: str) -> str:
    return " ".join(text.casefold().split()).strip('."“”')


def _without_name(text: str, brief: Brief) -> str:
    """Blank the charity's name, which may hold a number or the word zakat without claiming anything."""
    name = brief.name
    return re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", "it", text, flags=re.IGNORECASE) if name else text


def check_sentence(said: Sentence, brief: Brief) -> Iterator[Issue]:
    """Yield what the rules find wrong with one sentence."""
    sentence, cited, told = _without_name(said.text, brief), said.cited, words.plain(*brief.texts())
    if markup := MARKUP.search(sentence):
        yield Issue("error", "text", f'it holds markup or a link ("{markup[0]}")')
    if unusual := set(UNUSUAL.findall(sentence.casefold())) - set("".join(brief.texts()).casefold()):
        yield Issue("error", "text", f"it holds a character that no source has (U+{ord(min(unusual)):04X})")
    yield from _zakat(sentence, cited, brief)
    yield from _standing(sentence, brief)
    for quote in QUOTED.findall(sentence):
        if words.plain(quote) not in told:
            yield Issue("error", "text", f'the quotation "{quote[:60]}" is in no source')
    yield from figures.check(sentence, said.place, cited, brief)


def _zakat(sentence: str, cited: frozenset[int], brief: Brief) -> Iterator[Issue]:
    if not ALMS.search(sentence):
        return
    claim = brief.evaluation.facts.get("claims_zakat")
    if not claim or not claim.value:
        # Silence is no refusal: only a charity that has said so may be said to refuse.
        clauses = (NO_CLAIM.sub("", clause) for clause in figures.CLAUSE.split(sentence))
        if any(ALMS.search(REFUSAL.sub("", clause) if claim and claim.quote else clause) for clause in clauses):
            yield Issue("error", "zakat", "it speaks of zakat, which the charity does not claim to accept")
    elif zakat.DENIAL.search(sentence) or NO_CLAIM.search(sentence):
        yield Issue("error", "zakat", "it denies the charity's zakat claim")
    elif any(not _is_denied(word) for word in RULING.finditer(sentence)):
        yield Issue("error", "zakat", "it presents the charity's own zakat claim as a ruling")
    elif cited and brief.numbers["claims_zakat"] not in cited:
        yield Issue("error", "citation", "the zakat claim is not in the source that is cited for it")


def _is_denied(word: re.Match[str]) -> bool:
    return bool(DENIED.search(word.string[: word.start()]))


def _standing(sentence: str, brief: Brief) -> Iterator[Issue]:
    """Check claims of audits and seals, which a writer is apt to assume. What is unknown may not be denied."""
    value = brief.evaluation.value
    if any(value("is_audited") is not (not _is_denied(word)) for word in AUDIT.finditer(sentence)):
        yield Issue("error", "standing", "what it says of an audit is not what the return states")
    for word in SEAL.finditer(sentence) if words.found(["seal"], sentence) else ():
        if not value("seal") or _is_denied(word) or word[0].lower() not in ("seal", value("seal")):
            yield Issue("error", "standing", f'what it says of "{word[0].lower()}" is not the seal on record')
