"""Consignments of live animals, with one column that has no header."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from landbruget.demo.documents import rows, workbook
from landbruget.demo.values import days, padded, pick, text
from landbruget.demo.world import World

YEAR = World.years[-2]


def build(world: World) -> pa.Table:
    random, count = world.random("animal_exports"), world.scaled(35_433, 6)
    return pa.table(
        {
            "reference": text(f"DEMO.EU.DK.{YEAR}.", padded(np.arange(count), 7)),
            "origin": world.farms["name"].take(random.integers(len(world.farms), size=count)),
            "destination_country_code": pick(random, {"DE": 5, "PL": 4, "IT": 1}, count),
            "arrives_on": days(random, YEAR, count),
            "journey_hours": random.integers(4, 48, count) / 2,
            "quantity": random.integers(30, 900, count),
        }
    )


def files(world: World) -> dict[str, bytes]:
    truth = world.layer("animal_exports")
    columns = {
        "I.2. IMSOC-reference": truth["reference"],
        "I.11. Afsendelsessted": truth["origin"],
        "I.11. Afsendelsessted land": pa.repeat("Danmark", len(truth)),
        "I.12. Bestemmelsessted ISO-kode": truth["destination_country_code"],
        "": pa.repeat("Demo Modtager", len(truth)),
        "I.14. Dato og klokkeslæt for afgang": pc.strftime(truth["arrives_on"], "%d.%m.%Y 00:30"),
        "I.14. Ankomstdato": truth["arrives_on"],
        "I.24. Anslået forsendelsestid (hours)": truth["journey_hours"],
        "Logbog (ja/nej)": pc.if_else(pc.greater(truth["journey_hours"], 8), "Ja", "Nej"),
        "I.30. Commodities": pa.repeat("Sus scrofa", len(truth)),
        "I.27. Quantity": truth["quantity"],
    }
    return {f"animal international movements/Dyr_udfoersel_{YEAR}.xlsx": workbook({"Ark1": rows(columns)})}
