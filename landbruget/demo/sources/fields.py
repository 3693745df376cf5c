"""Declared crop fields, a layer a year, from the agricultural agency's GeoServer."""

from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from landbruget.demo import shapes
from landbruget.demo.land import Land, land
from landbruget.demo.service import Layer, wire
from landbruget.demo.values import Array, draw, padded, runs, some, text, with_gaps
from landbruget.demo.wfs import GeoServer
from landbruget.demo.world import World

FVM = GeoServer("geodata.fvm.dk/geoserver/wfs")
YEARS = range(2008, World.years[-1] + 1)
CROPS = (
    (1, "Vårbyg", 17),
    (11, "Vinterhvede", 14),
    (252, "Permanent græs, normalt udbytte", 12),
    (260, "Græs med kløver/lucerne, under 50 % bælgpl. (omdrift)", 9),
    (310, "Brak, sommerslåning", 9),
    (216, "Silomajs", 5),
    (22, "Vinterraps", 5),
    (276, "Permanent græs og kløvergræs uden norm, under 50 % kløver", 5),
    (14, "Vinterrug", 4),
    (3, "Vårhavre", 3),
    (10, "Vinterbyg", 2),
    (101, "Rajgræsfrø, alm.", 2),
    (151, "Kartofler, stivelses-", 2),
    (31, "Hestebønner", 1),
    (30, "Ærter", 1),
    (160, "Sukkerroer til fabrik", 1),
    (324, "Blomsterbrak", 1),
    (592, "Pil", 0.5),
)
ATTRIBUTES = {
    "Marknr": ("field_number", YEARS),
    "IMK_areal": ("declared_area_ha", YEARS),
    "Ansoeger": ("applicant_id", range(2008, 2012)),
    "KUNDE_LB": ("applicant_id", range(2012, 2014)),
    "Journalnr": ("journal_number", range(2014, YEARS.stop)),
    "CVR": ("stated_cvr", range(2016, YEARS.stop)),
    "Afgkode": ("crop_code", range(2010, YEARS.stop)),
    "Afgroede": ("crop_name", range(2010, YEARS.stop)),
    "Ansoegt": ("applied_area_ha", range(2010, 2015)),
    "Hovedafg": ("main_crop_group", range(2016, 2017)),
    "GB": ("basic_payment", range(2010, YEARS.stop)),
    "GBanmeldt": ("basic_payment_area_ha", range(2017, YEARS.stop)),
    "Markblok": ("block_id", range(2016, YEARS.stop)),
}
"""Each wire name, with its column in the truth and the years that have it."""


def build(world: World, year: int) -> pa.Table:
    """Return a year's fields. A column that the year's layer lacks is null."""
    random = world.random(f"fields {year}")
    # Most outlines stay from year to year, and are kept once.
    outlines = pa.concat_tables([world.once(_lasting_outlines), _redrawn_outlines(world, random)])
    field = outlines["field"].to_numpy()
    farm, field_number = _tenancies(world, random, field)
    farms = world.farms.take(farm)
    count = len(field)

    codes, names, weights = zip(*CROPS, strict=True)
    crop = draw(random, weights, count)
    declared = outlines["area_ha"].to_numpy().round(2)
    paid = random.random(count) < 0.93
    columns = {
        "journal_number": text(f"{year % 100:02}-", padded(farm + 1, 7)),
        "field_number": field_number,
        "applicant_id": pc.if_else(farm % 3 == 0, text(farm + 70_000_000), text(farm + 1000)),
        "stated_cvr": farms["stated_cvr"],
        "block_id": with_gaps(random, block_ids(world.once(land).field_block[field]), 0.02),
        "crop_code": np.array(codes, np.int32)[crop],
        "crop_name": pa.array([_crop_name(name, year) for name in names]).take(crop),
        "main_crop_group": np.array(codes, np.int32)[crop] // 10,
        "basic_payment": paid,
        "basic_payment_area_ha": declared * paid,
        "applied_area_ha": declared,
        "declared_area_ha": declared,
    }
    present = {column for column, years in ATTRIBUTES.values() if year in years}
    has_cvr = "stated_cvr" in present
    return pa.table(
        {
            "year": np.full(count, year, np.int32),
            "farm": farm,
            "cvr": pc.if_else(has_cvr, farms["cvr"], None),
            "cvr_valid": pc.and_(has_cvr, farms["cvr_valid"]),
            **{name: each if name in present else pc.if_else(False, each, None) for name, each in columns.items()},
            "area_ha": outlines["area_ha"],
            "geometry": outlines["geometry"],
        }
    )


def _crop_name(name: str, year: int) -> str:
    if year >= 2026:
        return name.replace("sommerslåning", "slåning")
    return name[:40] if year <= 2011 else name


