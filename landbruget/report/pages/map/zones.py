"""Writes the authorities' zones as layers of the map.

Their tables are not public, so nothing is read from them but the outlines of the zones that the analyses count.
"""

from functools import partial

from landbruget.denmark.gold.zones import BNBO, PROJECTS, WETLANDS
from landbruget.export.snapshot import Snapshot
from landbruget.export.tiles import Tiling
from landbruget.geometry.overlay import Zones
from landbruget.report.data.tiles import write_layer
from landbruget.report.draft import Draft
from landbruget.report.site import Site

LAYERS = {"bnbo": (BNBO, "#0a3d91"), "wetlands": (WETLANDS, "#3b2410"), "water_projects": (PROJECTS, "#8e1b86")}
"""By the name of its source: each layer's zones and colour. Its label is the text `zones.<name>`."""


def zone_layers(site: Site) -> list[dict[str, object]]:
    """Write the layers that the lake has, and describe each."""
    found = []
    for name, (zones, colour) in LAYERS.items():
        versions, write = site.snapshot.state.of(zones.table), partial(_write, site.snapshot, zones)
        if versions and (tiling := site.update(f"zones-{name}", [version.meaning for version in versions], write)):
            credit = {"sources": [name], "fetched": min(version.as_of for version in versions).date()}
            complete = all(version.complete for version in versions)
            found.append({"name": name, "colour": colour, "tiling": tiling, "credit": credit, "complete": complete})
    return found


def _write(snapshot: Snapshot, zones: Zones, draft: Draft) -> Tiling | None:
    rows = snapshot.lake.rows(snapshot.dataset.tables[zones.table], snapshot.state.of(zones.table))
    return write_layer(snapshot.con, f"SELECT true AS zone, geometry FROM {rows} WHERE {zones.where}", "zones", draft)
