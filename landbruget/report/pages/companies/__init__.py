"""The page for searching firms and seeing their figures over the years."""

from functools import partial

from landbruget.export.documents import COMPANIES
from landbruget.report.pages.companies.files import write_profiles
from landbruget.report.site import Page, Site


def prepare(site: Site) -> dict[str, object]:
    snapshot = site.snapshot
    if COMPANIES not in snapshot.tables:
        return {"starts": []}
    # A profile also says when its sources were fetched.
    read = [(v.key, v.meaning, v.as_of.date()) for _, v in sorted(snapshot.state.versions.items())]
    paying = ("cap_payments", "slaughter_premiums", "de_minimis", "project_grants")
    return {
        "starts": site.update("companies", read, partial(write_profiles, site)),
        "support": site.credit("gold.company_support", paying),
        "register": site.credit(COMPANIES, ["companies"]),
        "origins": {table.name: source.name for source in snapshot.dataset.sources for table in source.tables},
    }


PAGE = Page(20, prepare)
