"""Streams, lakes and coastal waters of the river basin plans, from MiljøGIS."""

from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from landbruget.demo import shapes
from landbruget.demo.land import land
from landbruget.demo.service import Layer, wire
from landbruget.demo.values import Array, constant, pick, runs, text, with_gaps
from landbruget.demo.wfs import GeoServer
from landbruget.demo.world import World
from landbruget.demo.zones import zones

KINDS = {
    "L": ("soe", "DKLAKE", "Sø", 986),
    "C": ("marin", "DKCOAST", "Kystvand", 123),
    "S": ("vandloeb", "DKRIVER", "Vandløb", 6_703),
}
"""Lakes, coastal waters and streams, each with its layer, the prefix of its ids, its category and its number."""
STATUSES = {f"{word} økologisk tilstand": 2 for word in ("God", "Moderat", "Ringe", "Dårlig")} | {"Ukendt": 1}
ELEMENTS = {"bb ms": "LCS", "fb fk mf": "LS", "fy il ly": "LC", "af n p": "L", "an": "C"}
FLAGS = {
    "ov_oko_4_4n": "LC",
    "ov_oko_4_5d": "L",
    "ov_ind_res": "LS",
    "ov_ind_aar ov_ind_dpm ov_ind_faf ov_ind_gen ov_ind_msr ov_ind_okk ov_ind_san tsvi_col": "S",
}
LINKS = {"link link_aarsag mgl_opf": "LCS", "link_indsats": "LS", "dfi_data": "S"}
EAST_OF_BORNHOLM = (903_000, 6_120_000)


def build(world: World) -> pa.Table:
    return pa.concat_tables(_bodies(world, kind) for kind in KINDS)


def _bodies(world: World, kind: str) -> pa.Table:
    _, prefix, category, national = KINDS[kind]
    random, count = world.random(f"water bodies {kind}"), world.scaled(national, floor=5)
    number = np.arange(count) + 1
    shape = {"L": _lakes, "C": _coasts, "S": _streams}[kind](world, random, count)
    return pa.table(
        {
            "kind": [kind] * count,
            "water_body_id": text(prefix, number),
            "name": text(f'Demo {category} "', number, '"'),
            "category": [category] * count,
            "stated_size": (shapely.length(shape) / 1e3 if kind == "S" else shapely.area(shape) / 1e6).round(3),
            "stated_size_unit": ["km" if kind == "S" else "km2"] * count,
            "catchment_id": pick(random, {"DK1.1": 1, "DK1.10": 1}, count),
            "ecological_status": pick(random, STATUSES, count),
            "chemical_status": pick(random, {"God kemisk tilstand": 1, "Ukendt kemisk tilstand": 3}, count),
            "flagged": pick(random, {True: 1, False: 3}, count),
            "geometry": shapes.wkb(shape),
        }
    )


def _lakes(world: World, random: np.random.Generator, count: int) -> Array:
    return zones(world, random, count, 180)


def _streams(world: World, random: np.random.Generator, count: int) -> Array:
    """Return lines that each start in a field and meander for a few kilometres."""
    steps = random.integers(40, 200, count)
    stream, step = runs(steps)
    heading = random.uniform(0, 2 * np.pi, count)[stream] + np.sin(step / 7) + random.normal(0, 0.2, len(step))
    walked = np.cumsum(20 * np.column_stack([np.cos(heading), np.sin(heading)]), axis=0)
    points = world.once(land).spots(random, count)[stream] + walked - walked[step == 0][stream]
    return shapely.linestrings(points.round(3), indices=stream)


def _coasts(world: World, random: np.random.Generator, count: int) -> Array:
    """Return a row of coastal waters west of the land, and one further east than any Danish land."""
    ground = world.once(land)
    centres = ground.corner + np.column_stack([np.full(count, -8000), np.linspace(0, ground.size[1], count)])
    centres[-1] = EAST_OF_BORNHOLM
    radii = np.r_[np.full(count - 1, ground.size[1] / count / 2), 5000]
    return shapely.polygons(shapes.blob_rings(random, centres, radii, random.integers(300, 3000, count), 0.2))


def _rows(kind: str, world: World) -> pa.Table:
    everything, random = world.layer("water_typology"), world.random(f"water bodies {kind} on the wire")
    truth = everything.filter(pc.equal(everything["kind"], kind))
    count = len(truth)
    same = partial(constant, count=count)

    def those(names: dict[str, str]) -> list[str]:
        return [name for group, kinds in names.items() if kind in kinds for name in group.split()]

    inland = {
        "ov_rbu_ind": pick(random, {"-": 4, "Ja": 1, "Ja Videreført": 1}, count),
        "kom1": same("Demo Kommune 1"),
        **{f"kom{n}": with_gaps(random, text(np.full(count, "Demo Kommune "), str(n)), 0.8) for n in (2, 3, 4)},
    }
    risks = {"ov_ris_kem": pick(random, {"Ja": 1, "Nej": 1}, count), "ris_oko_sm": same("Ingen data")}
    streams = {
        "mal_oko_fk": pick(random, {"-": 9, "Ingen fiskevandsinteresse": 1}, count),
        "farvekode": random.integers(1, 7, count),
    }
    own: dict[str, dict[str, Any]] = {"L": inland, "C": risks, "S": inland | risks | streams}
    return wire(
        truth,
        {
            "ogc_fid": random.permutation(count) + 1,
            "ov_id": "water_body_id",
            "mst_id": text("u", np.arange(count) + 1),
            "ov_navn": "name",
            "ov_kat": "category",
            "ov_typ": pick(random, {"B1-T9": 1, "ØD2-T12": 1}, count),
            "ov_stoe": "stated_size",
            "ov_stoe_en": "stated_size_unit",
            "na_kun_stm": pick(random, {"Naturlig": 8, "Kunstig": 1, "Stærkt modificeret": 1}, count),
            "distr_id": same("DK1"),
            "distr_na": same("Demo Distrikt"),
            "ho_id": "catchment_id",
            "ho_na": text("Demo Opland ", truth["catchment_id"]),
            "mal_oko_sm": same("God økologisk tilstand"),
            "til_oko_sm": "ecological_status",
            "ov_mal_kem": same("God kemisk tilstand"),
            "ov_til_kem": "chemical_status",
            "til_oko_be": pick(random, {None: 9, "Demo bemærkning": 1}, count),
            "ov_ngf": pick(random, {None: 9, "Naturgivne forhold - Saltpåvirket": 1}, count),
            **{f"til_oko_{element}": pick(random, STATUSES, count) for element in those(ELEMENTS)},
            **dict.fromkeys(those(FLAGS), pc.if_else(truth["flagged"], "Ja", "-")),
            **{name: text(f"https://example.org/{name}/", truth["water_body_id"]) for name in those(LINKS)},
            **own[kind],
        },
    )


LAYERS = [
    Layer(
        GeoServer("wfs2-miljoegis.mim.dk/vp3_2endelig2025/ows"),
        f"vp3_2endelig2025:vp3_2e2025_{name}_samlet",
        partial(_rows, kind),
        "wkb_geometry",
        "MultiCurve" if kind == "S" else "MultiSurface",
    )
    for kind, (name, *_) in KINDS.items()
]
