"""Whether a sentence claims that this charity takes zakat now.

Nothing is a claim unless a clause, from its first word, has one of a few grammatical forms that tie zakat to the
charity itself. What has none is unclear or no claim, since a false tag misleads a donor about a religious duty.
"""

import re
from enum import StrEnum

from landbruget.charities import words
from landbruget.charities.rubric import RUBRIC
from landbruget.charities.zakat_forms import BUTTON, HANDLES, LOOSE, OPTION, PLAIN


class Meaning(StrEnum):
    """What a sentence that mentions zakat says. The values are kinds in `silver.website_claims`."""

    CLAIM = "zakat"
    DENIAL = "zakat_denied"
    UNCLEAR = "zakat_unclear"
    OTHER = "zakat_other"
    """A question, teaching, another body, the past or a plan."""


WORD = r"z[ae]k[aā]+(?:th?|h)"
MENTION = re.compile(rf"\b{WORD}", re.IGNORECASE)
NAMES = ("baitulmaal", "baytulmaal", "bait ul maal", "zakat foundation", "zakat fund", "zakaat")
PLACES = sorted({*RUBRIC["donor_fit"]["places"], *RUBRIC["cost"]["conflict_zones"], *RUBRIC["fit"]["places"]})
NOT = r"(?:\b(?:not|never|cannot|unable|no longer|stopped)|n['’]t)"
DENIAL = re.compile(
    rf"{NOT}(?: (?!only|just|forget|hesitate)\w+){{0,3}} (?:accept|take|collect|receive|process|distribute|handle)"
    rf"(?:ing)?(?: (?!from|on|of|out|any\w|fee|a\b)\w+){{0,2}} {WORD}"
    rf"|{NOT}(?: (?!only|just)\w+){{0,2}} (?:{WORD}[- ]eligible"
    rf"|(?:eligible|qualify|count) (?:for|as|to receive) {WORD})"
    rf"|\bineligible (?:for|to receive) {WORD}|\bno (?:{WORD} claim|claim (?:to accept|of|about) {WORD})"
    rf"|\b{WORD}(?: \w+){{0,3}} ?{NOT}(?: \w+)? (?:accepted|eligible)"
    rf"|\bwe (?:have |had )?(?:closed|ended|paused|suspended|discontinued) our {WORD} (?:fund|program)"
    rf"|\bour {WORD} (?:fund|program\w*) (?:is|has|was)(?: now| been)* (?:closed|ended|paused|suspended|discontinued)",
    re.IGNORECASE,
)

NOT_NOW = re.compile(
    r"\b(?:used to|formerly|previously|no longer|until|ago|in the past|(?:last|next) (?:year|ramadan|spring|summer"
    r"|fall|autumn|winter|month)|soon|someday|one day|in (?:the )?future|(?:hope|plan|intend|expect|aim)s? to"
    r"|(?:starting|beginning) (?:in|on|from|next)|(?:from|in|through) (?:19|20)\d\d"
    r"|will (?:\w+ )?(?:accept|begin|start|open|launch)\w*|once|pending|would|whether"
    r"|closed|ended|paused|suspended|discontinued)\b"
)
NOT_US = re.compile(
    r"\b(?:elsewhere|instead|wherever|whichever|whoever|anywhere|other_body|of your choice|their (?:web)?site"
    r"|(?:an)?other (?:\w+ )?(?:charit|organi|group|bod)\w+|(?:to|through|at|with|via) (?:our (?:partner|friend|sister)"
    r"|(?:an?|any|your)(?: \w+){0,2} (?:imam|mosque|masjid|charity|organi[sz]ation|agency|relative|neighbou?r))\w*)\b"
)
DOUBT = re.compile(
    r"\b(?:if|unless|provided|only when|as long as|might|says?|said|claims?|told"
    r"|announc\w+|wrote|reads|in islam|eight|myth|false|for example|scam\w*|fake"
    r"|to mean|zakat to be|into (?:account|consideration)|as (?:a|an|one|the) (?:pillar|duty|obligation|act|command)\w*"
    r"|by no|from no)\b"
)
TEACHING = re.compile(
    r"\b(?:nisab|pillars?|purif\w+|wealth|savings|assets|gold|categories|qur'?an|prophet|allah|god|soul|heart|hereafter"
    r"|must|should|muslims?|islam|scholars?|2\.5%|lunar|due|owed?|reward\w*|blessings?|you (?:grow|become)|society"
    r"|(?:to|through|at|with|via|on) (?:an|a(?! (?:family|widow|child|student))|any|someone|anyone|most|many|those who"
    r"|the poor)|many|these days|named_other|when(?:ever)? you"
    r"|yourself|locally|they|calculat\w+|work(?:ing)? out|guides?"
    r"|learn\w*|teach\w*|explain\w*|questions?|how|what|advi[cs]\w+|recommend\w*|encourage\w*|urge|remind\w*|suggest\w*"
    r"|ask|pray|hope|help(?:s|ing)? you|refer\w*|list\w*|directory|workshops?|webinars?|class\w*|articles?|research\w*"
    r"|stud(?:y|ies)|survey\w*|partners?|was|were|had|only|but|rather)\b"
)
NO_FEES = re.compile(r"\b(?:no|never|not) (?:\w+ ){0,3}?(?:fees?|costs?|overheads?|cut|deductions?|admin\w*)\b")
ABOUT_US = re.compile(r"\b(?:we|us|our|here|this|your?|donors?|donat\w+|gifts?)\b")
OTHER_BODY = re.compile(
    rf"(?:\b(?!(?:Our|Your|The|This|Give|Donate|Pay|To|Support)\b)[A-Z]\w+ )+(?i:{WORD}) (?:Fund|Committee|Project)\b"
    rf"|\b(?i:{WORD}) (?:Foundation|House|Council|Institute|Authority|Trust)\b"
)
NAMED_OTHER = re.compile(
    rf"\b(?:to|at|through|via|with|by) (?:the )?(?!(?i:{WORD}|our|us|your|ramadan|{'|'.join(PLACES)})\b)"
    r"(?:[A-Z]\w+|\w+\.\w\w)"
    r"|^(?:[A-Z]\w+ )+[A-Z]\w+:"
)
CLAUSE_START = re.compile(
    r"(?:^|[;:—–|] | - |(?:, |\b)(?:and|but|so) (?=we |our |your |all |every |100% )|, "
    r"|\b(?:confirmed|certified|verified|assured|to (?:share|confirm)|note|remember|know) that )"
    r"(?:(?:yes|please|and|so|now|today|simply|just|also|alhamdulillah) )*"
)
CLAUSE_END = re.compile(r" (?:[;:—–|-]|but) .*")
ASKS_US = {
    r"(?:do|can|will) you ": "we ",
    r"are you ": "we are ",
    r"(?:can|may) i ": "you can ",
    r"(is|are) (.*?) (?=zakat eligible|eligible for)": r"\2 \1 ",
    r"(?:does|do|will|can) ": "",
}


