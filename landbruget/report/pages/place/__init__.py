"""The page on what lies, and what was sprayed, within a distance of a place."""

from landbruget.report.data.fields import field_maps
from landbruget.report.data.land import municipalities
from landbruget.report.site import Page, Site


def prepare(site: Site) -> dict[str, object]:
    return {"maps": field_maps(site), "names": {each["code"]: each["name"] for each in municipalities(site)}}


PAGE = Page(5, prepare)
