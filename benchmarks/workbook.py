"""A national workbook of field plans to silver, beside pandas with openpyxl and with calamine to Parquet."""

import argparse
import resource
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd
import pyarrow.compute as pc

from benchmarks.sides import apart
from landbruget.demo.documents import workbook
from landbruget.demo.sources import field_plans
from landbruget.demo.world import World
from landbruget.denmark import DENMARK
from landbruget.engine.clean import clean
from landbruget.engine.import_files import store_files
from landbruget.lake.lake import Lake
from landbruget.runtime.home import Home

SOURCE = DENMARK.source("field_plans")
COMPARED = {
    "area_ha": "Areal",
    "quota_kg_n": "N Kvote Mark",
    "received_on": "Modtaget Dato",
    "field_number": "Marknummer",
}
Run = Callable[[Path, Path], tuple[Path, list[str]]]
"""Gives the Parquet file that it made, and its names for the compared columns."""


def ours(book: Path, folder: Path) -> tuple[Path, list[str]]:
    """Beyond what the peers do: bronze, the identifier rules, masking, keys, the gates and the commit."""
    lake = Lake(Home(folder))
    clean(SOURCE, lake, [store_files(SOURCE, lake, [book])])
    return lake.data / lake.state().of("silver.field_plans")[0].file, list(COMPARED)


def pandas(engine: Any, book: Path, folder: Path) -> tuple[Path, list[str]]:
    """Told where the headers are."""
    pd.read_excel(book, engine=engine, header=2, dtype={"CVR": str}).to_parquet(folder / "plans.parquet")
    return folder / "plans.parquet", list(COMPARED.values())


def write(book: Path, rows: int, seed: int) -> tuple[Any, ...]:
    """Gives the right answer."""
    truth = World(min(round(rows / 0.94) + 50, 1_000_000), seed).layer("field_plans")[:rows]
    book.write_bytes(workbook({"Markplan": field_plans.sheet(truth)}, shared_strings=True))
    area, quota, day, label = (truth[name] for name in COMPARED)
    totals = (round(pc.sum(each).as_py(), 2) for each in (area, quota))
    return len(truth), *totals, pc.max(day).as_py(), len(label.unique())


def measure(run: Run, book: Path) -> tuple[float, float, int, tuple[Any, ...]]:
    with tempfile.TemporaryDirectory() as folder:
        wall, cpu = time.perf_counter(), time.process_time()
        path, (area, quota, day, label) = run(book, Path(folder))
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
        (answer,) = duckdb.sql(
            f'SELECT count(*), round(sum("{area}"), 2), round(sum("{quota}"), 2), max("{day}")::DATE, '
            f"count(DISTINCT \"{label}\") FROM '{path}'"
        ).fetchall()
    return wall, cpu, peak, answer


def main() -> None:
    entrants: dict[str, Run] = {"ours": ours, **{name: partial(pandas, name) for name in ("calamine", "openpyxl")}}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=585_000)
    parser.add_argument("--seed", type=int, default=11)
    parser.add_argument("--repeats", type=int, default=2, help="the best counts; the first may compile")
    parser.add_argument("--peers", nargs="*", default=["calamine", "openpyxl"], choices=["calamine", "openpyxl"])
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        book = Path(folder) / "Markplan.xlsx"
        truth = apart(write, book, options.rows, options.seed)
        print(f"{truth[0]:,} rows of 20 columns, {book.stat().st_size >> 20} MB")
        best = {}
        for name in ("ours", *options.peers):
            best[name], cpu, peak, answer = min(apart(measure, entrants[name], book) for _ in range(options.repeats))
            if answer != truth:
                raise SystemExit(f"{name} gives {answer}, but the truth is {truth}.")
            ratio = f"  ours is {best[name] / best['ours']:.1f}x as fast" * (name != "ours")
            print(f"{name:9} {best[name]:6.1f} s, {cpu:6.1f} s of CPU, {peak:5,} MB{ratio}")


if __name__ == "__main__":
    main()
