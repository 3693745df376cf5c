"""Pig movements between the world's herds, each in the state of its latest change."""

from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from landbruget.demo.farms import CPR_SHAPED
from landbruget.demo.fvst import Fields, MessageError, Operation, Soap, days_ago, elements, positions, served, tag
from landbruget.demo.service import BadRequestError, Layer
from landbruget.demo.store import View
from landbruget.demo.values import some, text
from landbruget.demo.world import World

NAME = "svineflytning:moves"
PIGS = 15
DAYS = 500
"""How far back the changes go, which is further than a first load."""
YEARLY_MOVES = 1_300_000
BUSY_DAY, BUSY_MOVES = 10, 12


def build(world: World) -> pa.Table:
    """Return the movements. Exports and domestic moves share ids, and one day is busy enough to need paging."""
    random, herds = world.random("svineflytning"), world.layer("chr")
    herds = herds.filter(pc.equal(herds["species_code"], PIGS))
    count = world.scaled(YEARLY_MOVES * DAYS // 365) if world.fields > 20_000 else 150
    changed = random.integers(0, DAYS, count)
    changed[:BUSY_MOVES] = BUSY_DAY
    later = np.arange(count) >= BUSY_MOVES
    export, sender = some(random, later, 0.06), random.integers(len(herds), size=count)
    receiver = herds.take((sender + 1) % len(herds))
    return pa.table(
        {
            "origin": np.where(export, "DEMO", "INDL"),
            "movement_id": np.where(export, np.cumsum(export), np.cumsum(~export)),
            "changed_on": days_ago(changed),
            "deleted": some(random, later, 0.004, floor=3),
            "moved_on": days_ago(changed + random.integers(0, 21, count)),
            "clock": random.integers(0, 24, count) * 100 + random.integers(0, 60, count),
            "sender_chr": herds["chr"].take(sender),
            "sender_herd_number": herds["herd_number"].take(sender),
            "receiver_country": np.where(export, "DE", "DK"),
            "receiver_chr": pc.if_else(export, None, receiver["chr"]),
            "receiver_herd_number": pc.if_else(export, None, receiver["herd_number"]),
            "animals": random.integers(1, 700, count),
            "dead_sows": pa.array(np.ones(count, np.int64), mask=~some(random, ~export, 0.05)),
        }
    )


def moves(world: World) -> pa.Table:
    truth = world.layer("svineflytning")
    return served(
        {
            "Oprindelse": truth["origin"],
            "Handling": pc.if_else(truth["deleted"], "slet", "ret"),
            "Id": truth["movement_id"],
            "changed": truth["changed_on"].cast(pa.int32()).cast(pa.int64()),
            "FlytteTidspunkt/SvineflytDato": truth["moved_on"],
            "FlytteTidspunkt/SvineflytTidspunkt": truth["clock"],
            "Afsender/Landekode": "DK",
            "Afsender/ChrNummer": truth["sender_chr"],
            "Afsender/Ejendom/Adresse": "Demovej 1",
            "Afsender/Ejendom/KommuneNummer": "791",
            "Afsender/BesaetningsNummer": truth["sender_herd_number"],
            "Modtager/Landekode": truth["receiver_country"],
            "Modtager/ChrNummer": truth["receiver_chr"],
            "Modtager/BesaetningsNummer": truth["receiver_herd_number"],
            "AntalDyr/AntalDyrIAlt": truth["animals"],
            "AntalDyr/AntalSoer": truth["dead_sows"],
            "Koeretoej/Forvogn/Landekode": "DK",
            "Koeretoej/Forvogn/RegNr": "DEMO 1",
            "IndberetterLogon": CPR_SHAPED,
            "IndberetningForetaget": text(truth["changed_on"], "T11:39:03.000"),
        }
    )


def changes(fields: Fields, view: View) -> str:
    first, last = (date.fromisoformat(fields[f"RegistreringsDato{end}"]) for end in ("Fra", "Til"))
    if first < date(2012, 6, 1) or not 0 <= (last - first).days < 3:
        raise MessageError("Perioden må højst være 3 dage og tidligst begynde 2012-06-01")
    found = positions(view, NAME, "changed", *((day - date(1970, 1, 1)).days for day in (first, last)))
    start, size = int(fields.get("FraFlytningNr", 1)), 1000 if view.store.world.fields > 20_000 else 5
    page = view.store.rows(NAME).table.take(found[start - 1 : start - 1 + size]).to_pylist()
    # A deletion carries only its identity.
    page = [dict(list(row.items())[:3]) if row["Handling"] == "slet" else row for row in page]
    end, content = start - 1 + len(page), tag("SvineflytningListe", elements("Svineflytning", page))
    more = end < len(found)
    return tag("Response", content, FlereFlytninger=more, FraFlytningNr=start, TilFlytningNr=end, antal=len(page))


def erase(fields: Fields, view: View) -> str:
    raise BadRequestError("The replica offers this operation, as the service does, but writes nothing.")


PERIOD = {"RegistreringsDatoFra": "date", "RegistreringsDatoTil": "date", "FraFlytningNr": "int?"}
OPERATIONS = (
    Operation("listAlleFlytningerIPerioden", "DemoPeriodeRequest", PERIOD, NAME, changes),
    Operation("sletFlytninger", "DemoSletRequest", {}, NAME, erase),
)
LAYERS = [Layer(Soap("ws.fvst.dk/service/SvineflytningWS", OPERATIONS), NAME, moves)]
