"""The firms with the highest figures, in the country and in each municipality."""

from functools import partial
from pathlib import Path
from typing import Any

import orjson

from landbruget.denmark.gold.companies.topics import FIGURES
from landbruget.export.attribution import Attribution
from landbruget.export.documents import LISTS, RANKINGS, ranking_lists, ranking_rows
from landbruget.export.snapshot import Snapshot
from landbruget.report.site import Page, Site
from landbruget.runtime import duck

TOP = {"national": 100, "municipal": 20}


def prepare(site: Site) -> dict[str, object]:
    """Write the page's data, and return its template's variables."""
    snapshot = site.denmark
    read = [version.meaning for name in (LISTS, RANKINGS) for version in snapshot.versions(name)]
    if not (lists := site.data("rankings", read, partial(_write, snapshot))):
        return {"table": LISTS}
    return {"attribution": Attribution.of(snapshot, [RANKINGS]), "data": {"lists": lists, "top": TOP}}


def _write(snapshot: Snapshot, folder: Path) -> list[dict[str, Any]]:
    """Write the top firms of each list, and return the lists in the order of a profile's figures."""
    lists = ranking_lists(snapshot)
    for heading in lists:
        if heading["firms_ranked"]:
            firms = duck.records(
                snapshot.con,
                f"""SELECT * EXCLUDE (unit, municipality_code, national_firms) FROM {ranking_rows(snapshot, heading)}
                WHERE {" OR ".join(f"{scope}_rank <= {top}" for scope, top in TOP.items())}
                ORDER BY national_rank, cvr""",
            )
            (folder / f"{heading['ranking']}_{heading['year']}.json").write_bytes(orjson.dumps(firms))
    places = {name: place for place, name in enumerate(FIGURES)}
    return sorted(lists, key=lambda heading: places.get(heading["ranking"], len(places)))


PAGE = Page("Rankings", 30, prepare)
