"""Whether a sentence claims that this charity takes zakat now.

Nothing is a claim unless a clause, from its first word, has one of a few grammatical forms that tie zakat to the
charity itself. What has none is unclear or no claim, since a false tag misleads a donor about a religious duty.
"""

import calendar
import re
from enum import StrEnum

from landbruget.charities import words
from landbruget.charities.rubric import PLACES
from landbruget.charities.zakat_forms import ANCHORED, BUTTON, HANDLES, LOOSE, OPTION, PLAIN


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

MONTHS = "|".join(calendar.month_name[1:]).lower()
NOT_NOW = re.compile(
    r"\b(?:(?<!be )(?<!is )(?<!are )used to|formerly|previously|no longer|until (?:further|recently|now|\d+)|ago"
    r"|in the past|(?:last|next) (?:year|ramadan|spring|summer"
    r"|fall|autumn|winter|month)|soon|someday|one day|in (?:the )?future|(?:hope|plan|intend|expect|aim)s? to"
    r"|(?:starting|beginning) (?:in|on|from|next)|(?:from|in|through) (?:19|20)\d\d|^(?:19|20)\d\d(?= :)"
    rf"|(?:as of|from) next|(?:last|next) (?:{MONTHS})|from \w+ onwards?|no more(?! than)"
    r"|will (?:(?!gladly|happily|gratefully|always)\w+ )?(?:accept(?! your)|begin|start|open|launch)\w*"
    r"|will be (?:able|eligible|authori[sz]ed|qualified|ready|permitted)|upcoming|planned|our (?:future|previous)"
    r"|as of (?!today|now)\w+|by 20\d\d|open to \w+ing"
    r"|once(?! a )|pending|aspir\w+|prospective|(?<!you )would|whether(?! (?:it|you|this gift))"
    r"|closed|ended|paused|suspended|discontinued)\b"
)
NOT_US = re.compile(
    r"\b(?:elsewhere|instead|wherever|whichever|whoever|anywhere|other_body|of your choice|their (?:web)?site"
    r"|our (?!own )[\w']+ (?:mosque|masjid|organi[sz]ations|charities)s?|(?:in|at) any charity"
    r"|(?:an)?other (?:\w+ )?(?:charit|organi|group|bod)\w+|(?:to|through|at|with|via) (?:our (?:partner|friend|sister)"
    r"|(?:an?|any|your)(?: \w+){0,2} (?:imam|mosque|masjid|charity|organi[sz]ation|agency|relative|neighbou?r))\w*)\b"
)
DOUBT = re.compile(
    r"\b(?:if|unless(?! stated| otherwise)|provided|only when|as long as|might|says?(?! yes)|said|claims?|told"
    r"|announc\w+|wrote|writes|reads|in islam|eight|myth|false|for example|scam\w*|fake"
    r"|to mean|zakat to be|into (?:account|consideration)|for granted"
    r"|as (?:a|an|one|the) (?:\w+ )?(?:pillar|duty|obligation|act|command)\w*"
    r"|by no|from no|prophet|qur'?an|hadith|taught|commanded|nisab|their own"
    r"|(?:in|at) most|according to (?:some|many|most)|(?:after|when) (?:our|the|its?)(?= ))\b"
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
OTHER_TAKER = re.compile(
    r"\b(?:mosques|masjids|charities|organi[sz]ations|nonprofits|agencies|groups|grantees|partners?|sponsor|they|others"
    r"|government|banks|imams?|named_other|muslims|islam|must|should|how|when we|calculat\w+ (?!your)"
    r"|learn\w*|was|were|had"
    r"|stop\w*|return\w*|refund\w*|declin\w*|refus\w*|except|rather"
    r"|(?<!you )ha(?:s|ve) (?:been )?\w+ed|over|deadline)\b"
)
NO_FEES = re.compile(
    r"\b(?:no|never|not|none) (?:\w+ ){0,9}?(?:fees?|costs?|overheads?|cut|deductions?|admin\w*|salar\w+|fundraising)\b"
)
QUOTED = re.compile(r'["“]([^"“”]*)["”]?')
"""Words in quotation marks may be anybody's."""
PRONOUN = re.compile(
    r"(?<=zakat )(.*\b(?:give|pay|send|donate|accept|take|deliver|distribute|handle|collect|track)s?) it\b"
)
ABOUT_US = re.compile(r"\b(?:we|us|our|here|this|your?|donors?|donat\w+|gifts?)\b")
OTHER_BODY = re.compile(
    rf"(?:\b(?!(?:Our|Your|The|This|Give|Donate|Pay|To|Support)\b)[A-Z]\w+ )+(?i:{WORD}) (?:Fund|Committee|Project)\b"
    rf"|\b(?i:{WORD}) (?:Foundation|House|Council|Institute|Authority|Trust)\b"
)
NAMED_OTHER = re.compile(
    r"(?:\b(?:to|at|through|via|with|by)|^(?:At|Through|With|For|In)) (?:the )?"
    rf"(?!(?i:{WORD}|our|us|your|ramadan|{'|'.join(PLACES)})\b)(?:[A-Z]\w+|\w+\.\w\w)"
    r"|^(?:[A-Z]\w+ )+[A-Z]\w+:|^At (?:the|an?) "
)
CLAUSE_START = re.compile(
    r"(?:^|[;:—–|] | - |(?:, |\b)(?:and|but|so) (?=we |our |your |all |every |100% )|, "
    r"|\b(?:confirmed|certified|verified|assured|to (?:share|confirm)|note|remember|know) that )"
    r"(?:(?:yes|please|and|so|now|today|simply|just|also|of course|naturally|alhamdulillah) )*"
)
LEAD_IN = re.compile(
    r"\b(?:not|never|nor) [^;,]*$|^(?:once|when|after|until|should|suppose|imagine) (?!you )"
    r"|\b(?!news)\w+(?:[^su]s|ed) : $|\b(?:(?:write|report|explain)s?|tells? (?:us|you)) [:,] $"
    r"|^(?!.*\b(?:we|us|this charity|zakat|give|donate|note|news|update|reminder|yes|a(?= :))\b)[^:]*: $"
)
"""What stands before a clause and makes it a denial, a condition or somebody else's words. Any label may do so."""
CLAUSE_END = re.compile(r" (?:[;:—–|-]|but) .*")
REPLY = re.compile(
    r"(?:a ?: ?)?(?:(?P<no>(?:unfortunately,? )?not?\b)|(?:yes|absolutely|of course|certainly)\b"
    r"|(?:we|it|you|they) (?:do|does|are|is|can)[.!]?$)(?P<rest>.*)"
)
ASKS_US = {
    r"(?:do|can|will) you ": "we ",
    r"are you ": "we are ",
    r"(?:can|may) i ": "you can ",
    r"(is|are) (.*?) (?=zakat eligible|eligible for)": r"\2 \1 ",
    r"(?:does|do|will|can) ": "",
}


def meaning(sentence: str, name: str | None = None) -> Meaning:
    """Tell what a sentence that mentions zakat says. `name` is the charity's, if it speaks of itself by that."""
    question, mark, answer = sentence.partition("?")
    if mark:
        return _answered(question, answer.strip("\"'”) "), name)
    if DENIAL.search(sentence):
        return Meaning.DENIAL
    if any(MENTION.search(quoted) and len(quoted.split()) > 2 for quoted in QUOTED.findall(sentence)):
        return Meaning.OTHER
    text = PRONOUN.sub(r"\1 your zakat", _plain(sentence, name))
    if NOT_NOW.search(text) or NOT_US.search(text) or "zakat" not in text.split():
        return Meaning.OTHER
    is_positive = not words.NEGATION.search(NO_FEES.sub("", text))
    has_no_rival = is_positive and not DOUBT.search(text) and not OTHER_TAKER.search(text)
    if has_no_rival and any(form.search(text) for form in ANCHORED):
        return Meaning.CLAIM
    forms = [*PLAIN, *LOOSE * (is_positive and not TEACHING.search(text))]
    for start in (0, *(each.end() for each in CLAUSE_START.finditer(text))):
        clause = CLAUSE_END.sub(" ", text[start:])
        # "If you wish, give your zakat here" is a claim, so only after the start does a condition cast doubt.
        before = re.sub(r"^if you (?:wish|want|prefer|like|are giving)\b[^,]*", "", text[:start])
        is_doubted = DOUBT.search(f"{before} {text[start:]}") or LEAD_IN.search(before)
        is_anothers = "named_other" in text and not re.search(r"\b(?:we|us|our|this|here)\b", clause)
        if not is_doubted and not is_anothers and any(form.match(clause) for form in forms):
            return Meaning.CLAIM
    is_about_somebody = ABOUT_US.search(text) or re.search(rf"\b(?:{HANDLES}e?s|takes|eligible)\b", text)
    return Meaning.UNCLEAR if is_about_somebody and not re.search(r"\b(?:must|should)\b", text) else Meaning.OTHER


def _answered(question: str, answer: str, name: str | None) -> Meaning:
    """What a plain yes or no says to a question such as "Do you accept zakat?". A question alone says nothing."""
    text = re.sub(r"\b(to|with|through) you\b", r"\1 us", re.sub(r"^q : ", "", _plain(question, name)))
    text = re.sub(r"\bmy\b", "your", re.sub(r"\byour\b", "our", text))
    told = next((re.sub(f"^{asks}", tells, text) for asks, tells in ASKS_US.items() if re.match(asks, text)), "")
    reply = REPLY.match(answer.casefold())
    if not reply or not told or meaning(told) is not Meaning.CLAIM:
        return Meaning.OTHER
    if reply["no"]:
        return Meaning.DENIAL
    return Meaning.UNCLEAR if any(each.search(reply["rest"]) for each in (NOT_NOW, NOT_US, DOUBT)) else Meaning.CLAIM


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
    text = re.sub(r"\bwe(?:'d| would) be (?=\w+ (?:to|for) )", "we are ", text).replace("don't forget", "remember")
    return "".join(f"{token} " for token in re.findall(r"501\S+|\d[\d.]*%|[\w']+|[,;:—–|(-]", text))
