"""The de minimis ledger, with repayments, a real repeat, and a CPR number in its free text."""

import numpy as np
import pyarrow as pa

from landbruget.demo.documents import rows, workbook
from landbruget.demo.farms import CPR_SHAPED, mostly_with_cvr
from landbruget.demo.values import days, padded, pick, text
from landbruget.demo.world import World

YEAR = World.years[-2]


def build(world: World) -> pa.Table:
    random, count = world.random("de_minimis"), world.scaled(13_520, 12)
    farms = world.farms.take(mostly_with_cvr(world.farms, np.arange(count) * 7 % len(world.farms)))
    table = pa.table(
        {
            "year": pa.repeat(YEAR, count),
            "stated_cvr": farms["stated_cvr"],
            "cvr": farms["cvr"],
            "booked_on": days(random, YEAR + 1, count),
            "scheme": pick(random, {"MRDM": 5, "MREG": 3, "MIKO": 1}, count),
            "journal_number": text(f"{YEAR % 100}-", padded(farms["farm"], 7)),
            "voucher": text("NK", padded(np.arange(count), 7)),
            "payment_number": padded(np.arange(count) + 1_000_000, 8),
            "amount_dkk": (random.lognormal(9, 1, count) * np.where(np.arange(count) % 8, 1, -1)).round(2),
        }
    )
    return table.take([*range(count), 1])


def files(world: World) -> dict[str, bytes]:
    truth = world.layer("de_minimis")
    columns = {
        "CVR nummer": truth["stated_cvr"],
        **dict.fromkeys(("Dato", "Forfaldsdato", "Lukket dato"), truth["booked_on"]),
        "Fond": pa.repeat("DK", len(truth)),
        "Støtteordning": truth["scheme"],
        "Støtteår": text(truth["year"]),
        "Journalnummer": truth["journal_number"],
        "Beskrivelse": pa.repeat(f"Udbetaling 77{CPR_SHAPED}001", len(truth)),
        "Bilag": truth["voucher"],
        "DFFE udbetalingsnr": truth["payment_number"],
        "Beløb": truth["amount_dkk"],
        "Bogføringstype": pa.repeat("Betalingsudligning", len(truth)),
    }
    return {"subsidies/Deminimis_stoette.xlsx": workbook({"Ark1": rows(columns)})}
