"""Landbruget.dk's estimate of pesticide use on fields, as a zip of Parquet files in a Zenodo record."""

import csv
import hashlib
import io
import re
import uuid
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from landbruget.demo.service import Layer, Request, Response, Service
from landbruget.demo.sources.spray_journals import PLAN_YEAR, UNITS
from landbruget.demo.store import Rows, View
from landbruget.demo.values import text
from landbruget.demo.world import World

NAME, FILE = "pesticide-field-use-allocations", "pesticide-field-use-allocations-v1.zip"
ALL_VERSIONS, VERSION = 21072130, 21072131
YEAR_WITHOUT_JOURNALS = PLAN_YEAR - 2
SCALES = {YEAR_WITHOUT_JOURNALS: 1.25, PLAN_YEAR: 1.0}
"""Both years spread the same journals over the same fields, with quantities times this."""
UNIT_CODES = {unit: str(codes[0]) for unit, codes in UNITS.items()} | {"tablets": "5"}


def _fields(world: World) -> pa.Table:
    fields = world.layer("fields", PLAN_YEAR + 1)
    ids = [str(uuid.uuid5(uuid.NAMESPACE_OID, f"demo field {number}")) for number in range(len(fields))]
    return fields.append_column("field_uuid", pa.array(ids))


def build(world: World) -> pa.Table:
    """Return the allocations: each journal row whose area is within 2% of the farm's fields of the crop, by area."""
    keys, fields = ["farm", "crop_code"], world.once(_fields)
    journals = world.layer("spray_journals").filter(pc.field("plan_year") == PLAN_YEAR)
    journals = journals.select([*keys, "area_ha", "product_id", "product_name", "quantity", "unit"])
    journals = journals.append_column("journal_row", pa.arange(0, len(journals)))
    crops = fields.group_by(keys, use_threads=False).aggregate([("declared_area_ha", "sum"), ("field_uuid", "count")])
    rows = journals.join(crops, keys, join_type="inner")
    area = rows["area_ha"].to_numpy()
    rows = rows.filter(abs(area - rows["declared_area_ha_sum"].to_numpy()) <= 0.02 * area)
    rows = rows.join(fields.select([*keys, "field_uuid", "declared_area_ha"]), keys, join_type="inner")
    rows = rows.sort_by([("journal_row", "ascending"), ("field_uuid", "ascending")])
    share = pc.divide(rows["declared_area_ha"], rows["declared_area_ha_sum"]).to_numpy()
    same = {name: rows[name] for name in (*keys, "journal_row", "field_uuid", "product_id", "product_name", "unit")}
    same |= {"treated_area_ha": rows["area_ha"].to_numpy() * share, "fields": rows["field_uuid_count"]}
    quantity = rows["quantity"].to_numpy() * share
    return pa.concat_tables(
        pa.table({"plan_year": np.full(len(rows), year, np.int32), **same, "quantity": quantity * scale})
        for year, scale in SCALES.items()
    )


def allocations(world: World) -> pa.Table:
    """Return the allocations of all years as the dataset has them."""
    truth = world.layer("pesticide_dataset")
    count, years = len(truth), truth["plan_year"].to_pylist()

    def hashed(*parts: Any) -> list[str]:
        return [hashlib.sha256(each.encode()).hexdigest() for each in text(truth["plan_year"], *parts).to_pylist()]

    return pa.table(
        {
            "year": truth["plan_year"],
            "plan_period_start": [date(year, 8, 1) for year in years],
            "plan_period_end": [date(year + 1, 7, 31) for year in years],
            "field_uuid": truth["field_uuid"],
            "crop_code": pa.nulls(count, pa.string()),
            "pesticide_name": truth["product_name"],
            "pesticide_registration_number": truth["product_id"],
            "reported_cumulative_treated_area_ha": pa.nulls(count, pa.float64()),
            "allocated_quantity": truth["quantity"],
            "allocated_quantity_unit": [UNIT_CODES[unit] for unit in truth["unit"].to_pylist()],
            "allocated_cumulative_treated_area_ha": truth["treated_area_ha"],
            "average_reported_rate_per_treated_ha": pc.divide(truth["quantity"], truth["treated_area_ha"]),
            "allocation_method": pa.repeat("Marker_ApplicationAreaToTotalFieldArea_FieldProportional", count),
            "match_confidence": pa.repeat(0.9, count),
            "is_partial_field_coverage": pa.repeat(False, count),
            "matched_field_count": truth["fields"].cast(pa.int32()),
            "municipality": pa.nulls(count, pa.string()),
            "source_record_hash": hashed("|", truth["journal_row"]),
            "holding_crop_period_hash": hashed("|", truth["farm"], "|", truth["crop_code"]),
            "generated_at": pa.repeat(pa.scalar(1_782_777_600_000_000, pa.timestamp("us")), count),
        }
    )


