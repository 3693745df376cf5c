"""Hourly air quality into a local DuckLake, beside dlt with merge, from one replica: the history, then a day."""

import argparse
import multiprocessing
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from functools import partial
from importlib import import_module
from importlib.resources import files
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import duckdb
import httpx
import orjson
import pyarrow as pa
import pyarrow.json

from benchmarks.sides import apart
from landbruget.air_quality import AIR_QUALITY, jobs, pipeline
from landbruget.air_quality.moepp import FEED, SOURCE, network
from landbruget.air_quality.moepp.selection import select
from landbruget.demo import store
from landbruget.demo.control import Replicas
from landbruget.demo.replicas import prepare_home, serving
from landbruget.demo.sources.moepp import FIELDS_A_MONTH
from landbruget.demo.world import World
from landbruget.engine.clean import clean
from landbruget.engine.enrich import enrich
from landbruget.lake.lake import Lake
from landbruget.runtime import duck
from landbruget.runtime.home import Home

SPAWN = multiprocessing.get_context("spawn")
TARGETS = {"history": 5, "increment": 2}
YESTERDAY = network.today() - timedelta(1)
WIRE = pa.schema(
    {"date": pa.timestamp("us"), "stationName": pa.string(), "stationNameEN": pa.string()}
    | {each.key: pa.float64() for each in network.POLLUTANTS}
)
NAMES = ["date", "station_name_mk", "station_name_en", *network.COLUMNS]
# dlt's key cannot tell the two autumn hours apart, so that hour is left out of the comparison.
ANSWER = f"""SELECT count(*), sum(hash(date::TIMESTAMP, {", ".join(NAMES[1:])})) FROM {{}}.measurements
    WHERE NOT (month(date) = 10 AND day(date) > 24 AND hour(date) = 2)"""

Result = tuple[float, float, tuple[int, int]]
"""Seconds to load, further seconds for gold, and the answer."""


def clock() -> float:
    """On a busy machine, set BENCHMARK_CPU to count processor time instead."""
    return sum(os.times()[:4]) if "BENCHMARK_CPU" in os.environ else time.perf_counter()


def ours(replicas: Replicas, folder: Path, first: date | None, last: date) -> Result:
    """Beyond what the peer does: bronze, the gates, and in an increment the last week and the gaps again."""
    lake, job = Lake(Home(folder), AIR_QUALITY.name), jobs.build_job(select(first, last))
    prepare_home(lake.home)
    began = clock()
    clean(SOURCE, lake, pipeline.download(job, lake, None, replicas.url).runs)
    loaded = clock()
    enrich(AIR_QUALITY, lake)
    built = clock()
    with lake.connect() as con:
        return loaded - began, built - loaded, duck.row(con, ANSWER.format("main"))


def as_rows(body: bytes) -> list[dict[str, Any]]:
    """As dlt is commonly fed, and as its REST source feeds it."""
    rows = (dict(zip(NAMES, map(row.get, WIRE.names), strict=True)) for row in orjson.loads(body))
    return [row for row in rows if any(row[name] is not None for name in network.COLUMNS)]


def as_arrow(body: bytes) -> pa.Table:
    """With our own way of parsing. Arrow lets dlt pass over its normaliser."""
    lines = pa.BufferReader(body.replace(b"},", b"}\n")[1:-1])
    whole = pyarrow.json.ReadOptions(use_threads=False, block_size=len(body))
    rows = pyarrow.json.read_json(lines, whole, pyarrow.json.ParseOptions(WIRE)).rename_columns(NAMES)
    return rows.filter(pa.compute.coalesce(*(rows[name] for name in network.COLUMNS)).is_valid())


