"""The central livestock register: herds, the sites that they stand on, and who owns and keeps them."""

import numpy as np
import pyarrow as pa

from landbruget.demo.land import land
from landbruget.demo.service import Layer
from landbruget.demo.values import apportion, draw, runs, some
from landbruget.demo.world import World

NATIONAL_HERDS = 50_000
KINDS = (
    (15, "Svin", 11, "Kød, generelt", 22),
    (12, "Kvæg", 14, "Mælk, konsum", 18),
    (13, "Får", 53, "Hobbydyr", 15),
    (12, "Kvæg", 13, "Kød, økologisk", 10),
    (11, "Heste", 51, "Sport", 30),
    (31, "Høns af æglægningstype", 23, "Skrabeæg", 4),
    (15, "Svin", 68, "Slagteri", 1),
)
"""Species, usage and how common the pair is."""
SLAUGHTERHOUSE = 68


def build(world: World) -> pa.Table:
    """Most sites have one herd, with the site's number. A number may serve two species."""
    random = world.random("chr")
    # A herd costs several signed calls, so a small world has fewer than its share.
    count = world.scaled(NATIONAL_HERDS, 12) if world.fields > 20_000 else max(12, world.fields // 100)
    sites = count * 5 // 6
    site, place = runs(apportion(count, random.exponential(size=sites)))
    numbers = random.choice(np.arange(10_021, 100_000), sites, replace=False)
    numbers[some(random, np.ones(sites, bool), 0.05)] += 100_000
    kind = draw(random, [kind[-1] for kind in KINDS], count)
    species, species_name, usage, usage_name, _ = (np.array(column)[kind] for column in zip(*KINDS, strict=True))
    shares = (place == 0) | ((place == 1) & (species != np.roll(species, 1)))
    shares &= ~some(random, place == 0, 0.03)
    farm = random.integers(len(world.farms), size=sites)[site]
    spots = world.once(land).spots(random, sites)[site].round()
    return pa.table(
        {
            "chr": numbers[site],
            "herd_number": np.where(shares, numbers[site], 200_000 + np.arange(count)),
            "species_code": species,
            "species": species_name,
            "usage_code": usage,
            "usage": usage_name,
            "farm": farm,
            "keeper_farm": (farm + some(random, np.ones(count, bool), 0.1)) % len(world.farms),
            "animals": pa.array(random.lognormal(5, 1, count).astype(np.int64) + 3, mask=usage == SLAUGHTERHOUSE),
            "easting": spots[:, 0],
            "northing": spots[:, 1],
        }
    )


LAYERS: list[Layer] = []
