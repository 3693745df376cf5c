"""`company`, `diff` and `trace` as whole commands, on a lake that is filled from the replicas and then changed.

python benchmarks/questions.py [--fields 618000] [--seed 1] [--keep FOLDER]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import landbruget
from landbruget.demo.credentials import secrets_for
from landbruget.demo.replicas import prepare_home, running
from landbruget.demo.sources import spray_journals
from landbruget.demo.world import World
from landbruget.denmark import DENMARK
from landbruget.engine.clean import clean
from landbruget.engine.dropped import Dropped, take
from landbruget.engine.enrich import enrich
from landbruget.engine.fetch import Request, fetch
from landbruget.lake.lake import Lake
from landbruget.runtime.home import HOME_VARIABLE, Home

SOURCES = ("fields", "bnbo", "wetlands", "water_projects", "dagi", "statistics", "pesticide_products")
YEAR = 2026
REPEATS = 3
PROGRAM = Path(sys.executable).with_name("landbruget")


def load(lake: Lake, name: str, mirror: str, **options: object) -> None:
    source = DENMARK.source(name)
    secrets = secrets_for(source.credential) if source.credential else None
    clean(source, lake, fetch(DENMARK, source, lake, Request(mirror=mirror, secrets=secrets, **options)).runs)


def fill(lake: Lake, world: World) -> None:
    """One year of fields, with its spray journals. Then a fiftieth of the protection zones go."""
    with running(lake.home) as replicas:
        for name in SOURCES:
            load(lake, name, replicas.url, years=(YEAR,) if name == "fields" else ())
        for name, body in spray_journals.files(world).items():
            (file := lake.home.folder("scratch") / Path(name).name).write_bytes(body)
            take(DENMARK, lake, [Dropped(name, file.name, file)])
        enrich(DENMARK, lake)
        replicas.drop_last("dai:status_bnbo", max(lake.state().of("silver.bnbo")[0].rows // 50, 1))
        load(lake, "bnbo", replicas.url, refresh=True)
    enrich(DENMARK, lake)


def timed(*arguments: object) -> float:
    start = time.perf_counter()
    subprocess.run([PROGRAM, *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--fields", type=int, default=61_800)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the lake, for the next run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = Home((options.keep or Path(scratch)).resolve())
        os.environ[HOME_VARIABLE] = str(home.path)
        if not Lake(home).state().of("gold.company_profiles"):
            prepare_home(home, options.fields, options.seed)
            fill(Lake(home), World(options.fields, options.seed))
        con = landbruget.connect()
        largest = "SELECT cvr FROM gold.company_pesticides ORDER BY allocated_rows DESC, cvr LIMIT 1"
        ((cvr,),) = con.sql(largest).fetchall()
        ((field,),) = con.sql(f"SELECT min(field_id) FROM silver.fields WHERE cvr = '{cvr}'").fetchall()
        for table in ("silver.fields", "silver.spray_journals", "gold.pesticide_applications", "gold.companies"):
            print(f"{table}: {con.sql(f'SELECT count(*) FROM {table}').fetchall()[0][0]:,} rows")
        for command in (
            ("sources",),
            ("company", cvr),
            ("diff", "gold.company_environment"),
            ("diff", "gold.field_environment"),
            ("diff", "gold.field_environment", "--cvr", cvr),
            ("trace", "gold.field_environment", YEAR, field),
            ("trace", "gold.company_pesticides", YEAR - 1, cvr),
            ("trace", "gold.company_profiles", cvr, YEAR),
        ):
            print(f"{min(timed(*command) for _ in range(REPEATS)):5.2f} s  {' '.join(map(str, command))}")


if __name__ == "__main__":
    main()
