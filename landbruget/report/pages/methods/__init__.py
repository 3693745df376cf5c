"""The page on how the figures are made, with the sources and their licences."""

from dataclasses import asdict

from landbruget.export.attribution import Attribution
from landbruget.report.site import Page, Site


def prepare(site: Site) -> dict[str, object]:
    snapshot = site.snapshot
    names = {source.title: source.name for source in snapshot.dataset.sources}
    credited = Attribution.of(snapshot, snapshot.tables).sources
    return {"sources": [{**asdict(each), "name": names[each.title]} for each in credited], "hosts": site.options.hosts}


PAGE = Page(70, prepare, menu="foot")
