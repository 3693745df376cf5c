"""The front page: what the site is, a search box, the country in figures, and how fresh they are."""

from landbruget.export.documents import COMPANIES
from landbruget.report.data.fields import FIELDS, field_maps
from landbruget.report.data.municipalities import municipal_figures
from landbruget.report.data.search import write_search
from landbruget.report.site import Page, Site

HEADLINE_SOURCES = ("fields", "spray_journals", "pesticide_dataset", "companies", "chr", "cap_payments", "bnbo")


def prepare(site: Site) -> dict[str, object]:
    write_search(site)
    snapshot, fresh = site.snapshot, []
    for source in map(snapshot.dataset.source, HEADLINE_SOURCES):
        table = source.tables[0]
        if versions := snapshot.state.of(table.name):
            newest = int(versions[-1].partition) if table.partition in ("year", "plan_year") else None
            fetched = max(version.as_of for version in versions).date()
            fresh.append({"source": source.name, "fetched": fetched, str(table.partition): newest})
    maps = [each for each in field_maps(site) if "by_others" not in each]
    return {
        "newest": {**maps[0], "fields": sum(v.rows for v in snapshot.versions(FIELDS, maps[0]["name"]))}
        if maps
        else None,
        "firms": sum(version.rows for version in snapshot.versions(COMPANIES)),
        "fresh": fresh,
        **municipal_figures(site),
    }


PAGE = Page(0, prepare, menu="foot")
