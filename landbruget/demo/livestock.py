"""The synthetic records of the herds: veterinary events, movements, cattle stays and antibiotic use."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from landbruget.demo.farms import CPR_SHAPED
from landbruget.demo.fvst import days_ago, today
from landbruget.demo.values import Array, runs, some, text
from landbruget.demo.world import World

CATTLE, PIGS = 12, 15


def _herds(world: World, *species: int) -> pa.Table:
    herds = world.layer("chr")
    return herds.filter(pc.is_in(herds["species_code"], pa.array(species)))


def _each(world: World, national: int, small: int) -> int:
    return national if world.fields > 20_000 else small


def firsts(*columns: pa.ChunkedArray) -> Array:
    """Return the position of the first row of each combination of values."""
    return np.sort(np.unique(np.column_stack(columns), axis=0, return_index=True)[1])


def events(world: World) -> pa.Table:
    """Return one veterinary event for each site with cattle or pigs. Some remarks hold a CPR number."""
    herds = _herds(world, CATTLE, PIGS)
    herds = herds.take(firsts(herds["chr"]))
    free = np.arange(len(herds)) % 3 > 0
    return pa.table(
        {
            "chr": herds["chr"],
            "species_code": herds["species_code"],
            "status_code": np.where(free, "FRI", "OT"),
            "level_code": pa.array(np.full(len(herds), "1"), mask=~free),
            "status_on": np.datetime64("2024-01-01") + np.arange(len(herds)) % 600,
            "remark": pa.array(np.full(len(herds), f"Ejer {CPR_SHAPED} er orienteret"), mask=free),
        }
    )


def contacts(world: World) -> pa.Table:
    """Return the movements between herds. Each herd's first two are identical, like two lorries on one day."""
    herds, random = _herds(world, 12, 13, 14, 15), world.random("herd contacts")
    herd, place = runs(np.full(len(herds), _each(world, 20, 4)))
    own, turn = herds.take(herd), np.maximum(place, 1)
    other = herds.take((herd + turn) % len(herds))
    return pa.table(
        {
            "herd_number": own["herd_number"],
            "species_code": own["species_code"],
            "moved_on": days_ago(random.integers(1, 15, len(herds))[herd] * turn),
            "contact_type": np.where(turn % 2, "Til", "Fra"),
            "other_chr": other["chr"],
            "other_herd_number": other["herd_number"],
        }
    )


def stays(world: World) -> pa.Table:
    """Return the stays of cattle in herds. The last herd has no animals."""
    herds, random = _herds(world, CATTLE)["herd_number"].to_numpy(), world.random("cattle stays")
    herd, _ = runs(np.full(len(herds) - 1, _each(world, 120, 12)))
    count = len(herd)
    entered = random.integers(1, 400, count)
    stayed = ~some(random, np.ones(count, bool), 0.5)
    return pa.table(
        {
            "herd_number": herds[herd],
            "animal_id": text(1_010_100_000 + np.arange(count)),
            "entered_on": days_ago(entered),
            "left_on": pa.array(days_ago(random.integers(0, np.minimum(entered, 89))), mask=stayed),
            "to_herd_number": pa.array(herds[(herd + 1) % len(herds)], mask=stayed),
        }
    )


def antibiotics(world: World) -> pa.Table:
    """Return the use in some of the last 58 whole months. Each site's latest month is split between two owners."""
    herds, random = _herds(world, CATTLE, PIGS), world.random("antibiotics")
    herds = herds.take(firsts(herds["chr"], herds["species_code"]))
    each = _each(world, 59, 7)
    herd, place = runs(np.full(len(herds), each))
    month = today().year * 12 + today().month - 2 - np.maximum(place - 1, 0) * 57 // (each - 2)
    rows = herds.take(herd)
    farms = world.farms.take((rows["farm"].to_numpy() + (place == 0)) % len(world.farms))
    days, doses = random.integers(3_000, 90_000, len(herd)), random.integers(10, 3_000, len(herd)) / 4
    return pa.table(
        {
            "chr": rows["chr"],
            "species_code": rows["species_code"],
            "year": month // 12,
            "month": month % 12 + 1,
            "cvr": pc.if_else(farms["cvr_valid"], farms["cvr"], None),
            "animal_days": days,
            "animal_doses": doses,
            "rate": (100 * doses / days).round(2),
        }
    )
