"""The applicants who farm the world's fields."""

import numpy as np
import pyarrow as pa

from landbruget.demo.values import Array, apportion, text

FIELDS_PER_FARM = 22
MAX_SHARE_WITHOUT_CVR = 0.15
CVR_RANGE = range(99_000_000, 99_600_000)
CPR_SHAPED = "0101019996"
"""A CPR number that one farm typed as its CVR. It must never get past bronze."""
FLAWED = {CPR_SHAPED: None, "99000001": "99000001", "9900002": "09900002"}
"""Bad CVRs as typed, and as they should be cleaned: a CPR number, a wrong check digit and a missing digit."""


def farms(random: np.random.Generator, total_fields: int) -> pa.Table:
    """Return the farms. Adjacent numbers are neighbours. `fields` is a farm's usual count, which leases vary."""
    count = max(8, round(total_fields / FIELDS_PER_FARM))
    fields = apportion(total_fields, random.lognormal(0, 1, count))
    stated = random.permutation(valid_cvrs(count)).astype(str).astype(object)
    cvr = stated.copy()

    small = random.permutation(np.argsort(fields, kind="stable")[: max(5, count // 2)])
    flawed, others = small[: len(FLAWED)], small[len(FLAWED) :]
    private = others[: max(1, int(np.searchsorted(np.cumsum(fields[others]), 0.03 * total_fields)))]
    stated[flawed], cvr[flawed] = list(FLAWED), list(FLAWED.values())
    stated[private] = cvr[private] = None

    # In a small world, two farms may have more fields without a CVR than the gate on fields allows.
    without = [flawed[0], *private]
    if fields[without].sum() > MAX_SHARE_WITHOUT_CVR * total_fields:
        fields[without] = 1
        fields[fields.argmax()] += total_fields - fields.sum()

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


def mostly_with_cvr(farms: pa.Table, farm: Array) -> Array:
    """Return these farm numbers. If over 40% of them lack a CVR, all but the first such give way to one that has it."""
    has_cvr = farms["cvr"].is_valid().to_numpy()
    lacking = np.flatnonzero(~has_cvr[farm])
    if len(lacking) <= 0.4 * len(farm):
        return farm
    return np.where(np.isin(np.arange(len(farm)), lacking[1:]), np.resize(np.flatnonzero(has_cvr), len(farm)), farm)


def valid_cvrs(count: int, among: range = CVR_RANGE) -> Array:
    """Return the first numbers of a range that have a right check digit."""
    numbers = np.array(among[: 12 * count + 20])
    digits = numbers[:, None] // 10 ** np.arange(7, -1, -1) % 10
    return numbers[digits @ [2, 7, 6, 5, 4, 3, 2, 1] % 11 == 0][:count]
