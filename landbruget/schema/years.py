"""Finds the year of a file's data in its names: those of the file, a zip's member, a sheet or a layer."""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, datetime

from landbruget.runtime.errors import AmbiguousError
from landbruget.schema.names import without_cpr

Years = Callable[[str], set[int]]
"""Gives the years that one name allows. It is empty if the name says nothing."""

YEAR = r"(?<!\d)20\d\d(?!\d)"
MONTH = (
    r"(?<![^\W\d_])(jan(uary?)?|feb(ruary?)?|mar(ts|ch)?|apr(il)?|ma[jy]|ju[nl][iey]?|aug(ust)?|sep(t|tember)?"
    r"|o[kc]t(ober)?|nov(ember)?|dec(ember)?|q[1-4]|kvartal|uge ?\d+)(?![^\W\d_])"
)
DAYS = re.compile(
    r"(?<!\d)(?=(20\d\d([-_. ])[01]?\d\2[0-3]?\d|[0-3]?\d([-_. ])[0-3]?\d\3(?:20\d\d)|20\d\d[01]\d[0-3]\d"
    rf"|[0-3]?\d[-_. ]*{MONTH}[-_. ]*20\d\d)(?!\d))",
    re.IGNORECASE,
)
SPAN = re.compile(rf"({YEAR}) ?(?:[-_/– ]|til|og|to) ?(20\d\d|\d\d)(?!\d)", re.IGNORECASE)
CASE = r"(aktindsigt|anmodning|akt|sag(snr|snummer)?|case|ref|j(ournal)?\W*(nr|nummer)|dok(ument)?|id|(post)?nr)"
EVENT = r"(modtaget|hentet|download(et|ed)?|sendt|udtrukket|udskrevet|opdateret|rev(ideret)?|svar af|før|siden|indtil)"
NOT_THE_DATAS = re.compile(
    rf"((?<![^\W\d_])({CASE}[\W_]*(nr[\W_]*(\d\d? )?)?|{EVENT}[\W_]*)|{MONTH}[-_., ]*"
    rf"|(?<!\d)(\d+[-./]|0\d[_ ]|1[0-2]_)){YEAR}"
    rf"|{YEAR}([-./]\d|[_ ](?!25832|4326)\d\d|[-_. ]*({MONTH}|w\d\d))",
    re.IGNORECASE,
)
"""The year of a month, a case number or a request tells when the file was made, and not what it is about."""


def years_in(name: str) -> set[int]:
    """Return the years that a name allows. `2019-2023` allows five, and a date, month or case number none."""
    spans, lone = _mentions(name)
    return lone.union(*spans)


def plan_years_in(name: str) -> set[int]:
    """As `years_in`, where `2021_2022` means plan year 2021. A lone year may be a plan's first or its second."""
    spans, lone = _mentions(name)
    return set[int]().union(*(span[:-1] for span in spans), *((year - 1, year) for year in lone if not spans))


def name_parts(path: str) -> list[str]:
    """Return the folders, file and sheet in a name such as `2021/crops.xlsx: Ark1`."""
    return re.split(r"/|: ", path)


def year_named(names: Iterable[str], years: Years = years_in, given: dict[str, int] | None = None) -> int | None:
    """Return the one year that all of the names allow, or None if they leave it open.

    `given` holds years that are known otherwise, each under its origin. Raises AmbiguousError if any two disagree.
    """
    claims = {f"the name {name}": found for name in names if (found := years(name))}
    claims |= {origin: {year} for origin, year in (given or {}).items()}
    common = set.intersection(*claims.values()) if claims else set()
    if claims and not common:
        said = (f"{origin} says {' or '.join(map(str, sorted(found)))}" for origin, found in claims.items())
        raise AmbiguousError(without_cpr(f"Expected one year, but {', and '.join(said)}."))
    return common.pop() if len(common) == 1 else None


def _mentions(name: str) -> tuple[list[range], set[int]]:
    """Return the spans of years in a name, and its lone years."""
    spans = []

    def take_span(found: re.Match[str]) -> str:
        first, last = int(found[1]), 2000 + int(found[2][-2:])
        # 2025-03 is a month, and 2024-57 a case number.
        if last <= first or (len(found[2]) == 2 and last > first + 1):
            return found[0]
        spans.append(range(first, last + 1))
        return "|"

    # Dates may overlap, as in 2023_03_01_2025, and then neither year counts.
    dated = {place for found in DAYS.finditer(name) for place in range(*found.span(1))}
    rest = SPAN.sub(take_span, "".join("|" if place in dated else letter for place, letter in enumerate(name)))
    # Plans reach into next year. A number beyond that counts something else, as in `Bilag 2041`.
    latest = datetime.now(UTC).year + 1
    return spans, {year for year in map(int, re.findall(YEAR, NOT_THE_DATAS.sub("|", rest))) if year <= latest}
