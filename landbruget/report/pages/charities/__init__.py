"""The charities' site: a list of the published evaluations, and a page for each."""

from functools import partial
from pathlib import Path
from typing import Any

import orjson

from landbruget.export.snapshot import Snapshot
from landbruget.report.site import Page, Site, write_json
from landbruget.runtime import duck

CHARITIES = "gold.charities"
LISTED = ("ein", "name", "cause", "score", "score_low", "score_high", "data_confidence", "wallet_tag")
SOURCES = ("irs990", "propublica", "candid", "websites")


def prepare(site: Site) -> dict[str, object]:
    charities = site.data("charities", site.contents(CHARITIES), partial(_write, site.snapshot))
    state, sources = site.snapshot.state, map(site.snapshot.dataset.source, SOURCES)
    days = {source.name: version.as_of.date() for source in sources for version in state.of(source.tables[0].name)}
    return {"charities": charities, "credit": {"sources": list(days), "fetched": min(days.values(), default=None)}}


def _write(snapshot: Snapshot, folder: Path) -> list[dict[str, Any]]:
    """Write each evaluation, and return the list. A charity that is kept off curated lists has only its page."""
    rows = duck.records(snapshot.con, f"FROM {snapshot.rows(CHARITIES)} ORDER BY name, ein")
    for row in rows:
        write_json(folder / f"{row['ein']}.json", {**row, "document": orjson.loads(row["document"])})
    return [{name: row[name] for name in (*LISTED, "is_hidden")} for row in rows]


PAGE = Page(0, prepare, lakes=("charities",))
