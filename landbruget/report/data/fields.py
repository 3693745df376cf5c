"""Selects each year's fields, with their zones and estimated spraying, for the map and the pages about places."""

from functools import partial
from typing import Any

from landbruget.export.snapshot import Snapshot
from landbruget.report.data.drawing import write_map
from landbruget.report.draft import Draft
from landbruget.report.site import Site
from landbruget.runtime import duck
from landbruget.runtime.errors import UsageError

FIELDS = "gold.field_environment"
PESTICIDES, APPLICATIONS = "gold.field_pesticides", "gold.pesticide_applications"
USE, COVERAGE = "gold.pesticide_use", "gold.pesticide_coverage"
SPRAYED, SPRAYED_PRODUCTS = "gold.sprayed_fields", "gold.sprayed_field_products"
BY_OTHERS = "basis = 'Landbruget.dk'"
SHARES = {
    "bnbo": "bnbo_m2",
    "bnbo_action": "bnbo_action_required_m2",
    "bnbo_unreviewed": "bnbo_not_reviewed_m2",
    "peat": "wetland_m2",
    "projects": "water_project_m2",
    "groundwater": "groundwater_action_m2",
}
"""The zones that a field's card gives its share in. Their texts are `field.share.<name>`."""


def field_maps(site: Site) -> list[dict[str, Any]]:
    """Write the fields of every year that is asked for, and describe each map. The newest comes first.

    A year whose spraying only Landbruget.dk has estimated gets a second map, since that estimate has its own outlines.
    """
    snapshot, asked = site.snapshot, set(site.options.years)
    own = {int(version.partition) for version in snapshot.versions(FIELDS)}
    query = f"SELECT DISTINCT plan_year + 1 FROM {snapshot.rows(SPRAYED)} WHERE {BY_OTHERS}"
    others = {year for (year,) in snapshot.con.execute(query).fetchall()}
    if absent := asked - own - others:
        available = ", ".join(map(str, sorted(own | others))) or "none yet"
        raise UsageError(f"The lake has no field map of {min(absent)}. It has {available}.")
    found = [_own_map(site, year) for year in own & (asked or own)]
    found += [_others_map(site, year) for year in others & (asked or others)]
    return sorted(filter(None, found), key=lambda each: -each["year"])


def _own_map(site: Site, year: int) -> dict[str, Any] | None:
    now, before = str(year), str(year - 1)
    read = (
        site.contents(FIELDS, partition=now),
        site.contents(PESTICIDES, APPLICATIONS, USE, COVERAGE, partition=before),
    )
    if written := site.update(f"fields-{year}", read, partial(_write_year, site.snapshot, year)):
        for measure in written["measures"]:
            table, partition = (PESTICIDES, before) if measure["name"] == "load" else (FIELDS, now)
            measure["credit"] = site.credit(table, measure.pop("sources"), partition)
    return written


def _others_map(site: Site, year: int) -> dict[str, Any] | None:
    snapshot, before = site.snapshot, str(year - 1)
    names = snapshot.con.execute(f"""
        SELECT crop_code, max(crop_name) FROM {snapshot.rows(FIELDS)}
        WHERE crop_name IS NOT NULL AND crop_code IS NOT NULL GROUP BY 1 ORDER BY 1""").fetchall()
    read = site.contents(SPRAYED, partition=before), names
    if written := site.update(f"fields-{year}-others", read, partial(_write_others, snapshot, year, dict(names))):
        for measure in written["measures"]:
            measure["credit"] = site.credit(SPRAYED, ["pesticide_dataset"], before)
    return written


def _write_others(snapshot: Snapshot, year: int, crop_names: dict[int, str], draft: Draft) -> dict[str, object] | None:
    con, before = snapshot.con, str(year - 1)
    # The table of products is kept in the lake only for its size.
    versions = [version for version in snapshot.state.of(SPRAYED_PRODUCTS) if version.partition == before]
    products = snapshot.lake.rows(snapshot.dataset.tables[SPRAYED_PRODUCTS], versions)
    con.execute("CREATE OR REPLACE TEMP TABLE crop_names (crop_code BIGINT, crop_name VARCHAR)")
    con.execute("INSERT INTO crop_names SELECT unnest(?), unnest(?)", [list(crop_names), list(crop_names.values())])
    con.execute(f"""
        CREATE OR REPLACE TEMP VIEW mapped AS
        SELECT
            field_key AS id, NULL::VARCHAR AS cvr, crop_code AS crop, crop_name, area_ha, 'dataset' AS status, products,
            if(rows_without_load = 0, estimated_load_at_least_per_ha, NULL) AS load,
            if(load IS NULL, estimated_load_at_least_per_ha, NULL) AS load_at_least,
            NULL::DOUBLE AS bnbo, NULL::DOUBLE AS peat, geometry
        FROM {snapshot.rows(SPRAYED, before)} LEFT JOIN crop_names USING (crop_code);
        CREATE OR REPLACE TEMP VIEW used AS
        SELECT field_key AS id, product_id AS product, unit, if(is_doubtful, NULL, quantity) AS quantity
        FROM {products};
        CREATE OR REPLACE TEMP VIEW product_names AS
        SELECT product_id AS product, product_name AS name FROM {products}""")
    placed, is_extract = duck.row(
        con, f"SELECT max(placed_share_of_rows), bool_or(is_extract) FROM {snapshot.rows(SPRAYED, before)}"
    )
    about = {
        "name": f"{year}-others",
        "year": year,
        "by_others": True,
        "complete": not is_extract,
        "placed_share": placed,
    }
    written = write_map(con, draft)
    return written and {**about, **written}


def _write_year(snapshot: Snapshot, year: int, draft: Draft) -> dict[str, object] | None:
    con, before = snapshot.con, str(year - 1)
    shares = ", ".join(f"100 * {column} / nullif(area_m2, 0) AS {name}" for name, column in SHARES.items())
    con.execute(f"""
        CREATE OR REPLACE TEMP VIEW mapped AS
        SELECT
            field_id AS id, if(cvr_valid, cvr, NULL) AS cvr, municipality_code AS municipality, crop_code AS crop,
            crop_name, area_m2 / 10000 AS area_ha, is_organic, status, load, load_at_least, products, {shares}, geometry
        FROM {snapshot.rows(FIELDS, str(year))}
        LEFT JOIN (
            SELECT field_id, status, estimated_load_per_ha AS load, products,
                if(load IS NULL, estimated_load_at_least / nullif(declared_area_ha, 0), NULL) AS load_at_least
            FROM {snapshot.rows(PESTICIDES, before)}
        ) USING (field_id);
        CREATE OR REPLACE TEMP VIEW used AS
        SELECT field_id AS id, product_id AS product, unit, quantity FROM {snapshot.rows(APPLICATIONS, before)};
        CREATE OR REPLACE TEMP VIEW product_names AS
        SELECT product_id AS product, product_name AS name FROM {snapshot.rows(USE, before)}""")
    placed = duck.row(con, f"SELECT max(allocated_share_of_rows) FROM {snapshot.rows(COVERAGE, before)}")[0]
    complete = all(version.complete for version in snapshot.versions(FIELDS, str(year)))
    written = write_map(con, draft)
    return written and {"name": str(year), "year": year, "complete": complete, "placed_share": placed, **written}
