"""The agency's analysis layers: the fields once more, and the livestock register as points."""

from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from landbruget.demo import shapes
from landbruget.demo.service import Layer, wire
from landbruget.demo.sources.fields import FVM
from landbruget.demo.values import constant, some, text
from landbruget.demo.world import World

YEARS = range(2012, 2025)
SNAPSHOT_YEARS = range(2000, 2025)
GRASS = (252, 260, 276)
# As in the real layer of 2024, but for those of sheep.
GROUPS = {
    12: ("Handyr", "Kvier", "Køer"),
    15: ("Søer, gylte og orner", "Svin o. 30 kg undt. søer, gylte og orner", "Smågrise mellem 7 og"),
    13: ("Moderfår", "", "Får i alt"),
    11: ("Hopper", "", "Heste i alt"),
}


def build(world: World, year: int) -> pa.Table:
    fields = world.layer("fields", year)
    farm, area = fields["farm"].to_numpy(), fields["declared_area_ha"].to_numpy()
    outlines = (shapely.from_wkb(batch["geometry"]) for batch in fields.to_batches())
    centres = np.vstack([shapely.get_coordinates(shapely.centroid(each)) for each in outlines]).round(1)
    return pa.table(
        {
            "owner_number": text(farm + 1000),
            **{name: fields[name] for name in ("block_id", "field_number", "crop_code", "crop_name")},
            "crop_category": pc.if_else(np.isin(fields["crop_code"], GRASS), "Demo græs", "Demo omdrift"),
            "declared_area_ha": area,
            "stated_total_ha": np.bincount(farm, area).round(2)[farm],
            "centre_easting_m": centres[:, 0],
            "centre_northing_m": centres[:, 1],
            "geometry": fields["geometry"],
        }
    )


def snapshot(world: World, year: int) -> pa.Table:
    """Return the register's herds at the size that they had in a year."""
    random, herds = world.random(f"livestock snapshot {year}"), world.layer("chr").drop_null()
    count, farms = len(herds), world.farms.take(herds["keeper_farm"])
    animals = np.ceil(herds["animals"].to_numpy() * random.uniform(0.8, 1.2, count)).astype(np.int64)
    labels = np.array([GROUPS.get(code, ("Dyr", "", "")) for code in herds["species_code"].to_pylist()])
    part, divided, alone = animals // 4, np.isin(herds["species_code"], (12, 15)), labels[:, 2] == ""
    sizes = (np.where(alone, animals, part), part, np.where(divided, animals - 2 * part, animals))
    hobby = some(random, np.ones(count, bool), 0.1)
    groups = {}
    for number, names, size in zip((1, 2, 4), labels.T, sizes, strict=True):
        groups[f"group_{number}_name"] = pa.array(names, mask=names == "")
        groups[f"group_{number}_animals"] = pa.array(size, mask=names == "")
    return pa.table(
        {
            "stated_chr": herds["chr"],
            "chr": pc.utf8_lpad(text(herds["chr"]), 6, "0"),
            **{name: pc.if_else(hobby, None, farms[name]) for name in ("stated_cvr", "cvr")},
            "species_code": herds["species_code"],
            "species_name": herds["species"],
            "usage_code": text(herds["usage_code"]),
            "usage_name": herds["usage"],
            "animal_units": (animals / 8).round(1),
            "animals": animals,
            **groups,
            "geometry": shapes.wkb(shapely.points(herds["easting"], herds["northing"])),
        }
    )


def marker(year: int, world: World) -> pa.Table:
    truth = world.layer("farm_analyses", year)
    return wire(
        truth,
        {
            "EjerNr": truth["owner_number"].cast(pa.int64()),
            "MarkBlok": "block_id",
            "MarkNr": "field_number",
            "AfgNr": "crop_code",
            "AfgNavn": "crop_name",
            "AfgKat": "crop_category",
            "Ha": "declared_area_ha",
            "HaIalt": "stated_total_ha",
            "X": "centre_easting_m",
            "Y": "centre_northing_m",
        },
    )


def sites(year: int, world: World) -> pa.Table:
    truth = snapshot(world, year)
    return wire(
        truth,
        {
            "CHRNR": "stated_chr",
            "CVRNR": truth["stated_cvr"].fill_null("0"),
            "DYRKODE": "species_code",
            "DYRTEKST": "species_name",
            "DE": "animal_units",
            **{f"BSTR{n}": f"group_{n}_animals" for n in (1, 2, 4)},
            **{f"BSTRTEKST{n}": truth[f"group_{n}_name"].fill_null("") for n in (1, 2, 4)},
            "BRUGKODE": "usage_code",
            "BRUGTEKST": "usage_name",
            "VIRKART": constant("Demo besætning", len(truth)),
            "Kommune": text("Demo Kommune ", truth["stated_chr"].to_numpy() % 14 + 1),
            "Postnr": constant(1000, len(truth)),
        },
    )


def _layer(name: str, year: int, rows: "partial[pa.Table]", kind: str) -> Layer:
    return Layer(FVM, f"Jordbrugsanalyser:{name}{year % 100:02}", rows, geometry_type=kind, latin1=("gml", "json"))


LAYERS = [
    *(_layer("Marker", year, partial(marker, year), "MultiSurface") for year in YEARS),
    *(_layer("CHR", year, partial(sites, year), "Point") for year in SNAPSHOT_YEARS),
]
