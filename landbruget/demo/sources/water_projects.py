"""Wetland, lowland and stream projects: seventeen layers on five servers, with no common schema."""

from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from landbruget.demo import shapes
from landbruget.demo.arcgis import ArcGis
from landbruget.demo.land import land
from landbruget.demo.service import Layer, wire
from landbruget.demo.sources.fields import FVM
from landbruget.demo.sources.wetlands import bogs
from landbruget.demo.values import Array, constant, moments, pick, text, uuids, with_gaps
from landbruget.demo.wfs import GeoServer
from landbruget.demo.world import World

MILJOEGIS = GeoServer("wfs2-miljoegis.mim.dk/vandprojekter/wfs")
MILJOEPORTAL = GeoServer("arld-extgeo.miljoeportal.dk/geoserver/wfs")
NST_LAYER = "Klima_lavbund_demarkation___offentlige_projekter"
NST = ArcGis(f"gis.nst.dk/server/rest/services/autonom/{NST_LAYER}/FeatureServer", ((0, NST_LAYER),))
MARS, MARS_LAYER = GeoServer("mars.sgav.dk/geo/wfs"), "mars:projekter_samlet"
MARS_STATUSES = ("Anlagt", "Forundersøgelsestilsagn", "Etableringstilsagn", "Anlagt")
MARS_MEASURES = ("Kvælstofvådområder", "Lavbundsprojekter", "Lavbundsprojekter", "Skovrejsning")


def build(world: World) -> pa.Table:
    """Return the projects of all layers, with every column. Each layer serves only some of the columns."""
    random = world.random("water_projects")
    count = world.scaled(4_000, floor=64 if world.fields >= 1000 else 32)
    number = np.arange(count)
    outlines = _outlines(world, random, count)
    companies = world.farms.filter(world.farms["cvr_valid"])
    earlier = pa.table(
        {
            "layer": pa.array([layer.name for layer in BEFORE_MARS]).take(number % len(BEFORE_MARS)),
            "number": number + 1,
            "title": text("Demo ", pick(random, {"Ådal ": 1, "Sø & Eng ": 1, "Kær ": 1}, count), number + 1),
            "stated_area_ha": (shapely.area(outlines) / 10_000).round(2),
            "cvr": companies["cvr"].take(random.integers(len(companies), size=count)),
            "starts_at": moments(random, "2016-01-01", "2024-01-01", count),
            "ends_at": with_gaps(random, moments(random, "2024-01-01", "2030-01-01", count), 0.2),
            "global_id": uuids(random, count),
            "geometry": shapes.wkb(outlines),
        }
    )
    # The national register lists the first few again.
    again = earlier[: len(MARS_STATUSES)]
    return pa.concat_tables([earlier, again.set_column(0, "layer", pa.array([MARS_LAYER] * len(again)))])


