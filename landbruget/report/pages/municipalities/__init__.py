"""The municipalities side by side, and a page for each."""

from landbruget.report.data.land import municipalities
from landbruget.report.data.municipalities import municipal_figures
from landbruget.report.site import Page, Site


def prepare(site: Site) -> dict[str, object]:
    return {**municipal_figures(site), "bounds": {each["code"]: each["bounds"] for each in municipalities(site)}}


PAGE = Page(15, prepare)