def block_ids(block: Array) -> pa.Array:
    """Return the id of each field block, such as `500012-34`."""
    return text(500_000 + block // 100, "-", padded(block % 100, 2))


def _holdings(world: World) -> tuple[Array, Array]:
    """Return each field's usual farm and its number on that farm. Neighbouring farms interlock."""
    along = np.arange(world.fields) + world.random("holdings").normal(0, 5, world.fields)
    place = np.argsort(np.argsort(along))
    farm, number = runs(world.farms["fields"].to_numpy())
    return farm[place], number[place] + 1


def _tenancies(world: World, random: np.random.Generator, field: Array) -> tuple[Array, pa.Array]:
    """Return each field's farm and label this year. A few are let to the next farm, and a few labels repeat."""
    farm, number = (each[field] for each in world.once(_holdings))
    valid = world.farms["cvr_valid"].to_numpy()
    let = some(random, (valid & np.r_[valid[1:], False])[farm], 0.03)
    number = number - some(random, (number % 2 == 0) & ~let, 0.003, floor=3)
    label = pc.if_else(number % 41 == 7, text("øst ", number), text(number, "-0"))
    return farm + let, pc.if_else(let, text(number, "-1"), label)


def _redrawn(world: World) -> Array:
    """Return a mask of the blocks whose fields are laid out anew each year."""
    counts = world.once(land).field_counts
    return some(world.random("redrawn blocks"), counts > 1, 0.03)


def _lasting_outlines(world: World) -> pa.Table:
    """Return the outlines that every year shares, ordered by farm like the real layer, not by place."""
    random, ground = world.random("field outlines"), world.once(land)
    field = np.flatnonzero(~world.once(_redrawn)[ground.field_block])
    rank = random.permutation(len(world.farms))[world.once(_holdings)[0][field]]
    return shapes.in_batches(
        field[np.argsort(rank, kind="stable")],
        lambda batch: _outlines(random, ground, batch, ground.field_boxes[batch], flaws=2),
    )


def _redrawn_outlines(world: World, random: np.random.Generator) -> pa.Table:
    ground, redrawn = world.once(land), world.once(_redrawn)
    field, blocks = np.flatnonzero(redrawn[ground.field_block]), np.flatnonzero(redrawn)
    boxes = shapes.divide(ground.whole(blocks), ground.field_counts[blocks], random.lognormal(0, 0.9, len(field)))
    return _outlines(random, ground, field, boxes, flaws=0)


def _outlines(random: np.random.Generator, ground: Land, field: Array, boxes: Array, flaws: int) -> pa.Table:
    """Return field outlines. At least `flaws` are split by a ditch, and as many cross themselves."""
    block = ground.field_block[field]
    roomy = (boxes[:, 2:] - boxes[:, :2]).min(1) >= 3
    parted = some(random, roomy, 0.005, flaws)
    twisted = some(random, roomy & ~parted, 0.001, flaws)
    holed = some(random, roomy & ~parted & ~twisted, 0.09)

    boxes, beyond = boxes.copy(), boxes[parted]
    boxes[parted, 2] = (beyond[:, 0] + beyond[:, 2]) // 2
    beyond[:, 0] = boxes[parted, 2] + 1
    shells = ground.rings(boxes, block)
    shells[twisted] = [_twist(ring) for ring in shells[twisted]]
    outlines = shapes.polygons(shells, ground.holes(random, boxes[holed], block[holed]), np.flatnonzero(holed))
    seconds = shapely.polygons(ground.rings(beyond, block[parted]))
    outlines = shapes.with_parts(outlines, seconds, np.flatnonzero(parted))

    area = shapely.area(outlines)
    area[twisted] = shapely.area(shapely.make_valid(outlines[twisted]))
    return pa.table({"field": field, "area_ha": area / 10_000, "geometry": shapes.wkb(outlines)})


def _twist(ring: shapely.LinearRing) -> shapely.LinearRing:
    """Return the ring with its first corner drawn as a small bow tie, which makes it invalid."""
    points = shapely.get_coordinates(ring)
    bow = points[0] + np.array([[0.5, 0.1], [0.1, 0.4]]) @ (points[[1, -2]] - points[0])
    return shapely.LinearRing(np.vstack([points[1:-1], bow.round(3)]))


def marker(year: int, world: World) -> pa.Table:
    """Return a year's served layer, in which missing text is the empty string."""
    truth = world.layer("fields", year)
    columns = {name: truth[column] for name, (column, years) in ATTRIBUTES.items() if year in years}
    for name, values in columns.items():
        if values.type == pa.string():
            columns[name] = values.fill_null("")
        elif values.type == pa.bool_():
            columns[name] = values.cast(pa.int32())
    if year >= 2026:
        columns["Afgkode"] = columns["Afgkode"].cast(pa.float64())
    return wire(truth, columns)


LAYERS = [
    Layer(
        FVM,
        f"Marker:Marker_{year}",
        partial(marker, year),
        latin1=("json",),
    )
    for year in YEARS
]
