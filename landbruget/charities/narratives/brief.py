"""All that a writer is told about a charity: numbered sources, each with its facts. Checks and judge use the same."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from math import nan

from landbruget.charities.derivation import RULES
from landbruget.charities.eins import dashed
from landbruget.charities.evaluations.records import Evaluation

DOLLARS, PERCENT, MONTHS, YEAR, COUNT = "dollars", "percent", "months", "year", "count"
MAX_TEXT = 400
MAX_ITEMS = 5
MIN_WITHOUT_SIGN = 10_000

FIGURES = {
    "revenue": ("revenue", DOLLARS, r"(?<!program )(?<!net )(revenue|income)|raised|(took|brought) in"),
    "contributions": ("contributions", DOLLARS, r"contributions|donations|gifts|raised"),
    "program_expenses": ("program expenses", DOLLARS, r"program(?!\w* (revenue|income))|services|charitable"),
    "admin_expenses": ("administrative expenses", DOLLARS, r"admin|management"),
    "fundraising_expenses": ("fundraising expenses", DOLLARS, r"fundraising"),
    "expenses": (
        "total expenses",
        DOLLARS,
        r"^(?!.*(program|admin|management|fundraising|\bper\b)).*(expens|spen[dt]|budget)",
    ),
    "assets": ("total assets", DOLLARS, r"(?<!net )assets"),
    "liabilities": ("liabilities", DOLLARS, r"liabilit|debt|\bowe"),
    "net_assets": ("net assets", DOLLARS, r"net assets|reserves"),
    "cost_per_beneficiary": ("cost per beneficiary", DOLLARS, r"\b(per|a|each) (beneficiary|person)"),
    "program_ratio": ("share of expenses spent on programs", PERCENT, r"program"),
    "working_capital_months": ("working capital", MONTHS, r"capital|reserve"),
    "board_size": ("board members", COUNT, r"board|trustees|directors|govern"),
    "employees": ("employees", COUNT, r"employ|staff|workers"),
    "volunteers": ("volunteers", COUNT, r"volunteer"),
    "beneficiaries": (
        "people served in a year",
        COUNT,
        r"served|serves|reach|help|beneficiaries|assist|\bfed\b|clients",
    ),
    "founded_year": ("founded", YEAR, r"found|establish|since|began|start|formed|set up|dates"),
    "ruling_year": ("tax-exempt since", YEAR, r"^(?!.*(founded|established)).*(exempt|since)"),
}
"""Each figure's label and unit, and the words that name it in a narrative."""
TEXTS = {
    "name": "name",
    "city": "city",
    "state": "state",
    "mission": "mission",
    "programs": "program",
    "places": "place served",
    "populations": "group served",
    "seal": "seal of transparency",
    "cause": "cause area",
}
FLAGS = {"is_audited": "audited", "claims_zakat": "says it accepts zakat"}

UNTOLD = {
    DOLLARS: r"\blos[ts]|deficit|surplus|net income|profit|salar|wages|compensation|\bgrants? (?:to|made|paid)|^grants",
    PERCENT: r"donations|gifts|revenue|income|salar|overhead|admin|fundraising",
}
"""Amounts that no writer is told, and that a true figure must not be passed off as."""


@dataclass(frozen=True)
class Figure:
    """A number that a narrative may state."""

    value: float
    unit: str
    cue: str
    """A pattern of the words that name it. A year that only dates other figures has none."""
    source: int
    possible: float | None = None
    year: int | None = None
    """That it is about."""


@dataclass
class Cited:
    """A source that a narrative may cite, with its facts by their labels."""

    name: str
    url: str
    facts: dict[str, str] = field(default_factory=dict)