def meaning(sentence: str, name: str | None = None) -> Meaning:
    """Tell what a sentence that mentions zakat says. `name` is the charity's, if it speaks of itself by that."""
    if sentence.rstrip("\"'”) ").endswith("?"):
        return Meaning.OTHER
    if DENIAL.search(sentence):
        return Meaning.DENIAL
    text = _plain(sentence, name)
    if NOT_NOW.search(text) or NOT_US.search(text) or "zakat" not in text.split():
        return Meaning.OTHER
    is_loose_enough = not TEACHING.search(text) and not words.NEGATION.search(NO_FEES.sub("", text))
    forms = [*PLAIN, *LOOSE * is_loose_enough]
    for start in (0, *(each.end() for each in CLAUSE_START.finditer(text))):
        clause = CLAUSE_END.sub(" ", text[start:])
        # "If you wish, give your zakat here" is a claim, so only after the start does a condition cast doubt.
        before = re.sub(r"^if you (?:wish|want|prefer|like|are giving)\b[^,]*", "", text[:start])
        is_doubted = DOUBT.search(f"{before} {text[start:]}") or re.search(r"\b(?:not|never|nor) [^;,]*$", before)
        if not is_doubted and any(form.match(clause) for form in forms):
            return Meaning.CLAIM
    is_about_somebody = ABOUT_US.search(text) or re.search(rf"\b(?:{HANDLES}e?s|takes|eligible)\b", text)
    return Meaning.UNCLEAR if is_about_somebody and not re.search(r"\b(?:must|should)\b", text) else Meaning.OTHER


def answered(question: str, answer: str) -> Meaning:
    """Tell what a plain yes or no says to a question such as "Do you accept zakat?"."""
    text = re.sub(r"\b(to|with|through) you\b", r"\1 us", re.sub(r"^q : ", "", _plain(question, None)))
    text = re.sub(r"\bmy\b", "your", re.sub(r"\byour\b", "our", text))
    told = next((re.sub(f"^{asks}", tells, text) for asks, tells in ASKS_US.items() if re.match(asks, text)), "")
    reply = re.match(r"(?:a ?: ?)?(yes|absolutely|no|not)\b(.*)", answer.casefold())
    if not reply or not told or meaning(told) is not Meaning.CLAIM:
        return Meaning.OTHER
    if reply[1].startswith("no"):
        return Meaning.DENIAL
    return Meaning.UNCLEAR if any(each.search(reply[2]) for each in (NOT_NOW, NOT_US, DOUBT)) else Meaning.CLAIM


def is_button(label: str) -> bool:
    """True for the label of a link or button by which zakat is given, such as "Pay zakat"."""
    return bool(BUTTON.match(_plain(label, None)))


def is_option(label: str) -> bool:
    """True for the label of a choice that, in a gift form, makes the gift zakat."""
    text = _plain(label, None)
    return bool(OPTION.match(text)) and not NOT_NOW.search(text) and not words.NEGATION.search(text)


def _plain(sentence: str, name: str | None) -> str:
    """Lower-case words and punctuation with a space after each, one spelling of zakat, and the charity as itself."""
    if short := re.sub(r"(?i)^the |,? (?:inc|incorporated|corp|usa)\.?$", "", name or ""):
        own = rf"(?i)\b(?:the )?{re.escape(short)}(?:,? (?:inc|usa)\b)?(?!\w| (?-i:[A-Z]))"
        sentence = re.sub(own, "this charity", sentence)
    text = OTHER_BODY.sub("other_body", sentence) + " named_other" * bool(NAMED_OTHER.search(sentence))
    text = text.casefold().replace("’", "'").replace("&", " and ")
    text = re.sub(rf"\b{WORD}(?:[- ]?[aeu]l[- ](?:fitr|maa?l))?(?: obligations?)?\b", "zakat", text)
    text = re.sub(r"(?<=\w)-(?=\w)|/", " ", text).replace("we're", "we are").replace("we'll", "we will")
    text = re.sub(r"\bwe(?:'d| would) be (?=\w+ to )", "we are ", text).replace("don't forget", "remember")
    return "".join(f"{token} " for token in re.findall(r"501\S+|\d[\d.]*%|[\w']+|[,;:—–|(-]", text))
