"""Focus areas in herds' advisory agreements, with an exact repeat and some that have not ended."""

import pyarrow as pa
import pyarrow.compute as pc

from landbruget.demo.documents import rows, workbook
from landbruget.demo.values import days, padded, pick, with_gaps
from landbruget.demo.world import World

AREAS = {"Halebid": 3, "Dødelighed": 3, "Øresår": 1, "Der er ikke defineret indsatsområde": 2}


def build(world: World) -> pa.Table:
    random, herds, count = world.random("welfare_focus_areas"), world.layer("chr"), world.scaled(38_248, 12)
    herds = herds.filter(pc.is_in(herds["species_code"], pa.array([12, 15])))
    herds = herds.take(random.integers(len(herds), size=count))
    table = pa.table(
        {
            "chr": padded(herds["chr"], 6),
            "herd_number": herds["herd_number"],
            "species_code": herds["species_code"],
            "focus_area": pick(random, AREAS, count),
            "focus_from": days(random, World.years[0], count),
            "focus_to": with_gaps(random, days(random, World.years[1], count), 0.25),
        }
    )
    return table.take([*range(count), 0])


def files(world: World) -> dict[str, bytes]:
    truth = world.layer("welfare_focus_areas")
    columns = {
        "Besætningsnummer": truth["herd_number"],
        "CHR nummer": truth["chr"].cast(pa.int64()),
        "Dyreart": pc.if_else(pc.equal(truth["species_code"], 15), "15-Svin", "12-Kvæg"),
        "Indsatsområde": truth["focus_area"],
        "SRA aftaletype": pa.repeat("Tilvalgsmodul", len(truth)),
        "SRA startdato": truth["focus_from"],
        "Indsatsområde startdato": truth["focus_from"],
        "Indsatsområde slutdato": truth["focus_to"],
    }
    return {"animal welfare/Dyrevelfaerd_indsatsomraader.xlsx": workbook({"Indsatsområder tilrettes": rows(columns)})}
