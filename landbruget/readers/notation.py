"""Numbers and dates as people write them. `1.234` and `01/02/2024` are read only if the file shows how."""

import re
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from math import inf
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from landbruget.readers.cells import DAY_ZERO, Array, serial_date
from landbruget.runtime.errors import AmbiguousError

Readings = dict[str, str]
"""What a text means under each convention that it could follow, or under `""` if it follows none."""

NUMBERS = {
    ".": re.compile(r"([-+]?(?:\d*|[1-9]\d{0,2}(?:,\d{3})+(?!.*[eE])))(?:\.(\d+))?([eE][-+]?\d+)?"),
    ",": re.compile(r"([-+]?(?:\d*|[1-9]\d{0,2}(?:\.\d{3})+(?!.*[eE])))(?:,(\d+))?([eE][-+]?\d+)?"),
}
CLEAR = r"^-?\d+$"
CLEARLY = {mark: rf"^-?\d+[{mark}](\d\d?|\d{{4,}})$" for mark in NUMBERS}
DRESSING = re.compile(r"^(kr\.?|dkk)|(kr\.?|dkk|[.,]-)$|(?<=\d)['’](?=\d{3})", re.IGNORECASE)
MONTHS = ("jan", "feb", "mar", "apr", "ma[jy]", "jun", "jul", "aug", "sep", "o[kc]t", "nov", "dec")
DAY = re.compile(r"(\d\d?|[^\W\d]+)([-./ ]) ?(\d\d?|[^\W\d]+)[-./, ] ?(\d{4}|\d\d)(?:[ T,]+(?:kl\.? ?)?(\d.*))?")
CLOCK = re.compile(r"(\d\d?)[:.](\d\d)(?:[:.](\d\d))? ?([ap]m)?", re.IGNORECASE)
SERIAL = re.compile(r"[2-6]\d{4}([.,]\d+)?")
DAY_FIRST, MONTH_FIRST = "day first", "month first"
AMPLE = 10
"""So many different values in one convention are no slip of the hand."""
DOUBTS_PER_WITNESS = 20


@dataclass
class Evidence:
    """What the distinct texts of one column show."""

    witnesses: Counter[str] = field(default_factory=Counter)
    """How many can only be read in each convention."""
    grouped: set[str] = field(default_factory=set)
    """The decimal marks that a number with a thousands mark proves, as `1.234,5` does."""
    doubts: Counter[str] = field(default_factory=Counter)
    """How many have two readings, by the first mark in them."""
    assumed: str = ""
    """The convention that those were read in."""
    example: str = ""
    """The first of those, after the number of its line."""


class Notation(ABC):
    """Reads the numbers or the dates of one table, block by block. `check` then refuses what stayed ambiguous.

    A column's own values decide its convention. If it has none that tell, those of the other columns do.
    """

    usual: str
    """The Danish convention, which needs less evidence than the other."""
    setting: str

    def __init__(self, given: str | None = None) -> None:
        self._given = given
        self._columns: dict[str, Evidence] = defaultdict(Evidence)

    def read(self, columns: Mapping[str, tuple[pa.Array, Array]], lines: Array) -> dict[str, pa.Array]:
        """Parse some columns. Each column comes with a mask of the cells that were text in the file."""
        studied = {name: self._study(name, values, written, lines) for name, (values, written) in columns.items()}
        settled = {}
        for name, (values, written) in columns.items():
            (encoded, texts, open_), column = studied[name], self._columns[name]
            if column.doubts and not column.assumed:
                column.assumed = self._given or min(self._witnesses(column), default=self.usual)
            if open_:
                chosen = [each.get(column.assumed, next(iter(each.values()))) for each in open_.values()]
                mask = np.zeros(len(texts), bool)
                mask[list(open_)] = True
                texts = pc.replace_with_mask(texts, pa.array(mask), pa.array(chosen, pa.string()))
            settled[name] = pc.replace_with_mask(values, pa.array(written), texts.take(encoded.indices))
        return settled

    def check(self, unit: str, *, has_settings: bool) -> None:
        """Raises AmbiguousError if the whole table does not bear out how a value with two readings was read."""
        for column in self._columns.values():
            if column.doubts and not self._given and not self._is_settled(column):
                setting = f", or set {self.setting} for it in files.toml" * has_settings
                raise AmbiguousError(
                    f"{unit} {column.example}, and too little in its table shows which. Save it as a workbook with "
                    f"number and date cells{setting}."
                )

    def _study(
        self, name: str, values: pa.Array, written: Array, lines: Array
    ) -> tuple[pa.Array, pa.Array, dict[int, Readings]]:
        encoded, column = values.filter(written).dictionary_encode(), self._columns[name]
        texts, clear = self._clear(column, encoded.dictionary)
        places, open_ = np.flatnonzero(~clear), {}
        for place, text in zip(places.tolist(), texts.take(places).to_pylist(), strict=True):
            if readings := self._readings(column, text):
                open_[place] = readings
            if len(readings) == 1 and "" not in readings:
                column.witnesses.update(readings.keys())
            elif len(set(readings.values())) > 1:
                column.doubts[re.findall(r"\d([^\d\s]| )", text)[0]] += 1
                if not column.example:
                    line = lines[written][encoded.indices.to_numpy() == place][0]
                    column.example = f"{line:,} has {text} under {name}, which could be "
                    column.example += " or ".join(readings.values())
        return encoded, texts, open_

    def _witnesses(self, column: Evidence) -> Counter[str]:
        return column.witnesses or sum((other.witnesses for other in self._columns.values()), Counter())

    def _is_settled(self, column: Evidence) -> bool:
        witnesses = self._witnesses(column)
        if set(witnesses) - {column.assumed}:
            return False
        count = witnesses.total()
        return count >= self._needed(column) or count >= max(AMPLE, column.doubts.total() / DOUBTS_PER_WITNESS)

    @abstractmethod
    def _needed(self, column: Evidence) -> float:
        """How many witnesses settle the column, short of ample. A stray cell must not decide for many others."""

    def _clear(self, column: Evidence, texts: pa.Array) -> tuple[pa.Array, Array]:
        """Read the texts that need no closer look, and return them with a mask of those read."""
        return texts, np.zeros(len(texts), bool)

    @abstractmethod
    def _readings(self, column: Evidence, text: str) -> Readings: ...


