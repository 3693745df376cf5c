"""Validates the dates, stations and pollutants that a run is asked to fetch."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from typing import TypeVar

from landbruget.air_quality.moepp import network
from landbruget.air_quality.moepp.network import COLUMNS, FIRST_DAY, POLLUTANTS, REGIONS, STATIONS
from landbruget.runtime.errors import UsageError

T = TypeVar("T")

Choices = Iterable[int | str] | int | str | None
AGGREGATIONS = {1: "hourly", 8: "8-hour", 24: "daily"}


@dataclass(frozen=True)
class Selection:
    """What to fetch. The default is hourly values for every station and pollutant."""

    aggregation: int = 1
    stations: tuple[int, ...] = tuple(sorted(station.id for station in STATIONS))
    pollutants: tuple[str, ...] = COLUMNS
    first_day: date | None = None
    """If given, the whole range is fetched, whatever the lake holds."""
    last_day: date | None = None


def select(
    from_date: date | str | None = None,
    to_date: date | str | None = None,
    regions: Choices = None,
    stations: Choices = None,
    parameters: Choices = None,
    aggregation: int | str = 1,
) -> Selection:
    """Return the selection for a user's options, or raise UsageError with the valid choices."""
    first, last = _day("--from-date", from_date), _day("--to-date", to_date)
    if first and first > (end := last or network.today() - timedelta(1)):
        which = "" if last else ", which is yesterday unless you give it"
        raise UsageError(f"--from-date {first} is after --to-date {end}{which}. Correct the dates.")
    levels = _choose("aggregation", aggregation, AGGREGATIONS)
    if len(levels) != 1:
        raise UsageError(f"A run takes one aggregation. Choose from {_describe(AGGREGATIONS)}.")
    within = _choose("region", regions, REGIONS)
    offered = {station.id: station.name_en for station in STATIONS if station.region in within}
    where = "" if len(within) == len(REGIONS) else f" in region {' or '.join(map(str, within))}"
    asked = _choose("pollutant", parameters, dict.fromkeys((each.parameter for each in POLLUTANTS), ""))
    return Selection(
        levels[0],
        tuple(sorted(_choose("station", stations, offered, where))),
        tuple(name.lower() for name in asked),
        first,
        last,
    )


def _choose(kind: str, given: Choices, offered: Mapping[T, str], where: str = "") -> list[T]:
    """Return the offered choices that were given, or all of them if none were."""
    values = [given] if isinstance(given, int | str) else list(given or ())
    words = [word for value in values for word in re.findall(r"[^\s,]+", str(value)) or [""]]
    if unknown := [word for word in words if word.upper() not in map(str, offered)]:
        raise UsageError(f"There is no {kind} {unknown[0]!r}{where}. Choose from {_describe(offered)}.")
    return [choice for choice in offered if not words or str(choice) in map(str.upper, words)]


def _describe(offered: Mapping[T, str]) -> str:
    return ", ".join(f"{choice} ({label})" if label else str(choice) for choice, label in offered.items())


def _day(flag: str, given: date | str | None) -> date | None:
    if given is None:
        return None
    with suppress(ValueError):
        day = date.fromisoformat(given) if isinstance(given, str) else date(given.year, given.month, given.day)
        if FIRST_DAY <= day <= network.today():
            return day
    raise UsageError(f"Expected {flag} as YYYY-MM-DD, from {FIRST_DAY} to {network.today()}, but saw {str(given)!r}.")
