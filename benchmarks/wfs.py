"""WFS to silver, beside GDAL's WFS driver to GeoParquet, from one replica with latency on every request."""

import argparse
import json
import multiprocessing
import tempfile
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pyogrio
import shapely

from landbruget.demo.control import Replicas
from landbruget.demo.replicas import prepare_home, serving
from landbruget.demo.world import World
from landbruget.denmark import DENMARK
from landbruget.engine.clean import clean
from landbruget.engine.fetch import fetch
from landbruget.engine.request import Request
from landbruget.lake.lake import Lake
from landbruget.runtime.home import Home

FIELDS = DENMARK.source("fields")
YEAR = 2025
LAYER = f"Marker:Marker_{YEAR}"
Run = Callable[[Replicas, Path, str, int], tuple[Path, str]]
"""Gives the Parquet file that it made, and its column of declared area."""


def ours(replicas: Replicas, folder: Path, wire_format: str, cap: int) -> tuple[Path, str]:
    """Beyond what the peer does: bronze, the proof, typing, repair, the gates and the commit."""
    lake = Lake(Home(folder))
    prepare_home(lake.home)
    lake.home.settings_file.write_text(f'[sources.fields]\nformat = "{wire_format}"')
    clean(FIELDS, lake, fetch(DENMARK, FIELDS, lake, Request(years=(YEAR,), mirror=replicas.url)).runs)
    return lake.data / lake.state().of("silver.fields")[0].file, "declared_area_ha"


def gdal(replicas: Replicas, folder: Path, wire_format: str, cap: int) -> tuple[Path, str]:
    """The largest pages that the server gives, and Arrow batches straight to the file."""
    pyogrio.set_gdal_config_options({"OGR_WFS_PAGING_ALLOWED": "ON", "OGR_WFS_PAGE_SIZE": cap})
    url = f"WFS:{replicas.mirror(FIELDS.feed.urls[0])}?VERSION=2.0.0&TYPENAMES={LAYER}"
    url += "&OUTPUTFORMAT=application/json" * (wire_format == "geojson")
    with pyogrio.open_arrow(url, layer=LAYER, use_pyarrow=True) as (meta, batches):
        geoparquet(meta, batches, folder / "fields.parquet")
    return folder / "fields.parquet", "IMK_areal"


def geoparquet(meta: dict[str, str], batches: pa.RecordBatchReader, path: Path) -> None:
    names = ["geometry" if name == meta["geometry_name"] else name for name in batches.schema.names]
    geo = {"version": "1.1.0", "primary_column": "geometry"}
    geo["columns"] = {"geometry": {"encoding": "WKB", "geometry_types": []}}
    schema = batches.schema.empty_table().rename_columns(names).schema.with_metadata({"geo": json.dumps(geo)})
    with pq.ParquetWriter(path, schema) as file:
        for batch in batches:
            file.write_batch(batch.rename_columns(names))


def serve(fields: int, seed: int, cap: int, pipe: Connection) -> None:
    with serving(World(fields, seed), cap) as replicas:
        pipe.send(replicas.url)
        pipe.poll(None)


def timed(run: Run, replicas: Replicas, wire_format: str, cap: int) -> tuple[float, tuple[float, ...]]:
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        path, declared = run(replicas, Path(folder), wire_format, cap)
        seconds = time.perf_counter() - start
        return seconds, answer(path, declared)


def answer(path: Path, declared: str) -> tuple[float, ...]:
    areas, outlines = pq.read_table(path, columns=[declared, "geometry"]).to_pydict().values()
    # GDAL leaves GML's outlines typed MultiSurface, which differs from MultiPolygon in one byte.
    shapes = shapely.from_wkb([wkb[:1] + b"\x06" + wkb[2:] if wkb[1] == 12 else wkb for wkb in outlines])
    return len(shapes), round(sum(areas), 2), round(shapely.area(shapely.make_valid(shapes)).sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fields", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=11)
    parser.add_argument("--cap", type=int, default=10_000, help="the most rows that the server puts in a page")
    parser.add_argument("--latency", type=float, default=0.2, help="seconds a request")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    spawn = multiprocessing.get_context("spawn")
    here, there = spawn.Pipe()
    spawn.Process(target=serve, args=(options.fields, options.seed, options.cap, there), daemon=True).start()
    replicas = Replicas(here.recv())
    entrants = [(run, wire_format) for wire_format in ("geojson", "gml") for run in (ours, gdal)]
    # An untimed round lets the server render its pages, and gives the answers to compare.
    answers = {timed(run, replicas, wire_format, options.cap)[1] for run, wire_format in entrants}
    if len(answers) != 1:
        raise SystemExit(f"The answers (rows, declared ha, measured m²) differ: {answers}")

    replicas.fault("latency", seconds=options.latency)
    rounds = [[timed(run, replicas, form, options.cap)[0] for run, form in entrants] for _ in range(options.repeats)]
    best = dict(zip(entrants, map(min, zip(*rounds, strict=True)), strict=True))
    peer = min(seconds for (run, _), seconds in best.items() if run is gdal)
    print(f"{options.fields:,} fields, pages of {options.cap:,}, {options.latency} s latency; the answers agree")
    for (run, wire_format), seconds in best.items():
        ratio = f"  {peer / seconds:.1f}x GDAL's best" if run is ours else ""
        print(f"{run.__name__:5} {wire_format:8} {seconds:6.2f} s{ratio}")


if __name__ == "__main__":
    main()
