"""Slaughter premiums, from a system that escapes the first digit of every CVR."""

from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from landbruget.demo.documents import rows, workbook
from landbruget.demo.farms import mostly_with_cvr
from landbruget.demo.values import text
from landbruget.demo.world import World


def build(world: World) -> pa.Table:
    random, count = world.random("slaughter_premiums"), world.scaled(20_479, 12)
    farms = world.farms.take(mostly_with_cvr(world.farms, np.arange(count) // 2 * 3 % len(world.farms)))
    animals = random.lognormal(3, 1, count).astype(int) + 1
    years = World.years[0] + np.arange(count) % 2
    return pa.table(
        {
            "year": years,
            **{name: farms[name] for name in ("farm", "stated_cvr", "cvr", "name")},
            "animals": animals,
            "amount_dkk": (animals * 996.97).round(2),
            "paid_on": [date(year + 1, 3, 1) for year in years.tolist()],
        }
    )


def files(world: World) -> dict[str, bytes]:
    truth = world.layer("slaughter_premiums")
    columns = {
        "PROD_AAR": truth["year"],
        "CapNumber": text(pc.add(truth["farm"], 1000)),
        "CVR": pc.replace_substring_regex(truth["stated_cvr"], r"^(\d)(.*)", r"_x003\1_\2"),
        "Reklamebeskyttelse": pa.nulls(len(truth)),
        "Navn": pc.replace_substring(truth["name"], " ", "_x0020_"),
        "ORDNING": pa.repeat("SLP", len(truth)),
        "AntalDyr": truth["animals"],
        "Beløb_DKK_x0020__x0028_SUMDKK_x0029_": truth["amount_dkk"],
        "PAYMENT_DATE": truth["paid_on"],
    }
    return {"subsidies/SLP_udbetalt.xlsx": workbook({"SLP": rows(columns)})}
