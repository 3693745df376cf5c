"""The fields on a map, coloured by crop, pesticide load, well protection or peat, with the zones as layers."""

from landbruget.report.data.fields import field_maps
from landbruget.report.data.land import municipalities
from landbruget.report.pages.map.base import base_map
from landbruget.report.pages.map.zones import zone_layers
from landbruget.report.site import Page, Site


def prepare(site: Site) -> dict[str, object]:
    return {
        "maps": field_maps(site),
        "municipalities": municipalities(site),
        "zones": zone_layers(site),
        "base": base_map(site),
    }


PAGE = Page(10, prepare)