def peer(parse: Callable[[bytes], Any], replicas: Replicas, folder: Path, first: date | None, last: date) -> Result:
    """Months side by side, declared columns, Parquet, and no cursor filter. An increment asks for two days."""
    cores, is_large = str(os.cpu_count()), parse is as_rows and first is not None
    os.environ.update(
        RUNTIME__DLTHUB_TELEMETRY="false",
        RUNTIME__LOG_LEVEL="ERROR",
        DLT_DATA_DIR=str(folder),
        RESTORE_FROM_DESTINATION="false",
        EXTRACT__WORKERS="3",
        NORMALIZE__WORKERS=cores if is_large else "1",
        DATA_WRITER__BUFFER_MAX_ITEMS="100000",
        EXTRACT__DATA_WRITER__FILE_MAX_ITEMS="100000" if is_large else "10000000",
        EXTRACT__DATA_WRITER__DISABLE_COMPRESSION="true",
        LOAD__DELETE_COMPLETED_JOBS="true",
    )
    import dlt
    from dlt.destinations.impl.ducklake.configuration import DuckLakeCredentials

    extensions = folder / "extensions"
    with duckdb.connect(config={"extension_directory": str(extensions)}) as con:
        wheel = files("duckdb_extension_ducklake") / f"extensions/v{duckdb.__version__}/ducklake.duckdb_extension"
        con.install_extension(str(wheel))
    credentials = DuckLakeCredentials(
        "lake",
        catalog=f"duckdb:///{folder}/catalog.duckdb",
        storage=str(folder / "data"),
    )
    credentials.global_config = {"extension_directory": str(extensions), "autoinstall_known_extensions": False}
    types = {"date": {"data_type": "timestamp", "timezone": False}}
    types |= {name: {"data_type": "double" if name in network.COLUMNS else "text"} for name in NAMES[1:]}
    client = httpx.Client(trust_env=False, timeout=300)

    @dlt.defer
    def month(start: date, end: date) -> Any:
        asked = {"FromDate": str(start), "ToDate": str(end), "Aggregation": "1"}
        asked |= {key: [] for key in ("RegionIds", "StationIds", "Parameters")}
        return parse(client.post(replicas.mirror(FEED.url), json=asked).raise_for_status().content)

    merge = {"disposition": "merge", "strategy": "upsert" if parse is as_arrow else "delete-insert"}

    @dlt.resource(write_disposition=merge, primary_key=NAMES[:3], columns=types, file_format="parquet")
    def measurements() -> Iterator[Any]:
        start = first or last - timedelta(1)
        while start <= last:
            following = (start.replace(day=28) + timedelta(4)).replace(day=1)
            yield month(start, min(following - timedelta(1), last))
            start = following

    began = clock()
    load = dlt.pipeline("air", destination=dlt.destinations.ducklake(credentials), dataset_name="air")
    load.run(measurements())
    seconds = clock() - began
    with load.sql_client() as sql:
        return seconds, 0, tuple(sql.execute_sql(ANSWER.format("lake.air"))[0])


ENTRANTS = {"ours": ours, "dlt-arrow": partial(peer, as_arrow), "dlt-rows": partial(peer, as_rows)}


def measured(name: str, *arguments: Any) -> tuple[float, float, tuple[int, int], int]:
    import_module("pandas")  # which Arrow would import at its first use
    return *ENTRANTS[name](*arguments), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10


def both(name: str, replicas: Replicas, first: date) -> dict[str, tuple[Any, ...]]:
    """Each run in a new process, as on two days. Imports are not timed."""
    results = {}
    with tempfile.TemporaryDirectory() as folder:
        for run, days in (("history", (first, YESTERDAY - timedelta(1))), ("increment", (None, YESTERDAY))):
            results[run] = apart(measured, name, replicas, Path(folder), *days)
    return results


def start_up() -> float:
    """A command that has nothing to do. The first in a home also makes Prefect's database, and is not counted."""
    command = [str(Path(sys.executable).with_name("landbruget")), "air", "--replay"]
    with tempfile.TemporaryDirectory() as folder:
        variables = os.environ | {"LANDBRUGET_HOME": folder, "MOEPP_OUTPUT_DB": ""}
        for _ in range(2):
            began = clock()
            subprocess.run(command, env=variables, check=True, capture_output=True)
        return clock() - began


def serve(months: int, pipe: Connection) -> None:
    store.CACHE_BYTES = 2 << 30
    world = World(months * FIELDS_A_MONTH)
    with serving(world) as replicas:
        pipe.send((replicas.url, world.layer("moepp")["date"][0].as_py().date(), len(world.layer("moepp"))))
        pipe.recv()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--months", type=int, default=600, help="of history; by default all since 2007")
    parser.add_argument("--latency", type=float, default=0, help="seconds a request")
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("--entrants", nargs="+", choices=ENTRANTS, default=list(ENTRANTS))
    options = parser.parse_args()
    here, there = SPAWN.Pipe()
    SPAWN.Process(target=serve, args=(options.months, there), daemon=True).start()
    url, first, rows = here.recv()
    replicas = Replicas(url)
    # An untimed round lets the server render its answers, which all entrants share.
    both("ours", replicas, first)
    replicas.fault("latency", seconds=options.latency)
    rounds = [{name: both(name, replicas, first) for name in options.entrants} for _ in range(options.repeats)]
    print(f"{rows:,} rows served from {first}, {options.latency} s latency")
    for run, target in TARGETS.items():
        best = {name: min(each[name][run] for each in rounds) for name in options.entrants}
        if len(answers := {each[name][run][2] for each in rounds for name in best}) != 1:
            raise SystemExit(f"The answers (rows, hash) differ after the {run}: {answers}")
        for name, (seconds, gold, _, megabytes) in best.items():
            ratio = f"ours is {seconds / best['ours'][0]:.1f}x (target {target}x)" if "ours" in best else ""
            print(f"{run:9} {name:9} {seconds:6.2f} s {megabytes:5} MB  {f'then gold {gold:.2f} s' if gold else ratio}")
    print(f"The answers agree. Apart from all that, the command takes {start_up():.2f} s to start and end Prefect.")


if __name__ == "__main__":
    main()
