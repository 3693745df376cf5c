"""Whether words claim that a charity accepts zakat, or deny it."""

import re

from landbruget.charities import words

WORD = r"zak[aā]+[th]"
MENTION = re.compile(rf"\b{WORD}", re.IGNORECASE)
CLAIMS = (
    *("zakat eligible", "give zakat", "donate zakat", "pay zakat", "your zakat"),
    *("accept zakat", "accepts zakat", "zakat donation", "zakat fund"),
)
NAMES = ("baitulmaal", "baytulmaal", "bait ul maal", "zakat foundation", "zakat fund", "zakaat")
HEDGE = re.compile(
    r"\b(?:whether|elsewhere|instead|soon|(?:hope|plan|intend)s? to|(?:another|other) (?:charit|organi[sz]ation)\w*"
    rf"|calculat\w+ your {WORD}\W*$)",
    re.IGNORECASE,
)
NOT = r"(?:\b(?:not|never|cannot|unable|no longer|stopped)|n['’]t)"
DENIAL = re.compile(
    rf"{NOT}(?: (?!only|just|forget|hesitate)\w+){{0,3}} (?:accept|take|collect|receive|process|distribute|handle)"
    rf"(?:ing)?(?: (?!from|on|of)\w+){{0,2}} {WORD}"
    rf"|{NOT}(?: (?!only|just)\w+){{0,2}} (?:{WORD}[- ]eligible|(?:eligible|qualify) (?:for|as|to receive) {WORD})"
    rf"|\bineligible (?:for|to receive) {WORD}|\bno (?:{WORD} claim|claim (?:to accept|of|about) {WORD})"
    rf"|\b{WORD}(?: \w+){{0,3}} ?{NOT}(?: \w+)? (?:accepted|eligible)",
    re.IGNORECASE,
)


def claims(sentence: str) -> bool:
    """A question claims nothing, and a sentence with any negation or hedge is too doubtful to count."""
    is_doubtful = sentence.endswith("?") or words.NEGATION.search(sentence) or HEDGE.search(sentence)
    return bool(words.found(CLAIMS, MENTION.sub("zakat", sentence))) and not is_doubtful
