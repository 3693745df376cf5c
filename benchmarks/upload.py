"""A year of gold.field_environment into an indexed PostGIS table in EPSG:4326: ours, and ogr2ogr with COPY.

    python -m benchmarks.upload [--fields 618000] [--seed 1] [--rounds 1]

ogr2ogr reads FlatGeobuf or GeoPackage, whichever is faster, and copies into a bare table in one transaction. The same
three indexes follow, with as much memory as ours get. It checks no validity and verifies nothing.
In the week, 1% of the rows change: half in a value, a quarter in outline, and the rest come or go.
We run in this process, after a warm-up. Each figure is the best of the rounds. The server is local, and syncs.
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa
import pyogrio

from landbruget.demo.world import World
from landbruget.denmark import DENMARK
from landbruget.geometry.prepare import prepare
from landbruget.lake.lake import Lake
from landbruget.lake.transaction import LakeTransaction
from landbruget.lake.workspace import workspace
from landbruget.query.public import public_rows
from landbruget.runtime import duck
from landbruget.runtime.home import Home
from landbruget.schema.columns import Column
from landbruget.upload import postgres
from landbruget.upload.layout import Layout
from tests.support.postgres import Database, server

TABLE = DENMARK.tables["gold.field_environment"]
LAYOUT = Layout.of(DENMARK, TABLE, synthetic=False)
YEAR = "2025"
TOLERANCE_DEGREES = 1e-9
INDEXES = """
    SET maintenance_work_mem = '128MB'; ALTER TABLE peer ADD PRIMARY KEY (year, field_id);
    CREATE INDEX ON peer (cvr); CREATE INDEX ON peer USING gist (geometry)"""
FIRST = "FROM shapes"
WEEK = """
    SELECT n, CASE WHEN lot = 6 THEN id || 'a' ELSE id END AS id, crop + (lot < 4)::INTEGER AS crop,
        CASE WHEN lot IN (4, 5) THEN ST_Translate(shape, 1, 1) ELSE shape END AS shape
    FROM (SELECT *, hash(n) % 800 AS lot FROM shapes) WHERE lot <> 7"""


def value(column: Column) -> str:
    named = {"year": YEAR, "field_id": "id", "cvr": "10000000 + hash(n // 21) % 9e7::BIGINT", "crop_code": "crop"}
    typed = {
        "GEOMETRY": "shape",
        "VARCHAR": "'Vinterhvede ' || crop",
        "BOOLEAN": "n % 9 = 0",
        "DOUBLE": f"hash(n, '{column.name}') % 1000000 / 100",
    }
    return "NULL" if column.name.startswith("_") else named.get(column.name) or typed.get(column.type, "NULL")


def publish(lake: Lake, wkb: pa.Array, rows: str) -> Path:
    with LakeTransaction(lake) as transaction, workspace(lake.home) as (con, _):
        con.register("given", pa.table({"n": pa.arange(0, len(wkb)), "wkb": wkb}))
        con.execute("""
            CREATE VIEW shapes AS SELECT n, printf('25-%07d/%d-0', n // 21, n % 21) AS id,
                (hash(n, 1) % 300)::INTEGER AS crop, ST_Multi(ST_GeomFromWKB(wkb)) AS shape FROM given""")
        values = ", ".join(f"{value(column)} AS {column.quoted}" for column in TABLE.columns)
        version = transaction.write(con, TABLE, YEAR, f"SELECT {values} FROM ({rows})")
        transaction.accept(replace(version, complete=True))
        transaction.commit("benchmark")
    return lake.file(version.file)


def peer_files(parquet: Path, stem: Path) -> list[Path]:
    files = [stem.with_suffix(".fgb"), stem.with_suffix(".gpkg")]
    query = f"SELECT * REPLACE (ST_AsWKB(geometry)::BLOB AS geometry) FROM {public_rows(TABLE, parquet)}"
    for file in files:
        version = {"VERSION": "1.2"} if file.suffix == ".gpkg" else {}  # which an older ogr2ogr knows
        with duck.connect("spatial") as con:
            rows = con.execute(query).to_arrow_reader(8192)
            shape = {"geometry_name": "geometry", "geometry_type": "MultiPolygon", "crs": "EPSG:25832"}
            pyogrio.write_arrow(rows, file, **shape, layer_options={"SPATIAL_INDEX": "NO"}, dataset_options=version)
    return files


def ogr2ogr(database: Database, file: Path) -> None:
    columns = ", ".join(f"{name} {kind}" for name, kind in LAYOUT.types.items())
    database.sql(f"CREATE TABLE peer ({columns}); ALTER TABLE peer ALTER geometry SET STORAGE EXTERNAL")
    target = f"PG:host=127.0.0.1 port={database.port} dbname={database.name} user=postgres"
    options = "--config PG_USE_COPY YES -gt unlimited -append -nln peer -t_srs EPSG:4326"
    subprocess.run(["ogr2ogr", *options.split(), target, file], check=True)
    database.sql(INDEXES)


def timed(database: Database, work: Callable[..., Any], *arguments: Any) -> float:
    database.sql("CHECKPOINT")
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def reload(database: Database, file: Path) -> float:
    database.sql("DROP TABLE IF EXISTS peer")
    return timed(database, ogr2ogr, database, file)


def differing(database: Database) -> int:
    """Rows that only one table has, or that differ in a value or a vertex."""
    ours, theirs = (", ".join(f"{t}.{name}" for name in LAYOUT.columns if name != "geometry") for t in "ab")
    [(count,)] = database.sql(f"""
        SELECT count(*) FROM field_environment a FULL JOIN peer b USING (year, field_id)
        WHERE ({ours}) IS DISTINCT FROM ({theirs}) OR NOT ST_IsValid(a.geometry) OR (ST_IsValid(b.geometry, 0) AND (
            SELECT bool_or((ST_Distance(p, q) <= {TOLERANCE_DEGREES}) IS NOT TRUE)
            FROM ROWS FROM (ST_DumpPoints(a.geometry), ST_DumpPoints(b.geometry)) AS points(i, p, j, q)))""")
    return int(count)


def one_round(maintenance: Database, folder: Path, wkb: pa.Array, *, compare: bool) -> dict[str, float]:
    lake, seconds = Lake(Home(folder / "home")), {}
    with maintenance.copy() as database:
        database.sql(f"ALTER DATABASE {database.name} SET search_path = public, extensions")
        for name, rows in (("first", FIRST), ("week", WEEK)):
            parquet = publish(lake, wkb, rows)
            seconds[name] = timed(database, postgres.upload, DENMARK, lake, database.url)
            files = peer_files(parquet, folder / name)
            seconds[f"peer {name}"] = min(reload(database, file) for file in files)
            if compare and (count := differing(database)):
                sys.exit(f"After the {name} upload, {count:,} rows differ from ogr2ogr's.")
            database.sql("DROP TABLE peer")
            database.sql("VACUUM ANALYZE")  # as the server does by itself in the course of a week
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--fields", type=int, default=618_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=1)
    options = parser.parse_args()
    outlines = World(fields=options.fields, seed=options.seed).layer("fields")["geometry"]
    wkb = prepare(outlines, "EPSG:25832", "polygon")["geometry"].drop_null()
    rounds = []
    with server("-c autovacuum=off") as maintenance:
        for number, shapes in enumerate([wkb[:2000], *[wkb] * options.rounds]):
            with TemporaryDirectory() as folder:
                rounds.append(one_round(maintenance, Path(folder), shapes, compare=number == 1))
    best = {name: min(each[name] for each in rounds[1:]) for name in rounds[0]}
    print(f"{len(wkb):,} polygons with {len(LAYOUT.columns)} columns, seed {options.seed}. The answers agree.")
    for name in ("first", "week"):
        ours, theirs = best[name], best[f"peer {name}"]
        print(f"{name:6} ours {ours:6.2f} s   ogr2ogr {theirs:6.2f} s   {theirs / ours:.1f}x as fast")
    print(f"Our warm-up on 2,000 polygons, with imports: {rounds[0]['first']:.2f} s")


if __name__ == "__main__":
    main()
