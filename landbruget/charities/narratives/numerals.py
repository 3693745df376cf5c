"""Numbers in any usual English spelling, rewritten in digits. A rough one, such as a fraction, gets a `~`."""

import re
import unicodedata
from fractions import Fraction

SMALL = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"),
    *("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
VALUES = {word: n for n, word in enumerate(SMALL)} | {word: 10 * n for n, word in enumerate(TENS, 2)}
FACTORS = {"dozen": 12, "hundred": 100}
SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9}
PARTS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "eighth": 8, "tenth": 10}

UNIT = "|".join(VALUES)
LARGE = "|".join([*FACTORS, *SCALES])
PART = "|".join(PARTS)
IN_WORDS = re.compile(
    rf"\b(?:{UNIT}|(?<!half )(?<!of )a(?= (?:{LARGE})\b))(?:(?:[- ]|(?<=hundred) and |(?<=thousand) and "
    rf"|(?<=illion), |(?<=thousand), )(?:{UNIT}|{LARGE})\b)*\b(?: point (?:(?:{UNIT})\b ?)+)?",
    re.IGNORECASE,
)
COUNTED = re.compile(
    rf"[- ](?:per ?cent|month|year|dollar|employee|volunteer|board|staff|member|trustee|director|point|out of|in \w+"
    rf"|and an? (?:{PART})|{PART})",
    re.IGNORECASE,
)
"""What makes a lone "one" a number, and not a pronoun."""
MIXED = re.compile(rf"\b(\d{{1,3}})[- ]and[- ](an?|\d)[- ]({PART})s?\b", re.IGNORECASE)
OF_A_MILLION = re.compile(
    rf"\b(?:(an?|\d)[- ])?({PART})s?(?: of)?(?: an?)?[- ](million|billion|dozen)\b", re.IGNORECASE
)
SHARE = re.compile(
    rf"\b(?:(an?|\d)[- ]({PART})s?|(?<!first )(?<!second )half)\b(?![- ](?:party|century|hour|day|grade))",
    re.IGNORECASE,
)
RATIO = re.compile(
    r"\b(\d)/([2-5]|8)\b(?= of)|\$?\b(\d\d?)(?: dollars?)? (?:in every|(?:out )?of every|in|out of(?= \d+ dollars)) "
    r"\$?(100|10|[2-9])\b(?![,.]?\d)(?: dollars)?",
    re.IGNORECASE,
)
CENTS = re.compile(
    r"(?:\b(\d\d?) ?(?:cents?|¢)|\$0?\.(\d\d)) (?:of|on|in|out of|from|per) (?:every |each |the |a )?"
    r"(?:expense )?(?:dollar|\$1)\b",
    re.IGNORECASE,
)
WHOLE_FIRST = re.compile(
    r"\b(?:out of|of|for|from|in) (?:every|each) (dollar|\$10{0,2})((?: [a-z]+){0,4}), "
    r"((?:[a-z]+ ){0,3}(?:\d\d? ?(?:cents?|¢)|\$\d*\.?\d\d?\b))",
    re.IGNORECASE,
)
"""As in "Of every dollar it spends, 75 cents", which is read as "75 cents of every dollar it spends"."""
OF_A_YEAR = re.compile(rf"\b(?:(an?|\d)[- ])?({PART})s?(?: of)? a year\b", re.IGNORECASE)
FISCAL_YEAR = re.compile(
    r"\b(?:FY ?['’-]?(?:20)?(?:\d\d[-–/](?:20)?)?|20\d\d[-–/](?:20)?)(\d\d)\b(?!-\d)", re.IGNORECASE
)
SPACED = re.compile(r"(?:(?<=\$)|\b(?=[\d\s]{5,15} (?:dollars|USD)))\d{1,3}(?:\s\d{3})+\b")
ROUGHLY = re.compile(
    r"\b(?:about|around|roughly|approximately|nearly|almost|some|close to|just (?:over|under|above|below|shy of)) ",
    re.IGNORECASE,
)


def in_digits(text: str) -> str:
    """Rewrite the numbers in a text: "three quarters" as "~75%", "FY24" as "fiscal 2024", "seven" as "7"."""
    text = re.sub(r"[¼-¾⅓⅔]", lambda sign: _percent(Fraction(unicodedata.numeric(sign[0]))), text)
    text = FISCAL_YEAR.sub(r"fiscal 20\1", SPACED.sub(lambda number: ",".join(number[0].split()), text))
    text = IN_WORDS.sub(_from_words, text)
    text = MIXED.sub(lambda found: f"{float(int(found[1]) + _part(found[2], found[3])):g}", text)
    text = OF_A_MILLION.sub(lambda f: f"{round(_part(f[1], f[2]) * (SCALES | FACTORS)[f[3].lower()]):,}", text)
    text = OF_A_YEAR.sub(lambda found: f"~{float(_part(found[1], found[2]) * 12):g} months", text)
    text = WHOLE_FIRST.sub(r"\3 of every \1\2", text)
    text = SHARE.sub(lambda found: _percent(_part(found[1], found[2] or "half")), text)
    text = RATIO.sub(lambda f: _percent(Fraction(int(f[1] or f[3]), int(f[2] or f[4]))), text)
    text = CENTS.sub(lambda found: f"{found[1] or found[2]}%", text)
    return re.sub(rf"{ROUGHLY.pattern}~?(?=(?:US)?\$?\d)", "~", text, flags=re.IGNORECASE)


def _part(count: str | None, part: str) -> Fraction:
    return Fraction(int(count) if count and count.isdigit() else 1, PARTS[part.lower()])


def _percent(share: Fraction) -> str:
    return f"~{float(share * 100):.3g}%"


def _from_words(found: re.Match[str]) -> str:
    whole, _, decimals = found[0].lower().partition(" point ")
    if whole == "one" and not decimals and not COUNTED.match(found.string, found.end()):
        return found[0]
    total, group = 0, 0
    for word in re.findall(r"[a-z]+", whole):
        if word in SCALES:
            total, group = total + max(group, 1) * SCALES[word], 0
        else:
            group = max(group, 1) * FACTORS[word] if word in FACTORS else group + VALUES.get(word, 0)
    digits = "".join(str(VALUES[word]) for word in decimals.split())
    return f"{total + group:,}{'.' * bool(digits)}{digits}{' ' * found[0].endswith(' ')}"
