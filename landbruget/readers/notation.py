"""Numbers and dates as people write them. `1.234` and `01/02/2024` are read only if the file shows how."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from datetime import date, timedelta
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from landbruget.readers.cells import Array
from landbruget.runtime.errors import ReadError

Readings = dict[str, str]
"""What a text means under each convention that it could follow, and under `""` if nothing says otherwise."""

NUMBERS = {
    ".": re.compile(r"([-+]?(?:\d*|[1-9]\d{0,2}(?:,\d{3})+))(?:\.(\d+))?([eE][-+]?\d+)?"),
    ",": re.compile(r"([-+]?(?:\d*|[1-9]\d{0,2}(?:\.\d{3})+))(?:,(\d+))?([eE][-+]?\d+)?"),
}
CLEAR = r"^-?\d+$"
CLEARLY = {mark: rf"^-?\d+[{mark}](\d\d?|\d{{4,}})$" for mark in NUMBERS}
DRESSING = re.compile(r"^(kr\.?|dkk)|(kr\.?|dkk|[.,]-)$|(?<=\d)['’](?=\d{3})", re.IGNORECASE)
MONTHS = ("jan", "feb", "mar", "apr", "ma[jy]", "jun", "jul", "aug", "sep", "o[kc]t", "nov", "dec")
DAY = re.compile(r"(\d\d?|[^\W\d]+)([-./ ]) ?(\d\d?|[^\W\d]+)[-./, ] ?(\d{4}|\d\d)(?:[ T,]+(?:kl\.? ?)?(\d.*))?")
CLOCK = re.compile(r"(\d\d?)[:.](\d\d)(?:[:.](\d\d))? ?([ap]m)?", re.IGNORECASE)


class Notation:
    """One kind of convention in one file. A column decides for itself, or else the file's other columns do."""

    def __init__(self, readings: Callable[[str], Readings], setting: str, given: str | None) -> None:
        self._readings, self._setting, self._given = readings, setting, given
        self._shown: dict[str, set[str]] = defaultdict(set)
        self._assumed: dict[str, tuple[str | None, str]] = {}

    def settle(self, columns: Mapping[str, tuple[pa.Array, Array]], lines: Array) -> dict[str, pa.Array]:
        """Each column comes with a mask of the cells that were text in the file."""
        studied = {name: self._study(name, values, written) for name, (values, written) in columns.items()}
        settled = {}
        for name, (values, written) in columns.items():
            encoded, texts, open_ = studied[name]
            convention = self._convention(name)
            doubtful = (place for place, each in open_.items() if len(set(each.values())) > 1 and "" not in each)
            if name not in self._assumed and (place := next(doubtful, None)) is not None:
                line = lines[written][encoded.indices.to_numpy() == place][0]
                doubt = f"Row {line:,} has {encoded.dictionary[place]} under {name}, which could be "
                self._assumed[name] = convention, doubt + " or ".join(open_[place].values())
            # Later rows can also contradict what earlier ones seemed to show.
            if name in self._assumed and (convention is None or convention != self._assumed[name][0]):
                raise ReadError(
                    f"{self._assumed[name][1]}, and the file does not show which. Save it as a workbook with "
                    f"number and date cells, or set {self._setting} for it in files.toml."
                )
            if open_:
                chosen = [each.get(convention or "", next(iter(each.values()))) for each in open_.values()]
                mask = np.zeros(len(texts), bool)
                mask[list(open_)] = True
                texts = pc.replace_with_mask(texts, pa.array(mask), pa.array(chosen, pa.string()))
            settled[name] = pc.replace_with_mask(values, pa.array(written), texts.take(encoded.indices))
        return settled

    def _study(self, name: str, values: pa.Array, written: Array) -> tuple[pa.Array, pa.Array, dict[int, Readings]]:
        encoded = values.filter(written).dictionary_encode()
        texts, clear = self._clear(name, encoded.dictionary)
        places = np.flatnonzero(~clear)
        read = dict(zip(places.tolist(), map(self._readings, texts.take(places).to_pylist()), strict=True))
        self._shown[name].update(key for readings in read.values() if len(readings) == 1 for key in readings if key)
        return encoded, texts, {place: readings for place, readings in read.items() if readings}

    def _clear(self, name: str, texts: pa.Array) -> tuple[pa.Array, Array]:
        """The texts, with those read that need no closer look, and which they are."""
        return texts, np.zeros(len(texts), bool)

    def _convention(self, name: str) -> str | None:
        shown = self._shown[name] or set().union(*self._shown.values())
        return self._given or (min(shown) if len(shown) == 1 else None)


class Numbers(Notation):
    def __init__(self, given: str | None = None) -> None:
        super().__init__(_number, 'decimal = "," or "."', given)

    def _clear(self, name: str, texts: pa.Array) -> tuple[pa.Array, Array]:
        clear = pc.match_substring_regex(texts, CLEAR)
        for mark, pattern in CLEARLY.items():
            if (marked := pc.match_substring_regex(texts, pattern)).true_count:
                self._shown[name].add(mark)
                clear = pc.or_(clear, marked)
        return pc.if_else(clear, pc.replace_substring(texts, ",", "."), texts), clear.to_numpy(zero_copy_only=False)


class Dates(Notation):
    def __init__(self, given: str | None = None) -> None:
        super().__init__(_date, 'dates = "day first" or "month first"', given)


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
    if re.fullmatch(r"[2-6]\d{4}", text):
        return {"": str(date(1899, 12, 30) + timedelta(int(text)))}
    if not (found := DAY.fullmatch(text)) or (clock := _clock(found[5])) is None:
        return {}
    first, separator, second, year = found.groups()[:4]
    days = {"day first": _day(year, second, first), "month first": _day(year, first, second)}
    readings = {order: day + clock for order, day in days.items() if day}
    if not (first + second).isdigit():
        return {"": min(readings.values())} if readings else {}
    # No one writes the month first between points, and Danes write 01-02-2024 for the first of February.
    if len(readings) == 2 and separator != "/":
        return {**readings, "": readings["day first"]}
    return readings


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
