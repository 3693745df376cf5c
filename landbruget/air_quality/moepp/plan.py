"""Which days to ask for, from what has been asked before for each station and pollutant."""

from collections.abc import Iterator
from datetime import date, timedelta
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from landbruget.air_quality.moepp import network
from landbruget.air_quality.moepp.network import FIRST_DAY, STATIONS
from landbruget.air_quality.moepp.selection import Selection
from landbruget.air_quality.moepp.windows import Window
from landbruget.runtime.duck import Connection

Cells = NDArray[np.bool_]
"""By day since the first, station and pollutant of the selection."""

SETTLES_AFTER = timedelta(days=7)
"""A day is read again until it has been read this long afterwards."""
GAPS_CLOSE_AFTER = timedelta(days=60)
"""For so long, a station that fell silent may still deliver its values."""
IS_HOLE = f"""is_empty AND (
    bool_and(is_empty) OVER (ORDER BY asked_at RANGE BETWEEN INTERVAL 1 HOUR PRECEDING AND INTERVAL 1 HOUR FOLLOWING)
    OR 2 * len(station_ids) * len(pollutants) > {len(STATIONS) * len(network.POLLUTANTS)}
        AND first_day > min(first_day) FILTER (NOT is_empty) OVER ())"""
"""An empty answer settles nothing if the server gave no other rows then, or if most of a working network is gone."""


def windows(lake: Connection, table: str, selection: Selection) -> list[Window]:
    last = selection.last_day or network.today() - timedelta(1)
    shape = (_place(last) + 1, len(selection.stations), len(selection.pollutants))
    if selection.first_day:
        due = np.ones(shape, bool)
        due[: _place(selection.first_day)] = False
        return list(_boxes(selection, due, due))
    due = _unsettled(lake, selection, shape)
    return list(_boxes(selection, due, due | _silent(lake, table, selection, shape)))


def _place(day: date) -> int:
    return (day - FIRST_DAY).days


def _unsettled(lake: Connection, selection: Selection, shape: tuple[int, int, int]) -> Cells:
    """History starts at the first day that was ever asked for, or at the very first if anything never was."""
    due, began = np.ones(shape, bool), np.full(shape[1:], shape[0])
    requests = lake.execute(f"""
        SELECT first_day, last_day, station_ids, pollutants, asked_at::DATE, {IS_HOLE}
        FROM silver.requests WHERE aggregation = {selection.aggregation}""").fetchall()
    for first, last, stations, pollutants, asked, is_hole in requests:
        cells = np.outer([s in stations for s in selection.stations], [p in pollutants for p in selection.pollutants])
        began[cells] = np.minimum(began[cells], _place(first))
        if not is_hole:
            due[_place(first) : _place(min(last, asked - SETTLES_AFTER)) + 1] &= ~cells
    if (began < shape[0]).all():
        due[: began.min()] = False
    return due


def _silent(lake: Connection, table: str, selection: Selection, shape: tuple[int, int, int]) -> Cells:
    """Recent days without a value, after one on which the station did measure that pollutant."""
    since, held = network.today() - GAPS_CLOSE_AFTER, np.zeros(shape, bool)
    counts = ", ".join(f"count({name}) > 0" for name in selection.pollutants)
    days = lake.execute(
        f"SELECT day, station_id, {counts} FROM {table} WHERE day >= DATE '{since - GAPS_CLOSE_AFTER}' GROUP BY ALL"
    )
    for day, station, *measured in days.fetchall():
        if station in selection.stations and _place(day) < shape[0]:
            held[_place(day), selection.stations.index(station)] = measured
    silent = np.logical_or.accumulate(held) & ~held
    silent[: _place(since)] = False
    return silent


def _boxes(selection: Selection, due: Cells, wanted: Cells) -> Iterator[Window]:
    """Cut at the months, and where mere gaps begin or end, so that one silent station does not widen the rest."""
    is_due = np.asarray(due.any(axis=(1, 2)))
    days = [FIRST_DAY + timedelta(int(place)) for place in np.flatnonzero(wanted.any(axis=(1, 2)))]
    for _, alike in groupby(days, lambda day: (day.year, day.month, is_due[_place(day)])):
        first, *others = alike
        last = others[-1] if others else first
        _, *places = np.nonzero(wanted[_place(first) : _place(last) + 1])
        stations = tuple(selection.stations[place] for place in np.unique(places[0]))
        pollutants = tuple(selection.pollutants[place] for place in np.unique(places[1]))
        yield Window(selection.aggregation, first, last, stations, pollutants)