def members(world: World, allocated: pa.Table) -> dict[str, bytes]:
    """Return the zip's data files. As in the real one, an old year repeats a field, and a product comes twice."""
    products = world.layer("pesticide_products")
    products = pa.concat_tables([products, products[:1]])
    listed = {
        "pesticide_registration_number": products["product_id"],
        "product_name": products["name"],
        **dict.fromkeys(("active_substances", "approval_status"), pa.nulls(len(products), pa.string())),
        "pfas_flag": products["pfas"],
        "samlet_belastning": products["load_total"],
    }
    files, totals = {"products/products.parquet": _parquet(pa.table(listed))}, []
    for year in pc.unique(allocated["year"]).to_pylist():
        rows = allocated.filter(pc.field("year") == year)
        fields = world.once(_fields).filter(pc.field("field_uuid").isin(pc.unique(rows["field_uuid"])))
        fields = pa.concat_tables([fields, fields[: int(year == YEAR_WITHOUT_JOURNALS)]])
        columns = {
            "year": np.full(len(fields), year, np.int32),
            "field_uuid": fields["field_uuid"],
            "crop_code": fields["crop_code"].cast(pa.string()),
            "area_ha": fields["declared_area_ha"],
            "organic_farming": pa.repeat(False, len(fields)),
            "municipality": pa.nulls(len(fields), pa.string()),
            "geometry": fields["geometry"],
            "crs": pa.repeat("EPSG:25832", len(fields)),
        }
        files[f"fields/year={year}/part-000.parquet"] = _parquet(pa.table(columns))
        files[f"use_allocations/year={year}/part-000.parquet"] = _parquet(rows)
        totals.append(_totals(year, rows))
    writer = csv.DictWriter(lines := io.StringIO(), totals[0], lineterminator="\n")
    writer.writeheader()
    writer.writerows(totals)
    return {**files, "quality/all_years.csv": lines.getvalue().encode(), "README.md": b"Synthetic demo data.\n"}


def _totals(year: int, rows: pa.Table) -> dict[str, float]:
    def total(name: str) -> float:
        return float(round(pc.sum(rows[name], min_count=0).as_py(), 6))

    return {
        "year": year,
        "public_allocation_rows": len(rows),
        "unique_fields": pc.count_distinct(rows["field_uuid"]).as_py(),
        "unique_source_records": pc.count_distinct(rows["source_record_hash"]).as_py(),
        "total_allocated_quantity": total("allocated_quantity"),
        "total_allocated_cumulative_treated_area_ha": total("allocated_cumulative_treated_area_ha"),
        "average_match_confidence": round(total("match_confidence") / len(rows), 6),
        "partial_field_rows": int(total("is_partial_field_coverage")),
        "source_rows": len(rows),
    }


def _parquet(rows: pa.Table) -> bytes:
    pq.write_table(rows, file := io.BytesIO(), compression="zstd", row_group_size=122_880)
    return file.getvalue()


def checksums(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """Return the member that lists the SHA-256 of the others."""
    lines = (f"{hashlib.sha256(body).hexdigest()}  {name}\n" for name, body in sorted(files.items()))
    return {"checksums.txt": "".join(lines).encode()}


def zipped(files: Mapping[str, bytes]) -> bytes:
    """Return a zip that is the same on every call."""
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, body in files.items():
            archive.writestr(zipfile.ZipInfo(name), body, zipfile.ZIP_DEFLATED, 1)
    return file.getvalue()


@lru_cache(maxsize=2)
def _published(world: World, rows: Rows) -> tuple[bytes, str]:
    files = members(world, rows.table)
    body = zipped(files | checksums(files))
    return body, hashlib.md5(body, usedforsecurity=False).hexdigest()


@dataclass(frozen=True)
class Zenodo(Service):
    def subject(self, request: Request) -> tuple[str, str | None]:
        return ("page", NAME) if request.address.endswith("/content") else ("index", None)

    def answer(self, request: Request, view: View) -> Response:
        if "user-agent" not in request.headers:
            return Response.json({"status": 403, "message": "Forbidden."}, 403)
        path, file = request.address.removeprefix(self.address), f"/{VERSION}/files/{FILE}/content"
        if path == f"/{ALL_VERSIONS}/versions/latest":
            return Response(b"", status=302, headers={"Location": f"../../{VERSION}"})
        if path not in (f"/{VERSION}", file) or NAME not in view.layers:
            return Response.json({"status": 404, "message": "The persistent identifier does not exist."}, 404)
        body, md5 = _published(view.store.world, view.store.rows(NAME))
        if path == file:
            return _ranged(body, request.headers.get("range", ""))
        link = {"self": f"https://{self.address}{file}"}
        listed = [{"key": "README.md", "size": 21}, {"key": FILE, "size": len(body), "checksum": f"md5:{md5}"}]
        record = {"id": VERSION, "conceptrecid": str(ALL_VERSIONS), "metadata": {"title": "Demo", "version": "v1"}}
        return Response.json({**record, "files": [listed[0], {**listed[1], "links": link}]})


def _ranged(body: bytes, wanted: str) -> Response:
    """Zenodo answers a range although it says that it takes none, and sends `Retry-After` with a success."""
    headers = {"Accept-Ranges": "none", "Retry-After": "60"}
    if not (asked := re.fullmatch(r"bytes=(\d+)-(\d*)", wanted)):
        return Response(body, "application/octet-stream", 200, headers)
    first, last = int(asked[1]), min(int(asked[2] or len(body)), len(body) - 1)
    headers["Content-Range"] = f"bytes {first}-{last}/{len(body)}"
    return Response(body[first : last + 1], "application/octet-stream", 206, headers)


SERVICE = Zenodo("zenodo.org/api/records")
LAYERS = [Layer(SERVICE, NAME, allocations)]
