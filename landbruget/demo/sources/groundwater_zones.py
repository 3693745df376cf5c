"""Groundwater action areas and the catchments of waterworks, from MiljøGIS."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from landbruget.demo import shapes
from landbruget.demo.service import Layer, wire
from landbruget.demo.values import constant, padded, pick, text, with_gaps
from landbruget.demo.wfs import GeoServer
from landbruget.demo.world import World
from landbruget.demo.zones import zones

GRUKOS = GeoServer("wfs2-miljoegis.mim.dk/grukos/wfs")


def build(world: World) -> pa.Table:
    """Return the action areas. The first two cover the same ground, one for nitrate and one for pesticides."""
    random = world.random("groundwater action areas")
    count = world.scaled(3_323, floor=8)
    outlines, number = zones(world, random, count, 700), np.arange(count)
    outlines[1] = outlines[0]
    return pa.table(
        {
            "register_id": pa.array(90_000 + number, mask=number % 50 < 2),
            "category": np.where(number % 5 == 1, "SFI", "NFI"),
            "mapping_area_name": pa.array(text("Demo Kortlægning ", number % 43 + 1).to_pylist(), mask=number % 9 < 2),
            "designated_year": np.full(count, 2025),
            "geometry": shapes.wkb(outlines),
        }
    )


def catchments(world: World) -> pa.Table:
    random = world.random("groundwater catchments")
    count = world.scaled(2_503, floor=8)
    works, area = np.arange(count), random.integers(1, 44, count)
    municipality = with_gaps(random, random.integers(901, 915, count), 0.01)
    return pa.table(
        {
            "register_id": 10_000 + works,
            "waterworks_id": with_gaps(random, 900_000 + works, 0.01),
            "waterworks_name": text("Demo Vandværk ", works + 1),
            "waterworks_url": text("https://example.org/anlaeg/", 900_000 + works),
            "mapping_area_number": with_gaps(random, area, 0.05),
            "mapping_area_name": text("Demo Kortlægning ", area),
            "municipality_code": padded(municipality, 4),
            "municipality_name": text("Demo Kommune ", pc.subtract(municipality, 900)),
            "placement": pick(random, {"Indenfor OSD": 2, "Udenfor OSD": 1}, count),
            "municipality_url": text("https://example.org/kommune/", municipality),
            "report_url": with_gaps(random, text("https://example.org/rapport/", area), 0.5),
            "designated_year": np.full(count, 2025),
            "geometry": shapes.wkb(zones(world, random, count, 900)),
        }
    )


def indsatsomraader(world: World) -> pa.Table:
    truth = world.layer("groundwater_zones")
    placeholder = np.resize(["Mangler kortnavn", "Mangler Kortnavn"], len(truth))
    return wire(
        truth,
        {
            "id": truth["register_id"].fill_null(0),
            "kategori": "category",
            "kortnavn": pc.coalesce(truth["mapping_area_name"], placeholder),
            "aar_udpeget": "designated_year",
        },
    )


def indvindingsoplande(world: World) -> pa.Table:
    truth = catchments(world)
    zero_or_none = pa.array(np.resize(np.array(["0", None]), len(truth)), pa.string())
    return wire(
        truth,
        {
            "id": "register_id",
            "aar_udpeget": "designated_year",
            "anl_id": "waterworks_id",
            "anl_navn": "waterworks_name",
            "anlaeg_url": "waterworks_url",
            "omr_nr": truth["mapping_area_number"].fill_null(-1),
            "omr_navn": "mapping_area_name",
            "kommunenr": truth["municipality_code"].cast(pa.int32()),
            "kommunenavn": "municipality_name",
            "placering": "placement",
            "kom_mst_url": "municipality_url",
            "rapport_url": pc.coalesce(truth["report_url"], zero_or_none),
            **dict.fromkeys(("omr_kode", "bemaerk", "fejl"), constant("", len(truth))),
        },
    )


LAYERS = [
    Layer(GRUKOS, "grukos:indsatsomraader", indsatsomraader, "wkb_geometry"),
    Layer(GRUKOS, "grukos:indvindingsoplande_alle", indvindingsoplande, "wkb_geometry"),
]