def _outlines(world: World, random: np.random.Generator, count: int) -> Array:
    """Return the projects' outlines. Most lie on bogs and a few at wells. Every fourth overlaps the one before."""
    wells = shapely.from_wkb(world.layer("bnbo")["geometry"].to_numpy())
    places = [
        world.once(bogs),
        shapely.get_coordinates(shapely.centroid(wells)),
        world.once(land).spots(random, count),
    ]
    kind = random.choice(len(places), count, p=[0.6, 0.15, 0.25])
    centres = np.choose(kind[:, None], [random.choice(each, count) for each in places]).astype(float)
    centres[3::4] = centres[2::4][: count // 4]
    radii = random.lognormal(np.log(200), 0.55, count).clip(20, 2500)
    centres += random.uniform(-0.25, 0.25, (count, 2)) * radii[:, None]

    def rings(rows: Array, east: float, scale: float) -> Array:
        shifted = centres[rows] + np.outer(radii[rows], [east, 0])
        return shapes.blob_rings(random, shifted, radii[rows] * scale, random.integers(30, 300, len(rows)), 0.7)

    number = np.arange(count)
    holed, parted = number[::5], number[::3]
    outlines = shapes.polygons(rings(number, 0, 1), rings(holed, 0, 0.2), holed)
    return shapes.with_parts(outlines, shapely.polygons(rings(parted, 1.35, 0.3)), parted)


def _rows(name: str, attributes: tuple[str, ...], world: World) -> pa.Table:
    everything = world.layer("water_projects")
    truth = everything.filter(pc.equal(everything["layer"], name))
    count = len(truth)
    starts, ends = (truth[column].cast(pa.timestamp("ms")) for column in ("starts_at", "ends_at"))
    values: dict[str, Any] = {
        **dict.fromkeys(("Titel", "projektn", "projektnavn"), "title"),
        **dict.fromkeys(("AREAL_HA", "areal_ha"), "stated_area_ha"),
        **dict.fromkeys(("OBJECTID", "KODE"), "number"),
        "Journalnr": text("DEMO-", truth["number"]),
        "Marknr": text(truth["number"], "-0"),
        "CVR": "cvr",
        "Ansoeger": text("Demo Ansøger ", truth["number"]),
        "Ordning": constant("Demo ordning", count),
        "Indsats": constant("Demo indsats", count),
        "Budget": text(pc.add(truth["number"], 10), ".500,00 kr."),
        "Startaar": pc.year(starts),
        "Slutaar": pc.year(ends),
        "Tilsagnsaa": pc.year(starts),
        "Startdato": pc.strftime(starts, "%d-%m-%Y"),
        "Slutdato": pc.strftime(ends, "%d-%m-%Y").fill_null(""),
        "a_runde": text(pc.year(starts)),
        "afgoer_fase2": constant("Anlæg", count),
        "projektgodk": constant("Endelig projektgodkendelse", count),
        "TEMANAVN": constant("Demo hydrologi", count),
        "GlobalID": text("{", pc.utf8_upper(truth["global_id"]), "}"),
        "status": constant("Demo status", count),
        "enhedskontakt": constant("Demo Kontakt", count),
        "projektstart": "starts_at",
        "projektslut": "ends_at",
    }
    return wire(truth, {attribute: values[attribute] for attribute in attributes})


def _mars(world: World) -> pa.Table:
    everything = world.layer("water_projects")
    truth = everything.filter(pc.equal(everything["layer"], MARS_LAYER))
    return wire(
        truth,
        {
            "mars_id": "global_id",
            "titel": "title",
            "sags_id": text("DEMO-", truth["number"]),
            "areal_ha": "stated_area_ha",
            "tilskudsordning": constant("Demo ordning", len(truth)),
            "virkemiddel": pa.array(MARS_MEASURES),
            "status": pa.array(MARS_STATUSES),
            "ansoeger": constant("Demo Kommune", len(truth)),
            "ansoegningsrunde_aar": pc.year(truth["starts_at"].cast(pa.timestamp("ms"))),
            "forundersoegelsestilsagn_dato": "starts_at",
        },
    )


def _layer(service: GeoServer | ArcGis, name: str, attributes: tuple[str, ...], **quirks: Any) -> Layer:
    return Layer(service, name, partial(_rows, name, attributes), **quirks)


# Only the attributes of `kla_projektomraader` have been seen. Which of the others has which is unconfirmed.
GRANT = (
    "Journalnr",
    "Titel",
    "Ansoeger",
    "AREAL_HA",
    "Indsats",
    "Budget",
    "Startaar",
    "Slutaar",
    "Tilsagnsaa",
)
COMMITMENT = ("Journalnr", "Marknr", "CVR", "Ordning", "Startdato", "Slutdato")
CLIMATE = ("projektn", "areal_ha", "a_runde", "afgoer_fase2", "projektgodk")
STATE = ("OBJECTID", "GlobalID", "projektnavn", "status", "enhedskontakt", "projektstart", "projektslut")
BEFORE_MARS = [
    *(
        _layer(FVM, name.format(stage), GRANT, latin1=("json",))
        for name in (
            "N2000_projekter:Hydrologi_{}",
            "Ovrige_projekter:Vandloebsrestaurering_{}",
            "Vandprojekter:Fosfor_{}_samlet",
            "Vandprojekter:Kvaelstof_{}_samlet",
            "Vandprojekter:Lavbund_{}_samlet",
        )
        for stage in "EF"
    ),
    _layer(FVM, "Vandprojekter:Private_vaadomraader", COMMITMENT, latin1=("json",)),
    _layer(FVM, "Vandprojekter:Restaurering_af_aadale_2024", GRANT, latin1=("json", "gml")),
    _layer(MILJOEGIS, "vandprojekter:kla_projektforslag", CLIMATE, geometry_name="wkb_geometry"),
    _layer(MILJOEGIS, "vandprojekter:kla_projektomraader", CLIMATE, geometry_name="wkb_geometry"),
    _layer(MILJOEPORTAL, "landbrugsdrift:N2000_HYDROLOGI", ("TEMANAVN", "KODE")),
    _layer(NST, NST_LAYER, STATE),
]
LAYERS = [*BEFORE_MARS, Layer(MARS, MARS_LAYER, _mars)]
