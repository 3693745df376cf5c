"""Silver to the five field tables of the overlay, unions and writing included, beside plain DuckDB spatial SQL.

Ours is `enrich` on a lake, with its gates and commit. The peer reads the same files, clips and unites with
`clipping.py`, finishes with the models' own queries, and writes Parquet. Every column is compared.
"""

import shutil
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pyarrow as pa

from benchmarks.clipping import Clipper
from benchmarks.sides import main, timed
from landbruget.demo.sources.groundwater_zones import catchments
from landbruget.denmark import DENMARK
from landbruget.denmark.sources.bnbo import STATUS_GROUP
from landbruget.denmark.sources.water_projects import STAGE
from landbruget.engine import missing
from landbruget.engine.enrich import enrich
from landbruget.engine.model_inputs import builds
from landbruget.geometry.overlay import Overlay
from landbruget.geometry.prepare import prepare
from landbruget.lake.lake import Lake
from landbruget.lake.transaction import PARQUET, LakeTransaction, as_stored
from landbruget.runtime import duck
from landbruget.runtime.home import Home

NAMES = ("field_organic", "field_environment", "field_properties", "field_property_coverage", "field_soil")
TABLES = replace(DENMARK, models=tuple(model for model in DENMARK.models if model.table.short_name in NAMES))
HASH = "md5(n::VARCHAR)[:16]"
LAYERS_STAGE = STAGE.replace("layer", "lower(layer)").replace("lower(status)", "NULL")
SILVER = {
    "fields": ("2026", "2026 AS year, '26-' || lpad(n::VARCHAR, 7, '0') || '/' || field_number AS field_id"),
    "organic_areas": ("2026", f"2026 AS year, {HASH} AS row_id"),
    "cadastre": ("", ""),
    "wetlands": ("", f"{HASH} AS polygon_id"),
    "soil_types": ("", "n AS polygon_id, soil_code AS soil_class"),
    "bnbo": ("", f"{STATUS_GROUP} AS status_group, true AS in_force"),
    "water_projects": ("all", f"n AS project_id, {LAYERS_STAGE} AS stage"),
    "dagi": ("all", "kind AS layer"),
    "groundwater_action_areas": ("", f"{HASH} AS row_id"),
    "groundwater_catchments": ("", f"{HASH} AS row_id"),
}
"""Each table's partition, and the columns that cleaning would have added to the demo world's."""


def generate(world: Any, folder: Path) -> None:
    layers = {"groundwater_action_areas": world.layer("groundwater_zones"), "groundwater_catchments": catchments(world)}
    con = duck.connect("spatial", preserve_insertion_order=False)
    with LakeTransaction(Lake(Home(folder / "home"))) as transaction:
        for name, (partition, added) in SILVER.items():
            rows, table = layers.get(name) or world.layer(name), DENMARK.tables[f"silver.{name}"]
            wkb = prepare(rows["geometry"], "EPSG:25832", "polygon")["geometry"]
            con.register("given", rows.append_column("wkb", wkb).append_column("n", pa.arange(0, len(rows))))
            nulls = ", ".join(f"NULL AS {column.quoted}" for column in table.stored_columns)
            # Of two columns with one name, the first counts.
            query = f"""SELECT ST_GeomFromWKB(wkb) AS geometry, {added or "n"}, *, {nulls}
                FROM given WHERE wkb IS NOT NULL"""
            transaction.accept(
                replace(transaction.write(con, table, partition, query), complete=True, as_of=datetime.now(UTC))
            )
        transaction.commit("benchmark")


def ours(world: Path, out: Path) -> dict[str, float]:
    shutil.rmtree(out / "home", ignore_errors=True)
    lake = Lake(Home(shutil.copytree(world / "home", out / "home")))
    seconds = timed(enrich, TABLES, lake)
    for name in NAMES:
        shutil.copyfile(lake.file(lake.state().of(f"gold.{name}")[0].file), out / f"{name}.parquet")
    return {"all five": seconds}


def duckdb(world: Path, out: Path) -> dict[str, float]:
    lake, con = Lake(Home(world / "home")), duck.connect("spatial", preserve_insertion_order=False)
    lake.show(con, [(DENMARK.tables[f"silver.{name}"], lake.state().of(f"silver.{name}")) for name in SILVER])
    con.execute("CREATE SCHEMA gold")
    # The models' queries ask what their inputs lack.
    inputs = {
        name: each for model in TABLES.models for name, each in builds(TABLES, lake.state(), model)["2026"].items()
    }
    missing.install(
        con,
        lake,
        {name: replace(each, complete=each.complete or name.startswith("gold.")) for name, each in inputs.items()},
    )
    clipper = Clipper(con)

    def build() -> None:
        for model in TABLES.build_order:
            for macro in ("TABLE IF EXISTS with_zones", "IF EXISTS area_in", "IF EXISTS area_in_project"):
                con.execute(f"DROP MACRO {macro}")
            for step in model.steps:
                clipper.run(step) if isinstance(step, Overlay) else step.run(con, out)
            rows = as_stored(model.table, model.ordered(model.sql_file.read_text()))
            file = duck.literal(out / f"{model.table.short_name}.parquet")
            con.execute(f"COPY ({rows}) TO {file} ({PARQUET})")
            con.execute(f"CREATE VIEW {model.table.name} AS FROM {file}")

    return {"all five": timed(build)}


def check(table: Any) -> str:
    """Areas may differ by the slivers that count as touching, and the shares are made from the areas."""
    differences = [
        f"abs(ours.{c.quoted} - peer.{c.quoted}) > 0.02 OR (ours.{c.quoted} IS NULL) != (peer.{c.quoted} IS NULL)"
        if c.type == "DOUBLE"
        else f"ours.{c.quoted} IS DISTINCT FROM peer.{c.quoted}"
        for c in table.stored_columns
    ]
    return f"SELECT count(*) FROM ours FULL JOIN peer USING ({', '.join(table.key)}) WHERE {' OR '.join(differences)}"


if __name__ == "__main__":
    main(__doc__, generate, {m.table.short_name: check(m.table) for m in TABLES.build_order}, ours=ours, duckdb=duckdb)