class Brief:
    """An evaluation as numbered sources, and the figures in them."""

    def __init__(self, ein: str, evaluation: Evaluation) -> None:
        self.ein, self.evaluation = dashed(ein), evaluation
        self.name: str | None = evaluation.value("name")
        self.sources: list[Cited] = []
        self.figures: list[Figure] = []
        self.numbers: dict[str, int] = {}
        """Each fact's source, from 1."""
        self.facts = {
            "ruling_year" if fact.derived_from == ("ruling_date",) else name: fact
            for name, fact in evaluation.facts.items()
        }
        """A year of exemption stands in for the founding in the score, but may not be called that."""
        for name, fact in self.facts.items():
            if told := _told(name, fact.value):
                number = self.numbers[name] = self._tell(fact.source, fact.url, *told)
                if name in FIGURES:
                    self._measure(name, number)
        self._scores()
        # A figure that is unknown equals no number, so that another fact's cannot pass for it.
        self.figures += [
            Figure(nan, unit, cue, 0) for name, (_, unit, cue) in FIGURES.items() if name not in self.facts
        ]
        self.figures += [Figure(nan, unit, cue, 0) for unit, cue in UNTOLD.items()]

    def _tell(self, source: str, url: str, label: str, text: str) -> int:
        known = [(each.name, each.url) for each in self.sources]
        if (source, url) not in known:
            self.sources.append(Cited(source, url))
        number = [*known, (source, url)].index((source, url)) + 1
        self.sources[number - 1].facts[label] = text
        return number

    def _measure(self, name: str, number: int) -> None:
        fact, (label, unit, cue) = self.facts[name], FIGURES[name]
        year = int(fact.period[:4]) if fact.period else None
        self.figures.append(Figure(fact.value * (100 if unit == PERCENT else 1), unit, cue, number, year=year))
        if unit == PERCENT or (unit == DOLLARS and abs(fact.value) >= MIN_WITHOUT_SIGN):
            # As in "a program ratio of 0.75", or an amount without its dollar sign.
            self.figures.append(Figure(fact.value, COUNT, "ratio" if unit == PERCENT else cue, number, year=year))
        if fact.period and year and unit != YEAR:
            when = "financial year ended" if len(fact.period) > 4 else f"year of the {label}"
            self._tell(fact.source, fact.url, when, fact.period)
            self.figures.append(Figure(year, YEAR, "", number))

    def _scores(self) -> None:
        score = self.evaluation.score
        told = f"incomplete, {score}, since some parts are unknown" if score.span else str(score)
        number = self.numbers["score"] = self._tell(RULES, "", "score", told)
        # No one number is the score while it is incomplete.
        total = nan if score.span else score.total
        self.figures.append(Figure(total, COUNT, r"^(?!.*(impact|alignment)).*(scor|rat(ed|ing))", number, 100))
        for name in ("impact", "alignment"):
            self._tell(RULES, "", name, f"{getattr(score, name)} out of 50{', from what is known' * bool(score.span)}")
            self.figures.append(Figure(getattr(score, name), COUNT, name, number, 50))
        for part in score.components:
            label = part.name.replace("_", " ")
            self._tell(
                RULES,
                "",
                label,
                f"{part.scored} out of {part.possible}{' (data missing)' * (part.status == 'missing')}",
            )
            self.figures.append(
                Figure(part.scored, COUNT, label.replace(" outcomes", "").replace("muslim ", ""), number, part.possible)
            )
        risks = "".join(f", {name.replace('_', ' ')}" for name in score.risks)
        self._tell(RULES, "", "points deducted for risk", f"{-score.risk}{risks}")
        self._tell(RULES, "", "data confidence", f"{score.confidence:.2f} ({score.confidence_badge.lower()})")
        self.figures += [Figure(sign * score.risk, COUNT, r"risk|deduct", number) for sign in (1, -1)]
        self.figures.append(Figure(score.confidence, COUNT, "confidence", number, 1))

    def texts(self) -> Iterator[str]:
        """Yield every fact with its label."""
        return (f"{label}: {text}" for source in self.sources for label, text in source.facts.items())

    def cited_facts(self, cited: Collection[int]) -> list[str]:
        """Return the facts of these sources, each with its label. A number that is no source has none."""
        sources = (source for number, source in enumerate(self.sources, 1) if number in cited)
        return [f"{label}: {text}" for source in sources for label, text in source.facts.items()]

    def prose(self, cited: Collection[int]) -> str:
        """Return what these sources say in words of the charity's mission and programmes."""
        return "\n".join(fact for fact in self.cited_facts(cited) if re.match(r"mission:|program \d+:", fact))


def shown(value: float, unit: str) -> str:
    """Return a figure as a writer is told it."""
    if unit == DOLLARS:
        return f"{'-' * (value < 0)}${abs(value):,.{0 if isinstance(value, int) else 2}f}"
    return {PERCENT: f"{value:.1%}", MONTHS: f"{value:g} months", YEAR: f"{value}", COUNT: f"{value:,}"}[unit]


def _told(name: str, value: object) -> tuple[str, str] | None:
    kind, _, item = name.partition(".")
    if name in FIGURES and isinstance(value, int | float):
        return FIGURES[name][0], shown(value, FIGURES[name][1])
    if name in FLAGS:
        return FLAGS[name], "yes" if value else "no"
    if kind in TEXTS and int(item or 0) <= MAX_ITEMS:
        text = str(value).replace("_", " ").lower() if name == "cause" else str(value)
        return f"{TEXTS[kind]} {item}".strip(), text[:MAX_TEXT]
    return None
