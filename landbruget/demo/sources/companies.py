"""The firms behind the farms, their production units and their annual reports."""

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from landbruget.demo import virk
from landbruget.demo.farms import CVR_RANGE, valid_cvrs
from landbruget.demo.service import Layer
from landbruget.demo.values import draw, runs, some, text
from landbruget.demo.virk import CONTRACTOR
from landbruget.demo.world import World

FORMS = {10: ("ENK", 62), 30: ("I/S", 12), 80: ("APS", 16), 60: ("A/S", 5), 15: ("PMV", 4), 999: ("UKENDT", 1)}
FILING_FORMS = (60, 80)
FIRST_UNIT = 1_001_019_000
"""The first farm's P-number. The others follow in the order of the farms."""
SOLD_ON = "2022-06-30"
SINCE = ("2015-01-01", None)


def build(world: World) -> pa.Table:
    """Return the registered firms. The last farm with a valid CVR is missing from them."""
    random = world.random("companies")
    farms = world.farms.filter(world.farms["cvr_valid"])[:-1]
    cvr = pa.array([*farms["cvr"].to_pylist(), CONTRACTOR])
    count = len(cvr)
    form = np.r_[np.array(list(FORMS))[draw(random, [share for _, share in FORMS.values()], count - 1)], 80]
    closed = some(random, (form == 10) & (np.arange(count) > 1), 0.03)
    return pa.table(
        {
            "cvr": cvr,
            "name": pa.array([*farms["name"].to_pylist(), "Demo Maskinstation"]),
            "legal_form_code": form,
            "legal_form": [FORMS[code][0] for code in form],
            "is_personal": ~np.isin(form, FILING_FORMS),
            "advertising_protected": some(random, np.ones(count, bool), 0.4),
            "street": text("Demovej ", np.arange(count) % 50 + 1),
            "industry_code": pa.array(["011100", "014100", "014620"]).take(random.integers(3, size=count)),
            "ended_on": pc.if_else(closed, "2025-12-31", None),
            "employees": np.where(some(random, form == 10, 0.4), 0, random.integers(2, 10, count)),
            "p_number": text(FIRST_UNIT + np.r_[farms["farm"], len(world.farms)]),
        }
    )


def units(world: World) -> pa.Table:
    """Return one production unit for each firm. The second firm's once belonged to the first."""
    firms = world.layer("companies")
    seller = pc.if_else(np.arange(len(firms)) == 1, firms["cvr"][0], None)
    return firms.append_column("seller", seller).append_column("sold_on", pa.repeat(SOLD_ON, len(firms)))


def register(world: World) -> pa.Table:
    """Return the firms and a holding company for every four limited ones, each with its `owners` as JSON.

    Of the four, the holding company owns the first, which owns most of the second. It bought the third at the start of
    2025, and has only half of the fourth. An owner is a CVR or None for a person, a share, and a first and last day.
    """
    firms = world.once(units).to_pylist()
    limited = [firm for firm in firms if not firm["is_personal"] and firm["cvr"] != CONTRACTOR]
    owners: dict[str, list[tuple[str | None, ...]]] = {}
    for number, head in enumerate(map(str, valid_cvrs(-(-len(limited) // 4), CVR_RANGE[500_000:]))):
        four = [firm["cvr"] for firm in limited[4 * number : 4 * number + 4]]
        shares: list[list[tuple[str | None, ...]]] = [
            [(head, "1.0", *SINCE)],
            [(four[0], "0.6667", *SINCE), (None, "0.25", *SINCE)],
            [(head, "0.9", "2025-01-01", None), (None, "1.0", SINCE[0], "2024-12-31")],
            [(head, "0.5", *SINCE), (None, "0.5", *SINCE)],
        ]
        owners.update(zip(four, shares, strict=False))
        firms.append(limited[4 * number] | {"cvr": head, "name": f"Demo Holding {number + 1}"})
    for firm in firms:
        firm["owners"] = orjson.dumps(owners.get(firm["cvr"], [(None, "1.0", *SINCE)])).decode()
    return pa.Table.from_pylist(firms)


def filings(world: World) -> pa.Table:
    """Return each limited company's filings: an old one on paper, one in XBRL, and for some a correction of that."""
    random, firms = world.random("filings"), world.layer("companies")
    filers = np.flatnonzero(np.isin(firms["legal_form_code"], FILING_FORMS))
    firm, place = runs(np.where(np.arange(len(filers)) % 4 == 0, 3, 2))
    count = len(firm)
    assets = random.integers(1_000_000, 90_000_000, count)

    def figure(values: np.ndarray, omitted: np.ndarray | bool = False) -> pa.Array:
        return pa.array(values, mask=(place == 0) | omitted)

    return pa.table(
        {
            "filing_id": text("urn:ofk:oid:", np.arange(count) + 1),
            "cvr": firms["cvr"].take(filers[firm]),
            "year": np.where(place == 0, 2011, 2025),
            "is_refiled": place == 2,
            "is_current": ~np.r_[place[1:] == 2, False],
            "document": pc.if_else(place > 0, text(np.arange(count) + 1, ".xml"), None),
            "revenue": figure(assets // 3, firm % 3 > 0),
            "gross_profit": figure(assets // 7),
            "profit": figure(assets * random.integers(-20, 80, count) // 1000),
            "equity": figure(assets // 4),
            "assets": figure(assets),
        }
    )


SEARCH = "distribution.virk.dk"
LAYERS = [
    Layer(virk.Companies(f"{SEARCH}/cvr-permanent/virksomhed"), "virksomhed", lambda world: world.once(register)),
    Layer(virk.Units(f"{SEARCH}/cvr-permanent/produktionsenhed"), "produktionsenhed", lambda world: world.once(units)),
    Layer(virk.Filings(f"{SEARCH}/offentliggoerelser"), "offentliggoerelser", lambda world: world.once(filings)),
    Layer(virk.Reports("regnskaber.virk.dk"), "regnskaber", lambda world: world.once(filings)),
]
