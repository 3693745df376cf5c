"""Inspections of tail docking in pig herds."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from landbruget.demo.documents import rows, workbook
from landbruget.demo.values import days, padded, pick, text
from landbruget.demo.world import World

YEAR = World.years[-2]


def build(world: World) -> pa.Table:
    random, herds, count = world.random("tail_docking"), world.layer("chr"), world.scaled(395, 4)
    herds = herds.filter(pc.equal(herds["species_code"], 15))
    herds = herds.take(random.integers(len(herds), size=count))
    return pa.table(
        {
            "inspection_id": text(np.arange(count) + 700_000),
            "chr": padded(herds["chr"], 6),
            "herd_number": herds["herd_number"],
            "inspected_on": days(random, YEAR, count),
            "result": pick(random, {"Ingen anmærkninger": 3, "Indskærpelse": 1}, count),
        }
    )


def files(world: World) -> dict[str, bytes]:
    truth = world.layer("tail_docking")
    columns = {
        "DIKOnøgle": truth["inspection_id"].cast(pa.int64()),
        "CHRnr": truth["chr"].cast(pa.int64()),
        "Besætningnr": truth["herd_number"],
        "Dato kontrol": truth["inspected_on"],
        "Kontrol kriterie": pa.repeat("Kampagne", len(truth)),
        "ESDH sags nr": text("DEMO-", truth["inspection_id"]),
        "Resultat samlet pr. DIKO opgave": truth["result"],
    }
    name = f"pig tail cutting/Datatraek.halekuperingskampagne.{YEAR}.til.udlevering.xlsx"
    return {name: workbook({"Ark1": rows(columns)})}
