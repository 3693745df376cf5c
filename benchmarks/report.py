"""The report and the exports on a national lake: time, peak memory and size, and how soon the pages show.

The outlines are the demo's. The figures in gold are random, which costs the report the same as real ones.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from playwright.sync_api import sync_playwright

from landbruget.demo.replicas import prepare_home
from landbruget.demo.world import World
from landbruget.denmark import DENMARK
from landbruget.denmark.gold.companies import ranking_lists, rankings
from landbruget.denmark.gold.companies.topics import FIGURES
from landbruget.engine.enrich import enrich
from landbruget.lake.lake import Lake
from landbruget.lake.transaction import LakeTransaction
from landbruget.lake.workspace import workspace
from landbruget.runtime.home import Home

YEAR, YEARS, FILLED = 2026, 11, 0.25
COMMAND = str(Path(sys.executable).with_name("landbruget"))
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
DRAWN = (
    "async () => { const { map } = await import('./pages/map/page.js'); map.triggerRepaint(); await map.once('idle') }"
)


def fill(home: Home, fields: int, firms: int) -> None:
    prepare_home(home, fields, 1)
    lake, world = Lake(home), World(fields, 1)
    shape = "ST_Multi(ST_GeomFromWKB(geometry))"
    field = "year, '26-' || row_number() OVER () || '/' || field_number AS field_id, cvr, cvr_valid, crop_code"
    share = "area_ha * 10000 * if(random() < {}, random(), 0)"
    numbers = f"(SELECT (99000000 + range)::VARCHAR AS cvr FROM range({firms}))"
    figures = ", ".join(f"if(random() < {FILLED}, random() * 1000, NULL) AS {name}" for name in FIGURES)
    queries = {
        "gold.field_environment": f"""SELECT {field}, crop_name, area_ha * 10000 AS area_m2, {shape} AS geometry,
            {share.format(0.03)} AS bnbo_m2, {share.format(0.15)} AS wetland_m2 FROM fields""",
        "gold.field_pesticides": f"""SELECT {field}, year - 1 AS plan_year, 'allocated' AS status,
            if(random() < 0.7, 4 * random() * random(), NULL) AS estimated_load_per_ha FROM fields""",
        "gold.companies": f"""SELECT cvr, 'Demo Landbrug ' || cvr[4:] AS name, true AS in_register,
            (cvr::INT % 98)::VARCHAR AS municipality_code, 'Demo ' || cvr::INT % 98 AS municipality FROM {numbers}""",
        "gold.company_profiles": f"""SELECT cvr, {YEAR} - range AS year, 'DKK' AS currency, {figures}
            FROM {numbers}, range({YEARS})""",
    }
    with LakeTransaction(lake) as transaction, workspace(home) as (con, _):
        con.register("fields", world.layer("fields", YEAR))
        for name, query in queries.items():
            table = DENMARK.tables[name]
            partition = {"year": str(YEAR), "plan_year": str(YEAR - 1)}.get(table.partition or "", "")
            version = transaction.write(con, table, partition, f"FROM {lake.rows(table, [])} UNION ALL BY NAME {query}")
            transaction.accept(replace(version, complete=True, as_of=datetime.now(UTC)))
        transaction.commit("benchmark")
    given = replace(DENMARK.sources[0], name="given", tables=tuple(DENMARK.tables[name] for name in queries))
    enrich(replace(DENMARK, sources=(*DENMARK.sources, given), models=(rankings.MODEL, ranking_lists.MODEL)), lake)


def measure(label: str, out: Path, *arguments: str) -> None:
    began = time.monotonic()
    process = subprocess.Popen([COMMAND, *arguments, "-o", out], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    assert status == 0, f"{label} failed"
    seconds, sizes = time.monotonic() - began, [path.stat().st_size for path in out.rglob("*") if path.is_file()]
    print(
        f"{label:28} {seconds:6.1f} s {used.ru_utime + used.ru_stime:6.1f} s of CPU "
        f"{used.ru_maxrss / 1024:6.0f} MB peak {sum(sizes) / 1e6:6.0f} MB in {len(sizes):,} files",
        flush=True,
    )
    shutil.rmtree(out)


def browse() -> None:
    """Without a graphics card Chromium draws the map on the CPU, so its times are an upper bound."""
    views = {
        "map, the whole country": ("", None),
        "map, the most fields": ("#at=10/56.2/9.4", None),
        "map, close": ("#at=13/56.2/9.4", None),
        "search": ("companies.html", "#results a"),
        "profile": ("companies.html#cvr=99000001", "#profile svg rect"),
        "ranking": ("rankings.html", "#list a"),
        "health": ("health.html", "[data-chart] svg"),
    }
    with subprocess.Popen([COMMAND, "report", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
                for label, (path, sign) in views.items():
                    page = browser.new_page(viewport={"width": 1440, "height": 860})
                    began = time.monotonic()
                    page.goto(address + path)
                    page.wait_for_selector(sign) if sign else page.evaluate(DRAWN)
                    print(f"{label:28} {time.monotonic() - began:6.1f} s", flush=True)
                    page.close()
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fields", type=int, default=618_000)
    parser.add_argument("--firms", type=int, default=61_000)
    parser.add_argument("--formats", nargs="*", default=["parquet", "gpkg", "csv", "xlsx", "pmtiles", "json"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        home, out = Home(Path(folder) / "home"), Path(folder) / "out"
        os.environ["LANDBRUGET_HOME"] = str(home.path)
        # In a process of its own, since a child's peak memory starts at its parent's.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(fill, home, options.fields, options.firms).result()
        measure("report", out, "report")
        measure("report, lake unchanged", out, "report")
        browse()
        for form in options.formats:
            measure(f"export as {form}", out, "export", "--format", form, *["field_environment"] * (form != "json"))


if __name__ == "__main__":
    main()
