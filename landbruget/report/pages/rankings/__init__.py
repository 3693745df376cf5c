"""The firms with the highest figures, in the country and in each municipality."""

from functools import cache, partial
from pathlib import Path
from typing import Any

import orjson

from landbruget.denmark.gold.companies.lists import RANKINGS as DECLARED
from landbruget.denmark.gold.companies.topics import FIGURES, TOPIC_OF
from landbruget.export.documents import COMPANIES, LISTS, RANKINGS, ranking_lists
from landbruget.export.snapshot import Snapshot
from landbruget.query.provenance import Provenance
from landbruget.report.data.land import municipalities
from landbruget.report.site import Page, Site, write_json

TOP = {"national": 100, "municipal": 20}
COLUMNS = (
    *("cvr", "name", "value", "is_part_year", "advertising_protected", "municipality_code"),
    *("national_rank", "municipal_rank", "municipal_firms"),
)
RULES = {ranking.figure: ranking.rule.strip(" ()") for ranking in DECLARED}


def prepare(site: Site) -> dict[str, object]:
    snapshot = site.snapshot
    read = [(v.key, v.meaning, v.as_of.date()) for name in (LISTS, RANKINGS) for v in snapshot.versions(name)]
    registered = snapshot.con.execute(f"""
        SELECT municipality_code, min(coalesce(municipality, municipality_code)) FROM {snapshot.rows(COMPANIES)}
        WHERE municipality_code IS NOT NULL GROUP BY 1""").fetchall()
    names = dict(registered) | {each["code"]: each["name"] for each in municipalities(site)}
    return {"lists": site.data("rankings", read, partial(_write, site)), "top": TOP, "columns": COLUMNS, "names": names}


def _write(site: Site, folder: Path) -> list[dict[str, Any]]:
    """Write each list with its top firms. Return the rankings in the order of a profile, each with its years."""
    snapshot = site.snapshot
    found: dict[str, dict[str, Any]] = {}
    if not (headings := [each for each in ranking_lists(snapshot) if each["ranking"] in RULES]):
        return []
    tops = cache(partial(_tops, snapshot))
    with snapshot.lake.connect() as con:
        provenance = Provenance(snapshot.dataset, con, snapshot.state)
        for heading in headings:
            name, year = heading["ranking"], heading["year"]
            entry = found.setdefault(name, {"ranking": name, "section": heading["section"], "years": [], "empty": []})
            entry["years" if heading["firms_ranked"] else "empty"].append(year)
            origin = provenance.of(TOPIC_OF[name], year)
            credit = {"source": origin.sources, "source_date": origin.fetched_on, "is_extract": origin.is_extract}
            firms = orjson.Fragment(tops(year).get(name, "[]"))
            write_json(folder / f"{name}_{year}.json", {**heading, **credit, "rule": RULES[name], "firms": firms})
    return [found[name] for name in FIGURES if name in found]


def _tops(snapshot: Snapshot, year: int) -> dict[str, str]:
    """Return the top firms of each of a year's rankings, as JSON."""
    is_top = " OR ".join(f"{scope}_rank <= {top}" for scope, top in TOP.items())
    query = f"""
        SELECT ranking, '[' || string_agg(json_array({", ".join(COLUMNS)}), ',' ORDER BY national_rank, cvr) || ']'
        FROM {snapshot.rows(RANKINGS)} WHERE year = {year:d} AND ({is_top}) GROUP BY ranking"""
    return dict(snapshot.con.execute(query).fetchall())


PAGE = Page(30, prepare)
