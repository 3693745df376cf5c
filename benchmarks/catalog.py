"""How the catalog grows if every table changes every week. Run as `python -m benchmarks.catalog`."""

import argparse
import os
import tempfile
import time
import uuid
from dataclasses import replace
from pathlib import Path

from landbruget.lake import catalog
from landbruget.lake.lake import Lake
from landbruget.lake.transaction import LakeTransaction
from landbruget.lake.versions import Version
from landbruget.runtime import duck
from landbruget.runtime.home import Home
from landbruget.schema.columns import Integer
from landbruget.schema.tables import Table

COLUMNS = tuple(Integer(f"column_number_{number}", doc="") for number in range(15))


def commit(lake: Lake, tables: list[Table], sample: Version) -> float:
    """Each table gets a new name for one small file, since its size does not matter to the catalog."""
    base, versions = lake.state(), []
    for table in tables:
        path = lake.folder(f"data/gold/{table.short_name}") / f"{uuid.uuid4().hex}.parquet"
        os.link(lake.file(sample.file), path)
        file = path.relative_to(lake.data).as_posix()
        versions.append(replace(sample, table=table.name, file=file, content=uuid.uuid4().hex, recipe=uuid.uuid4().hex))
    start = time.process_time()
    catalog.commit(lake, base, base.updated(versions), (), {table.name: table for table in tables}, "week")
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=150)
    parser.add_argument("--weeks", type=int, default=52)
    parser.add_argument("--keep", type=Path, help="a home to leave the lake in")
    options = parser.parse_args()
    tables = [Table(f"gold.table_{n}", "", COLUMNS, (COLUMNS[0].name,)) for n in range(options.tables)]
    with (
        tempfile.TemporaryDirectory() as folder,
        LakeTransaction(Lake(Home(options.keep or Path(folder)))) as transaction,
    ):
        with duck.connect(preserve_insertion_order=False) as con:
            values = ", ".join(f"range AS {column.name}" for column in COLUMNS)
            sample = transaction.write(con, tables[0], "", f"SELECT {values} FROM range(10)")
        for week in range(1, options.weeks + 1):
            commit(transaction.lake, tables[1:], sample)
            seconds = commit(transaction.lake, tables[:1], sample)
            size = transaction.lake.catalog.stat().st_size / 1e6
            print(f"week {week}: {size:.1f} MB, {seconds:.2f} s of CPU to commit one table", flush=True)


if __name__ == "__main__":
    main()
