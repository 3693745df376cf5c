"""The page from which whole tables can be downloaded."""

from functools import partial
from pathlib import Path

from landbruget.export.attribution import Attribution
from landbruget.export.selection import ExportSelection
from landbruget.export.tabular import write_parquet
from landbruget.export.workbook import write_workbook
from landbruget.report.site import Page, Site

TABLES = (
    "land_by_municipality",
    "companies",
    "company_profiles",
    "company_support",
    "company_owners",
    "group_profiles",
    "rankings",
    "pesticide_coverage",
    "childrens_site_drift",
    "emissions_by_municipality",
    "leaching_by_municipality",
    "groundwater_findings",
    "waterworks_findings",
    "surface_water_findings",
)
"""The gold tables that are offered. Each is described by the text `downloads.tables.<name>`."""
WORKBOOK_CELLS = 1_000_000
"""A larger table is offered as Parquet."""


def prepare(site: Site) -> dict[str, object]:
    snapshot, files = site.snapshot, []
    for name in TABLES:
        if (table := snapshot.tables.get(f"gold.{name}")) and any(v.rows for v in snapshot.versions(table.name)):
            # The file credits its sources, and says when they were fetched.
            read = site.contents(table.name), Attribution.of(snapshot, [table.name]).sources
            files.append(site.data(f"download-{name}", read, partial(_write, ExportSelection(snapshot, table))))
    return {"files": files}


def _write(selection: ExportSelection, folder: Path) -> dict[str, object]:
    name = selection.table.short_name
    is_small = selection.count * len(selection.attributes) <= WORKBOOK_CELLS
    path = folder / f"{name}.{'xlsx' if is_small else 'parquet'}"
    (write_workbook if is_small else write_parquet)(selection, path)
    return {"name": name, "file": f"download-{name}/{path.name}", "rows": selection.count, "bytes": path.stat().st_size}


PAGE = Page(80, prepare, menu="foot")
