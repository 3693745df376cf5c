"""Plans which days to request, from the earlier requests for each station and pollutant."""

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
"""A mask indexed by days since FIRST_DAY, and by the selection's stations and pollutants."""

SETTLES_AFTER = timedelta(days=7)
"""A day is fetched on every run until it has been fetched at least this long after it ended."""
GAPS_CLOSE_AFTER = timedelta(days=60)
"""Missing values are requested again for this long, since a station may deliver them late."""
IS_HOLE = f"""is_empty AND (
    bool_and(is_empty) OVER (ORDER BY asked_at RANGE BETWEEN INTERVAL 1 HOUR PRECEDING AND INTERVAL 1 HOUR FOLLOWING)
    OR 2 * len(station_ids) * len(pollutants) > {len(STATIONS) * len(network.POLLUTANTS)}
        AND first_day > min(first_day) FILTER (NOT is_empty) OVER ())"""
"""SQL for an empty response that looks like an outage, so that its days are requested again.

Either all responses within an hour of it were empty, or it covers most of a network that had data before.
"""


def windows(lake: Connection, table: str, selection: Selection) -> list[Window]:
    """Return the requests to make: for the selection's date range, or else for every day that is not final."""
    last = selection.last_day or network.today() - timedelta(1)
    shape = (_day_index(last) + 1, len(selection.stations), len(selection.pollutants))
    if selection.first_day:
        due = np.ones(shape, bool)
        due[: _day_index(selection.first_day)] = False
        return list(_split_windows(selection, due, due))
    due = _unsettled(lake, selection, shape)
    return list(_split_windows(selection, due, due | _silent(lake, table, selection, shape)))


def _day_index(day: date) -> int:
    return (day - FIRST_DAY).days


def _unsettled(lake: Connection, selection: Selection, shape: tuple[int, int, int]) -> Cells:
    """Return the cells that are not final.

    They start at the earliest day ever requested, or at FIRST_DAY if a station or pollutant has never been requested.
    """
    due, began = np.ones(shape, bool), np.full(shape[1:], shape[0])
    requests = lake.execute(f"""
        SELECT first_day, last_day, station_ids, pollutants, asked_at::DATE, {IS_HOLE}
        FROM silver.requests WHERE aggregation = {selection.aggregation}""").fetchall()
    for first, last, stations, pollutants, asked, is_hole in requests:
        cells = np.outer([s in stations for s in selection.stations], [p in pollutants for p in selection.pollutants])
        began[cells] = np.minimum(began[cells], _day_index(first))
        if not is_hole:
            due[_day_index(first) : _day_index(min(last, asked - SETTLES_AFTER)) + 1] &= ~cells
    if (began < shape[0]).all():
        due[: began.min()] = False
    return due


def _silent(lake: Connection, table: str, selection: Selection, shape: tuple[int, int, int]) -> Cells:
    """Return the recent cells without a value, where the station measured that pollutant on an earlier day."""
    since, held = network.today() - GAPS_CLOSE_AFTER, np.zeros(shape, bool)
    counts = ", ".join(f"count({name}) > 0" for name in selection.pollutants)
    days = lake.execute(
        f"SELECT day, station_id, {counts} FROM {table} WHERE day >= DATE '{since - GAPS_CLOSE_AFTER}' GROUP BY ALL"
    )
    for day, station, *measured in days.fetchall():
        if station in selection.stations and _day_index(day) < shape[0]:
            held[_day_index(day), selection.stations.index(station)] = measured
    silent = np.logical_or.accumulate(held) & ~held
    silent[: _day_index(since)] = False
    return silent


def _split_windows(selection: Selection, due: Cells, wanted: Cells) -> Iterator[Window]:
    """Yield a request for each month, split where only gaps are wanted, so that those ask for fewer stations."""
    is_due = np.asarray(due.any(axis=(1, 2)))
    days = [FIRST_DAY + timedelta(int(place)) for place in np.flatnonzero(wanted.any(axis=(1, 2)))]
    for _, alike in groupby(days, lambda day: (day.year, day.month, is_due[_day_index(day)])):
        first, *others = alike
        last = others[-1] if others else first
        _, *places = np.nonzero(wanted[_day_index(first) : _day_index(last) + 1])
        stations = tuple(selection.stations[place] for place in np.unique(places[0]))
        pollutants = tuple(selection.pollutants[place] for place in np.unique(places[1]))
        yield Window(selection.aggregation, first, last, stations, pollutants)
