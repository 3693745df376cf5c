"""The applicants who farm the world's fields."""

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from landbruget.demo.values import Array, apportion, text

if TYPE_CHECKING:
    from landbruget.demo.world import World

FIELDS_PER_FARM = 22
CVR_RANGE = range(99_000_000, 99_600_000)
CPR_SHAPED = "0101019996"
"""A CPR number that one farm typed as its CVR. It must never get past bronze."""
FLAWED = {CPR_SHAPED: None, "99000001": "99000001", "9900002": "09900002"}
"""Bad CVRs as typed, and as they should be cleaned: a CPR number, a wrong check digit and a missing digit."""


def farms(world: "World") -> pa.Table:
    """Return the farms. Adjacent numbers are neighbours. `fields` is a farm's usual count, which leases vary."""
    random = world.random("farms")
    count = max(8, round(world.fields / FIELDS_PER_FARM))
    fields = apportion(world.fields, random.lognormal(0, 1, count))
    stated = random.permutation(_valid_cvrs(count)).astype(str).astype(object)
    cvr = stated.copy()

    small = random.permutation(np.argsort(fields, kind="stable")[: max(5, count // 2)])
    flawed, others = small[: len(FLAWED)], small[len(FLAWED) :]
    private = others[: max(1, int(np.searchsorted(np.cumsum(fields[others]), 0.03 * world.fields)))]
    stated[flawed], cvr[flawed] = list(FLAWED), list(FLAWED.values())
    stated[private] = cvr[private] = None

    farm = np.arange(count)
    return pa.table(
        {
            "farm": farm,
            "name": text("Demo Landbrug ", farm + 1),
            "stated_cvr": pa.array(stated, pa.string()),
            "cvr": pa.array(cvr, pa.string()),
            "cvr_valid": ~np.isin(farm, [*flawed, *private]),
            "fields": fields,
        }
    )


def _valid_cvrs(count: int) -> Array:
    numbers = np.array(CVR_RANGE[: 12 * count + 20])
    digits = numbers[:, None] // 10 ** np.arange(7, -1, -1) % 10
    return numbers[digits @ [2, 7, 6, 5, 4, 3, 2, 1] % 11 == 0][:count]
