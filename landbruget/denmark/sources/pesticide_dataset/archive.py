"""Reads the dataset's zip one member at a time, and checks each against the zip's checksums and control totals."""

import csv
import hashlib
import math
import re
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from landbruget.denmark.sources.pesticide_dataset.tables import ALLOCATIONS, FIELDS, PRODUCTS, YEARS
from landbruget.readers.archives import ZIP_DAMAGE, check_limits
from landbruget.runtime import duck
from landbruget.runtime.errors import NO_ROOM, ReadError
from landbruget.schema.feeds import Records
from landbruget.schema.tables import Table

CHECKSUMS, TOTALS = "checksums.txt", "quality/all_years.csv"
MEMBERS = {
    PRODUCTS: r"products/[^/]+\.parquet",
    FIELDS: r"fields/year=(\d{4})/[^/]+\.parquet",
    ALLOCATIONS: r"use_allocations/year=(\d{4})/[^/]+\.parquet",
}
CONTROLS = {
    "public_allocation_rows": "count(*)",
    "unique_fields": "count(DISTINCT field_uuid)",
    "total_allocated_quantity": "coalesce(fsum(allocated_quantity), 0)",
    "total_allocated_cumulative_treated_area_ha": "coalesce(fsum(allocated_cumulative_treated_area_ha), 0)",
}
"""Each control total, and how it follows from a year's allocations."""
BATCH_ROWS = 16_384
ADVICE = "Nothing was loaded. Download the zip again."


def read_table(name: str, path: Path) -> Iterator[Records]:
    """Yield the rows of one table. Members are unpacked beside `path`, a year at a time."""
    try:
        with zipfile.ZipFile(path) as archive:
            yield from _Dataset(archive, path).rows(name)
    except (*ZIP_DAMAGE, KeyError, csv.Error, pa.ArrowException, duckdb.BinderException) as error:
        if isinstance(error, OSError) and error.errno in NO_ROOM:
            raise
        raise ReadError(
            f"Expected the pesticide dataset's zip, but it cannot be read as that ({str(error)[:200]}). {ADVICE}"
        ) from None


class _Dataset:
    def __init__(self, archive: zipfile.ZipFile, path: Path) -> None:
        check_limits(archive.infolist(), path.stat().st_size)
        self._archive, self._folder = archive, path.parent
        listed = re.findall(r"^([0-9a-f]{64})  (\S+)", archive.read(CHECKSUMS).decode(), re.MULTILINE)
        self._checksums = {member: digest for digest, member in listed}
        text = archive.read(TOTALS)
        self._verify(TOTALS, hashlib.sha256(text).hexdigest())
        self._totals = {row["year"]: row for row in csv.DictReader(text.decode().splitlines())}
        if (held := set(self._members(ALLOCATIONS))) != set(self._totals):
            raise ReadError(
                f"The zip has control totals for {', '.join(sorted(self._totals)) or 'no year'}, but allocations for "
                f"{', '.join(sorted(held)) or 'none'}. {ADVICE}"
            )

    def rows(self, name: str) -> Iterator[Records]:
        if name == YEARS.name:
            yield Records(pa.Table.from_pylist(list(self._totals.values())), member=TOTALS)
            return
        table = next(table for table in MEMBERS if table.name == name)
        for year, members in self._members(table).items():
            with TemporaryDirectory(dir=self._folder) as folder:
                files = [self._unpack(member, Path(folder) / f"{at}.parquet") for at, member in enumerate(members)]
                if table is ALLOCATIONS:
                    _check_totals(files, year, self._totals[year], folder)
                yield from _records(table, files, members[0])

    def _members(self, table: Table) -> dict[str, list[str]]:
        """Return a table's members by year. One that is only in the checksums counts, so that its loss is noticed."""
        years: dict[str, list[str]] = {}
        for member in sorted({*self._archive.namelist(), *self._checksums}):
            if found := re.fullmatch(MEMBERS[table], member):
                years.setdefault("".join(found.groups()), []).append(member)
        return years

    def _unpack(self, member: str, target: Path) -> Path:
        digest = hashlib.sha256()
        with self._archive.open(member) as packed, target.open("wb") as file:
            while chunk := packed.read(1 << 20):
                digest.update(chunk)
                file.write(chunk)
        self._verify(member, digest.hexdigest())
        return target

    def _verify(self, member: str, digest: str) -> None:
        if self._checksums.get(member) != digest:
            raise ReadError(f"{member} does not have the SHA-256 that {CHECKSUMS} gives for it. {ADVICE}")


def _check_totals(files: list[Path], year: str, stated: Mapping[str, str], scratch: str) -> None:
    with duck.connect(memory_limit="200MB", threads=1, temp_directory=scratch) as con:
        found = duck.row(con, f"SELECT {', '.join(CONTROLS.values())} FROM {duck.parquet(files)}")
    for name, value in zip(CONTROLS, found, strict=True):
        # The sums were rounded to six decimals, after adding in some other order.
        if not math.isclose(float(stated[name]), value, rel_tol=1e-9, abs_tol=1e-5):
            raise ReadError(
                f"The control total {name} of {year} is {stated[name]}, but its allocations give {value}. "
                "Nothing was loaded. Tell the publisher if a new download says the same."
            )


def _records(table: Table, files: list[Path], member: str) -> Iterator[Records]:
    number = 1
    for path in files:
        with pq.ParquetFile(path, pre_buffer=False, buffer_size=1 << 20) as file:
            wanted = [name for name in file.schema_arrow.names if name not in table.ignore]
            for batch in file.iter_batches(BATCH_ROWS, columns=wanted, use_threads=False):
                rows = pa.Table.from_batches([batch])
                if table is ALLOCATIONS:
                    rows = rows.append_column("row_number", pa.arange(number, number + len(rows)))
                    number += len(rows)
                if table is FIELDS:
                    shapes = rows["geometry"].cast(pa.large_binary())
                    rows = rows.drop_columns("geometry").append_column("_geometry", shapes)
                # The shapes declare no coordinate system, which GeoParquet would take for degrees.
                yield Records(rows, "EPSG:25832", member=member)