class Numbers(Notation):
    """Reads numbers with a decimal comma or a decimal point."""

    usual, setting = ",", 'decimal = "," or "."'

    def _clear(self, column: Evidence, texts: pa.Array) -> tuple[pa.Array, Array]:
        clear = pc.match_substring_regex(texts, CLEAR)
        for mark, pattern in CLEARLY.items():
            if (marked := pc.match_substring_regex(texts, pattern)).true_count:
                column.witnesses[mark] += marked.true_count
                clear = pc.or_(clear, marked)
        return pc.if_else(clear, pc.replace_substring(texts, ",", "."), texts), clear.to_numpy(zero_copy_only=False)

    def _readings(self, column: Evidence, text: str) -> Readings:
        readings = _number(text)
        if len(readings) == 1:
            column.grouped.update(mark for mark in readings if re.search(rf"\d[^\d\s'’{mark}]\d{{3}}", text))
        return readings

    def _needed(self, column: Evidence) -> float:
        mark, doubts = column.assumed, column.doubts.total()
        if mark not in column.doubts:
            # It is read as thousands, which `1.234,5` proves and which Danes mean by `1.234`.
            if any(mark in other.grouped for other in self._columns.values()):
                return 1
            if mark == self.usual:
                return doubts / DOUBTS_PER_WITNESS
        if mark == self.usual:
            return doubts
        return doubts + 1 if column.witnesses else inf


class Dates(Notation):
    """Reads dates with the day or the month first."""

    usual, setting = DAY_FIRST, f'dates = "{DAY_FIRST}" or "{MONTH_FIRST}"'

    def __init__(self, given: str | None = None, day_zero: np.datetime64 = DAY_ZERO) -> None:
        super().__init__(given)
        self._day_zero = day_zero

    def _readings(self, column: Evidence, text: str) -> Readings:
        if SERIAL.fullmatch(text):
            return {"": serial_date(float(text.replace(",", ".")), self._day_zero)}
        return _date(text)

    def _needed(self, column: Evidence) -> float:
        if column.assumed == self.usual:
            # No one writes the month first between points, and Danes write 01-02-2024 for the first of February.
            return column.doubts["/"] / DOUBTS_PER_WITNESS
        return column.doubts.total() if column.witnesses else inf


def is_number(text: str) -> bool:
    """Return whether a text is a number with either decimal mark."""
    return bool(re.fullmatch(CLEAR, text) or _number(text))


def is_date(text: str) -> bool:
    """Return whether a text is a date in ISO form or as people write it."""
    return bool(re.match(r"\d{4}[-/]\d\d[-/]\d\d", text) or _date(text))


def _number(text: str) -> Readings:
    text = normalize("NFKC", text)
    bare = re.sub(r"(?<=\d)\s(?=\d{3}(?!\d))|(?<!\d)\s|\s(?!\d)", "", text.replace("−", "-").replace("–", "-"))
    # `1.234,-` is whole kroner, so its point cannot be the decimal mark.
    marks = "," if re.fullmatch(r"[^,]+,-\D*", bare) else NUMBERS
    bare = re.sub(r"^\((.+)\)$|^([^-]+)-$", r"-\1\2", DRESSING.sub("", bare))
    if not re.search(r"\d", bare):
        return {}
    found = {mark: match for mark in marks if (match := NUMBERS[mark].fullmatch(bare))}
    return {
        mark: re.sub("[.,+]", "", match[1]) + (f".{match[2]}" if match[2] else "") + (match[3] or "")
        for mark, match in found.items()
    }


def _date(text: str) -> Readings:
    if not (found := DAY.fullmatch(text)) or (clock := _clock(found[5])) is None:
        return {}
    first, _, second, year = found.groups()[:4]
    days = {DAY_FIRST: _day(year, second, first), MONTH_FIRST: _day(year, first, second)}
    readings = {order: day + clock for order, day in days.items() if day}
    return {"": min(readings.values())} if readings and not (first + second).isdigit() else readings


def _day(year: str, month: str, day: str) -> str | None:
    century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900
    named = (number for number, name in enumerate(MONTHS, 1) if re.match(name, month.lower()))
    try:
        return str(date(century + int(year), next(named, None) or int(month), int(day)))
    except ValueError:
        return None


def _clock(text: str | None) -> str | None:
    if not text or not (found := CLOCK.fullmatch(text)):
        return None if text else ""
    hour = int(found[1]) % 12 + 12 * (found[4].lower() == "pm") if found[4] else int(found[1])
    return f"T{hour:02}:{found[2]}:{found[3] or '00'}"
