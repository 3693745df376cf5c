"""Writes each municipality's figures, and each figure across the municipalities."""

from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

from landbruget.export.documents import COMPANIES
from landbruget.report.data import land, search
from landbruget.report.data.facts import FactReader
from landbruget.report.data.series import LAND, PIECES, SERIES
from landbruget.report.site import Site, write_json

NEAR_SITES, BY_OTHERS = "gold.childrens_site_drift", "gold.spraying_near_childrens_sites"
FIRMS_SHOWN = 10
Facts = dict[str, list[dict[str, Any]]]


def municipal_figures(site: Site) -> dict[str, Any]:
    """Write the files. Return the municipalities' names by code, and the years of each figure that can be mapped."""
    tables = sorted(
        {COMPANIES, NEAR_SITES, BY_OTHERS, search.SITES, search.TOWNS, land.OUTLINES}.union(*(s.tables for s in SERIES))
    )
    # A figure also says when its sources were fetched.
    read = [(v.key, v.meaning, v.as_of.date()) for table in tables for v in site.snapshot.versions(table)]
    names = {each["code"]: each["name"] for each in land.municipalities(site)}
    return {"names": names, "mapped": site.data("municipalities", read, partial(_write, site, names))}


def _write(site: Site, names: dict[str, str], folder: Path) -> dict[str, list[int]]:
    facts: Facts = defaultdict(list)
    compared: dict[str, dict[int, dict[str, Any]]] = {figure: {} for series in SERIES for figure in series.mapped}
    for series in SERIES:
        for code, fact in FactReader(site, series, "municipality_code").read():
            facts[code].append(fact)
            if fact["figure"] in series.mapped and code in names:
                year = compared[fact["figure"]].setdefault(fact["year"], {**fact, "values": {}})
                year["values"][code] = fact["value"], fact["at_least"]
                year["is_extract"] |= fact["is_extract"]
    firms, sites = _largest_firms(site), _childrens_sites(site)
    for code in names:
        write_json(folder / f"{code}.json", {"facts": facts[code], "firms": firms.get(code), "sites": sites.get(code)})
    for figure, years in compared.items():
        for number, values in years.items():
            write_json(folder / f"{figure}_{number}.json", values)
    return {figure: sorted(years, reverse=True) for figure, years in compared.items() if years}


def _largest_firms(site: Site) -> dict[str, dict[str, Any]]:
    """Return the firms with the most land in each municipality, in the newest year."""
    snapshot = site.snapshot
    if not (versions := snapshot.versions(PIECES)):
        return {}
    year = versions[-1].partition
    rows = snapshot.con.execute(f"""
        WITH pieces AS (
            SELECT municipality_code, if(cvr_valid, cvr, NULL) AS cvr, round(sum(area_m2) / 1e4, 6) AS area_ha
            FROM {snapshot.rows(PIECES, year)} ANTI JOIN (
                FROM {snapshot.rows("gold.field_environment", year)} WHERE outline_is_doubtful) USING (field_id)
            GROUP BY ALL)
        SELECT municipality_code,
            (list((cvr, name, area_ha) ORDER BY area_ha DESC, cvr) FILTER (cvr IS NOT NULL))[:{FIRMS_SHOWN}],
            round(coalesce(sum(area_ha) FILTER (cvr IS NULL), 0) / nullif(sum(area_ha), 0), 9),
            bool_or(field_map_is_extract OR may_lack_fields)
        FROM pieces LEFT JOIN (SELECT cvr, name FROM {snapshot.rows(COMPANIES)}) USING (cvr)
        LEFT JOIN {snapshot.rows(LAND, year)} USING (municipality_code) GROUP BY municipality_code""").fetchall()
    shared = {"year": int(year), **site.credit(PIECES, ("fields", "dagi"), year)}
    return {
        code: {**shared, "rows": firms, "share_without_cvr": share, "is_extract": is_partial}
        for code, firms, share, is_partial in rows
        if firms
    }


def _childrens_sites(site: Site) -> dict[str, dict[str, Any]]:
    """Return each municipality's children's sites, with the spraying round them in the newest year."""
    snapshot = site.snapshot
    if own := [version for version in snapshot.versions(NEAR_SITES) if version.filled.get("nearest_field_m")]:
        version, counts, sources = own[-1], "sprayed_fields_500m, unknown_fields_500m", ("spray_journals", "fields")
    elif others := snapshot.versions(BY_OTHERS):
        version, counts, sources = others[-1], "sprayed_fields, NULL", ("pesticide_dataset", "spray_journals")
    else:
        return {}
    table, year = version.table, version.partition
    rows = snapshot.con.execute(f"""
        SELECT municipality_code, list((kind, town, point, nearest_field_m, {counts})
            ORDER BY nearest_field_m NULLS LAST, site_id)
        FROM {search.childrens_sites(snapshot)} JOIN {snapshot.rows(table, year)} USING (site_id)
        GROUP BY municipality_code""").fetchall()
    shared = {"year": int(year) + 1, **site.credit(table, ("buildings", "playgrounds", *sources), year)}
    return {code: {**shared, "rows": sites} for code, sites in rows}
