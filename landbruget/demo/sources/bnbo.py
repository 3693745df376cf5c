"""Protection zones around drinking-water wells, from Danmarks Miljøportal."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from landbruget.demo import shapes
from landbruget.demo.land import land
from landbruget.demo.service import Layer, wire
from landbruget.demo.values import apportion, constant, draw, moments, pick, runs, text, uuids, with_gaps
from landbruget.demo.wfs import GeoServer
from landbruget.demo.world import World

STATUSES = {
    "Ikke gennemgået (default værdi)": 15,
    "Ingen erhvervsmæssig anvendelse af pesticider": 25,
    "Gennemgået, indsats ikke nødvendig": 12,
    "Gennemgået, indsats nødvendig": 30,
    "Frivillig aftale tilbudt (UDGÅET)": 6,
    "Indsats gennemført": 12,
}
"""In the order of their codes."""
# The code of a proposal is unconfirmed.
LEGAL_STATES = (
    (3, "Gældende / Vedtaget", 85),
    (4, "Ikke gældende / Aflyst", 7),
    (1, "Forslag", 5),
    (0, "Ukendt", 3),
)
THEME = "Kommunernes status for boringsnære beskyttelsesområder (BNBO)"


def build(world: World) -> pa.Table:
    """Return the protection zones. Wells stand in groups, so their zones overlap."""
    random = world.random("bnbo")
    count = world.scaled(5_400, floor=min(40, max(12, world.fields // 20)))
    works, _ = runs(apportion(count, random.exponential(size=count // 2)))
    centres = world.once(land).spots(random, count // 2)[works] + random.normal(0, 55, (count, 2))
    radii = random.lognormal(np.log(130), 0.45, count)
    zones = shapely.polygons(shapes.blob_rings(random, centres, radii, random.integers(60, 360, count), 0.4))
    status = draw(random, list(STATUSES.values()), count)
    codes, states, weights = zip(*LEGAL_STATES, strict=True)
    legal = draw(random, weights, count)
    return pa.table(
        {
            "zone_id": uuids(random, count),
            "version_id": uuids(random, count),
            "status_code": status.astype(np.int32),
            "status": pa.array(list(STATUSES)).take(status),
            "legal_status_code": np.array(codes, np.int32)[legal],
            "legal_status": pa.array(states).take(legal),
            "well_number": text("999.", np.arange(count) + 1),
            "intake": with_gaps(random, random.integers(1, 4, count, np.int32), 0.07),
            "waterworks_id": text(works + 900_000),
            "waterworks_name": text("Demo Vandværk ", works + 1),
            "created_at": moments(random, "2020-01-01", "2023-01-01", count),
            "revised_at": moments(random, "2023-01-01", "2026-01-01", count),
            "changed_at": with_gaps(random, moments(random, "2021-01-01", "2026-01-01", count), 0.13),
            "area_m2": shapely.area(zones),
            "geometry": shapes.wkb(zones),
        }
    ).sort_by("version_id")


def status_bnbo(world: World) -> pa.Table:
    """Return the served layer. The real names' letter case is unconfirmed, so it is mixed to test the reader."""
    truth, random = world.layer("bnbo"), world.random("bnbo on the wire")
    count = len(truth)
    origin = pick(random, {"Modelberegning": 60, "Ikke udfyldt": 14, None: 26}, count)
    return wire(
        truth,
        {
            "Temakode": constant(2142, count),
            "Temanavn": constant(THEME, count),
            "Objekt_id": "zone_id",
            "Version_id": "version_id",
            "Systid_fra": "revised_at",
            "Oprettet": "created_at",
            "Oprindkode": pc.if_else(pc.equal(origin, "Modelberegning"), 5, 0),
            "Oprindelse": origin,
            "Statuskode": "legal_status_code",
            "Status": "legal_status",
            "Off_kode": constant(1, count),
            "Offentlig": constant("Synlig for alle", count),
            "CVR_kode": constant("99999993", count),
            "CVR_navn": constant("Demo Styrelse", count),
            "Bruger_id": uuids(random, count),
            "Shape_area": pc.round(truth["area_m2"], 2),
            "Shape_length": constant(0.0, count),
            "Status_bnbo_kode": "status_code",
            "Status_bnbo": "status",
            "datoaend": "changed_at",
            "dgunr": "well_number",
            "indtagsnr": "intake",
            "anlaegid": "waterworks_id",
            "anlaegsnav": "waterworks_name",
            "kommunenav": pick(random, {"Demo Kommune": 3, "Demo kommune": 1}, count),
            "bek": with_gaps(random, text(random.integers(103_000, 103_010, count)), 0.03),
        },
    )


LAYERS = [
    Layer(
        GeoServer("arealeditering-dist-geo.miljoeportal.dk/geoserver/wfs"),
        "dai:status_bnbo",
        status_bnbo,
        geometry_name="Shape",
    )
]
