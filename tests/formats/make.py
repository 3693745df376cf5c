"""`python -m tests.formats.make`: a small synthetic home in today's lake format, which later releases must open.

It is made once for each format, and what it held is written down beside it. Neither is ever made again.
"""

import json
import sys
import tarfile
import tempfile
from pathlib import Path

from landbruget import datasets
from landbruget.air_quality import pipeline as air_pipeline
from landbruget.charities import collection
from landbruget.demo.replicas import prepare_home, serving
from landbruget.demo.world import World
from landbruget.denmark import DENMARK
from landbruget.engine.enrich import enrich
from landbruget.engine.rollback import roll_back, tables_named
from landbruget.lake.lake import FORMAT, Lake
from landbruget.runtime import duck
from landbruget.runtime.home import Home
from tests.formats.contents import GOLD, contents
from tests.support import air, charities, pipeline
from tests.support.files import drop

HERE = Path(__file__).parent
WORLD = World(fields=20, seed=1)
CATCH_CROPS = "PROD_AAR;CVR;MARKNUMMER;A19_INDBERETEFTERAFGALTERNATIV;A20_FAKTISKHAUDLAGTEAALTERNATIV"
PASSING = ("locks", "draft")


def fill_denmark(lake, replicas):
    """Every write mode, two years, files, a second week, and a load that was rolled back."""
    pipeline.run(lake, "fields", replicas, years=(2025, 2026))
    for name in ("soil_types", "bnbo", "chr"):
        pipeline.run(lake, name, replicas)
    drop(lake, {"2023.csv": f"{CATCH_CROPS}\n2023;99000015;1-0;Brak;1,5\n2023;99000023;2-0;Brak;2"})
    enrich(GOLD, lake)
    replicas.drop_last("Marker:Marker_2026", 1)
    replicas.change("landbrugsdrift:DJF_FGJOR", "JORDHT", 7, rows=30)
    for name in ("fields", "soil_types"):
        pipeline.run(lake, name, replicas, refresh=True)
    enrich(GOLD, lake)
    good = lake.state().snapshot
    replicas.drop_last("dai:status_bnbo", 2)
    pipeline.run(lake, "bnbo", replicas, refresh=True)
    roll_back(GOLD, lake, tables_named(DENMARK, ["bnbo"]), good)


def fill_air(home):
    with air.ministry() as ministry:
        for value in (10, 12):
            ministry.serve(air.hours(air.ago(3), air.ago(2), pm10=value))
            air_pipeline.run(from_date=air.ago(3), to_date=air.ago(2), home=home, mirror=ministry.replicas.url)


def fill_charities(folder, replicas):
    lake, eins = charities.listed_lake(folder, WORLD), [charities.ENTRY.ein]
    charities.crawl(lake, replicas, eins=eins)
    collection.process(lake, eins)
    charities.narrate(lake, replicas, "baseline", eins=eins)


def forget_this_machine(lake):
    """The catalog names the folder that it was made in. Its free blocks would too, so it is copied row by row."""
    fresh = lake.catalog.with_name("fresh")
    with duck.connect() as con:
        con.execute(f"""
            ATTACH {duck.literal(lake.catalog)} AS old (TYPE duckdb);
            UPDATE old.ducklake_metadata SET value = 'data/' WHERE key = 'data_path';
            ATTACH {duck.literal(fresh)} AS new (BLOCK_SIZE 16384);
            COPY FROM DATABASE old TO new""")
    fresh.replace(lake.catalog)


def anonymous(member):
    if Path(member.name).name in PASSING:
        return None
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def main():
    archive = HERE / f"format-{FORMAT}.tar.xz"
    if archive.exists():
        sys.exit(f"{archive.name} exists. It shows what an earlier release wrote, so it is never made again.")
    with tempfile.TemporaryDirectory() as folder, serving(WORLD) as replicas:
        home = Home(Path(folder) / "home")
        prepare_home(home, WORLD.fields, WORLD.seed)
        fill_charities(Path(folder), replicas)
        fill_air(home)
        fill_denmark(Lake(home), replicas)
        lakes = [Lake(home, name) for name in datasets.NAMES]
        held = {lake.name: contents(lake) for lake in lakes}
        for lake in lakes:
            forget_this_machine(lake)
        lines = ",\n".join(json.dumps([name, *each]) for name in held for each in held[name])
        (HERE / f"format-{FORMAT}.json").write_text(f"[\n{lines}\n]\n")
        with tarfile.open(archive, "w:xz") as tar:
            for path in (home.demo_file, home.lakes):
                tar.add(path, path.name, filter=anonymous)


if __name__ == "__main__":
    main()
