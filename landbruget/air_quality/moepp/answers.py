"""Parses a response into typed rows, each with its station's id, its time as sent, and the requested values."""

from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime, timedelta
from itertools import chain
from math import isfinite
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import json

from landbruget.air_quality.moepp.network import POLLUTANTS, STATIONS
from landbruget.air_quality.moepp.windows import Window
from landbruget.runtime.errors import ReadError
from landbruget.runtime.text import decode
from landbruget.schema.feeds import Page, Records
from landbruget.schema.names import plain

TEXTS = ("date", "stationName", "stationNameEN")
KEYS = tuple(pollutant.key for pollutant in POLLUTANTS)
ROW = pa.schema({**dict.fromkeys(TEXTS, pa.string()), **dict.fromkeys(KEYS, pa.float64())})
IDS = {plain(name): station.id for station in STATIONS for name in (station.name_mk, station.name_en)}
UNREADABLE = "a value that is no number"
UNASKED = "a day or station that was not asked for"
CONTRADICTION = "other values for the same station and time"


def readings(page: Page) -> Records:
    """Return a page's rows. Those that were not requested, or that contradict another, are marked for rejection."""
    window, rows = Window.of(page), _rows(page.body)
    if not len(rows):
        return Records(rows)
    ids = pc.coalesce(*(_mapped(rows[name], lambda text: IDS.get(plain(text)), pa.int32()) for name in TEXTS[1:]))
    times = _times(rows["date"])
    values = {each.key: rows[each.key] for each in POLLUTANTS if each.column in window.pollutants}
    asked = pc.and_(
        pc.is_in(ids, pa.array(window.stations, pa.int32())),
        pc.and_(pc.greater_equal(times, window.first_day), pc.less(times, window.last_day + timedelta(1))),
    )
    occurrence, contradicts = _repeats(ids, times, values, hourly=window.aggregation == 1)
    problems = [rows["_problem"]] if "_problem" in rows.column_names else []
    for flags, reason in (
        (ids.is_null(), "an unknown station"),
        (pc.invert(asked), UNASKED),
        (contradicts, CONTRADICTION),
    ):
        if pc.any(flags).as_py():
            problems.append(pc.if_else(flags, reason, None))
    others = [name for name in rows.column_names if name not in (*TEXTS, *KEYS) and not name.startswith("_")]
    columns = {
        **dict.fromkeys(others, pa.nulls(len(rows))),
        "station_id": ids,
        "local_time": times,
        "occurrence": occurrence,
        **values,
        **({"_problem": pc.coalesce(*problems)} if problems else {}),
    }
    return Records(pa.table(columns), typed=True)


def _rows(body: bytes) -> pa.Table:
    """Parse the JSON array with Arrow, which is seven times as fast, or with Python if Arrow cannot read it."""
    with suppress(pa.ArrowInvalid):
        lines = pa.BufferReader(body.replace(b"},", b"}\n").strip()[1:-1])
        rows = json.read_json(lines, json.ReadOptions(use_threads=False, block_size=len(body)), json.ParseOptions(ROW))
        if not rows["date"].null_count and all(pc.all(pc.is_finite(rows[key]), min_count=0).as_py() for key in KEYS):
            return rows
    try:
        objects = orjson.loads(decode(body))
        read = [_row(**each) for each in objects]
    except (orjson.JSONDecodeError, TypeError):
        raise ReadError("Expected a JSON array of objects, but it is something else. Run again later.") from None
    others = {"_problem", *chain.from_iterable(objects)} - set(ROW.names)
    return pa.Table.from_pylist(read, pa.schema([*ROW, *((name, pa.string()) for name in others)]))


def _row(**sent: Any) -> dict[str, Any]:
    row: dict[str, Any] = {name: str(sent.get(name, "")) for name in TEXTS}
    for key in KEYS:
        text = str(sent.get(key)).strip().upper()
        with suppress(ValueError):
            if text in ("NONE", "NULL", "") or isfinite(row.setdefault(key, float(text))):
                continue
        row |= {key: None, "_problem": UNREADABLE}
    return row


def _mapped(texts: pa.ChunkedArray, read: Callable[[str], object], kind: pa.DataType) -> pa.Array:
    distinct = texts.combine_chunks().dictionary_encode()
    return pa.array([read(text) for text in distinct.dictionary.to_pylist()], kind).take(distinct.indices)


def _times(texts: pa.ChunkedArray) -> pa.Array:
    with suppress(pa.ArrowInvalid):
        return texts.combine_chunks().cast(pa.timestamp("us"))
    return _mapped(texts, _time, pa.timestamp("us"))


def _time(text: str) -> datetime | None:
    """Parse a local time. One with an offset gives None, since the service is not known to send those."""
    with suppress(ValueError):
        moment = datetime.fromisoformat(text.strip())
        return None if moment.tzinfo else moment
    return None


def _repeats(ids: pa.Array, times: pa.Array, values: dict[str, Any], *, hourly: bool) -> tuple[pa.Array, pa.Array]:
    """Return each row's occurrence, and whether it contradicts an earlier row. The engine drops exact copies."""
    keys = times.cast(pa.int64()).fill_null(0).to_numpy() + ids.fill_null(0).to_numpy()
    occurrence, contradicts = np.ones(len(keys), np.int32), np.zeros(len(keys), bool)
    order = np.argsort(keys, kind="stable")
    first: dict[int, int] = {}
    for place in np.flatnonzero(np.diff(keys[order]) == 0):
        earlier, row = order[place], order[place + 1]
        original, moment = first.setdefault(keys[row], earlier), times[row].as_py()
        if hourly and moment and original == earlier and _comes_twice(moment):
            occurrence[row] = 2
        else:
            contradicts[row] = any(column[row] != column[original] for column in values.values())
    return pa.array(occurrence), pa.array(contradicts)


def _comes_twice(moment: datetime) -> bool:
    """Return whether this may be the hour that repeats when summer time ends, stamped 02:00 or 03:00."""
    return moment.hour in (2, 3) and moment.date() == _last_sunday_of_october(moment.year)


def _last_sunday_of_october(year: int) -> date:
    last = date(year, 10, 31)
    return last - timedelta(last.isoweekday() % 7)
