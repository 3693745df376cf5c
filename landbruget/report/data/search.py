"""Writes what the search box looks in: the places, and the firms."""

from functools import partial
from pathlib import Path

from landbruget.export.documents import COMPANIES, PROFILES
from landbruget.export.selection import in_degrees
from landbruget.export.snapshot import Snapshot
from landbruget.report.data.land import OUTLINES
from landbruget.report.site import Site, write_json

TOWNS, SITES = "gold.towns", "gold.childrens_sites"


def write_search(site: Site) -> None:
    """Write the site's search indexes of places and firms."""
    site.data("places", site.contents(TOWNS, SITES, OUTLINES), partial(_write_places, site.snapshot))
    site.data("firms", site.contents(COMPANIES, PROFILES), partial(_write_firms, site.snapshot))


def childrens_sites(snapshot: Snapshot) -> str:
    """Return a table expression over the children's sites, each with its kind, point, municipality and nearest town."""
    return f"""(
        WITH sites AS (
            SELECT site_id, ST_PointOnSurface(geometry) AS point,
                if(school_buildings > 0, 'school', if(day_care_buildings > 0, 'day_care', 'playground')) AS kind
            FROM {snapshot.rows(SITES)} WHERE geometry IS NOT NULL),
        towns AS (SELECT name AS town, ST_X(geometry) AS x, ST_Y(geometry) AS y FROM {snapshot.rows(TOWNS)}),
        nearest AS (
            SELECT site_id, arg_min(town, (x - east) ** 2 + (y - north) ** 2) AS town
            FROM (SELECT site_id, ST_X(point) AS east, ST_Y(point) AS north FROM sites), towns GROUP BY site_id),
        within AS (
            SELECT site_id, min(municipality_code) AS municipality_code, min(municipality_name) AS municipality
            FROM sites JOIN {snapshot.rows(OUTLINES)} ON ST_Intersects(point, geometry) GROUP BY site_id)
        SELECT * EXCLUDE (point), {_point("point")} AS point
        FROM sites LEFT JOIN nearest USING (site_id) LEFT JOIN within USING (site_id))"""


def _point(geometry: str) -> str:
    return f"round(ST_X({in_degrees(geometry)}), 5) || ',' || round(ST_Y({in_degrees(geometry)}), 5)"


def _write_places(snapshot: Snapshot, folder: Path) -> None:
    """Write a row for each place: its kind, any name, where it is, and its code or point."""
    queries = {
        "municipalities": f"""
            SELECT 'municipality', coalesce(municipality_name, municipality_code), NULL, municipality_code
            FROM {snapshot.rows(OUTLINES)} ORDER BY 2""",
        "towns": f"""SELECT 'town', name, postcode, {_point("geometry")}
            FROM {snapshot.rows(TOWNS)} ORDER BY homes DESC NULLS LAST, postcode""",
        "sites": f"""SELECT kind, NULL, concat_ws(', ', town, nullif(municipality, town)), point
            FROM {childrens_sites(snapshot)} ORDER BY kind <> 'school', kind, town, site_id""",
    }
    found = {name: snapshot.con.execute(query).fetchall() for name, query in queries.items()}
    write_json(folder / "towns.json", found["towns"])
    write_json(folder / "all.json", [row for rows in found.values() for row in rows])


def _write_firms(snapshot: Snapshot, folder: Path) -> None:
    """Write the firms as columns, the largest farm first. Their names are also filed by the CVR's last two digits."""
    firms = snapshot.con.execute(f"""
        SELECT cvr, coalesce(name, ''), municipality FROM {snapshot.rows(COMPANIES)}
        LEFT JOIN (SELECT cvr, arg_max(area_ha, year) AS area_ha FROM {snapshot.rows(PROFILES)} GROUP BY cvr)
        USING (cvr) ORDER BY area_ha DESC NULLS LAST, cvr""").fetchall()
    places: dict[str | None, int] = {}
    names: dict[str, dict[str, str]] = {f"{ending:02}": {} for ending in range(100)}
    for cvr, name, _ in firms:
        if name:
            names[cvr[-2:]][cvr] = name
    for ending, some in names.items():
        write_json(folder / f"{ending}.json", some)
    columns = {
        "numbers": [cvr for cvr, _, _ in firms],
        "names": [name for _, name, _ in firms],
        "registered": [places.setdefault(place, len(places)) for *_, place in firms],
    }
    write_json(folder / "all.json", {**columns, "municipalities": list(places)})
