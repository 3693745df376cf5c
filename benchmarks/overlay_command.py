"""`landbruget overlay` beside a DuckDB spatial script, as whole processes: fields by three times as many parcels.

Both read GeoParquet and write each field's columns with its area on each parcel. Only ours checks and repairs the
outlines. The script is run with and without a shortcut for contained shapes, and its faster time counts.
"""

import subprocess
import sys
from pathlib import Path
from typing import Any

from benchmarks.sides import CLIP, SHORTCUT, main, save, timed

SAME = """SELECT count(*) FROM ours FULL JOIN peer USING (id, field_number, crop_name, bfe)
    WHERE abs(coalesce(ours.overlap_m2, 0) - coalesce(peer.overlap_m2, 0)) > 0.01 + 1e-6"""
SCRIPT = '''
import duckdb, importlib.resources

con = duckdb.connect(config={{"preserve_insertion_order": False, "allow_unsigned_extensions": True}})
folder = importlib.resources.files("duckdb_extension_spatial") / "extensions" / f"v{{duckdb.__version__}}"
con.load_extension(str(folder / "spatial.duckdb_extension"))
# `OFFSET 0` keeps the filter from working the area out a second time.
con.sql("""FROM (
    SELECT f.* EXCLUDE (geometry), bfe, {area} AS overlap_m2
    FROM 'fields.parquet' f JOIN 'parcels.parquet' z ON ST_Intersects(f.geometry, z.geometry) OFFSET 0
) WHERE overlap_m2 > 0.01""").to_parquet({out!r}, compression="zstd")
'''


def generate(world: Any, folder: Path) -> None:
    save(folder, "fields", world.layer("fields").select(["cvr", "field_number", "crop_name", "geometry"]))
    save(folder, "parcels", world.layer("cadastre").select(["bfe", "geometry"]).slice(0, 3 * world.fields))


def process(folder: Path, *command: Any) -> float:
    return timed(lambda: subprocess.check_output(command, cwd=folder))


def ours(world: Path, out: Path) -> dict[str, float]:
    command = (Path(sys.executable).with_name("landbruget"), "overlay", "fields.parquet", "parcels.parquet")
    return {"overlaps": process(world, *command, "--by", "bfe", "--overwrite", "-o", out / "overlaps.parquet")}


def duckdb(world: Path, out: Path) -> dict[str, float]:
    scripts = (SCRIPT.format(area=area, out=str(out / "overlaps.parquet")) for area in (CLIP, SHORTCUT))
    return {"overlaps": min(process(world, sys.executable, "-c", script) for script in scripts)}


if __name__ == "__main__":
    main(__doc__, generate, {"overlaps": SAME}, ours=ours, duckdb=duckdb)
