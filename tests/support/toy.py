"""A small source whose responses a test writes straight into bronze."""

import json
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import pyarrow as pa
import shapely

from landbruget.engine.clean import clean
from landbruget.lake.bronze import Manifest, Run
from landbruget.schema.columns import AREA_HA, POLYGON, YEAR, Code, Number, Text
from landbruget.schema.feeds import Feed, Page, Records
from landbruget.schema.identifiers import CVR, CVR_VALID
from landbruget.schema.sources import UNKNOWN_LICENCE, Cadence, Evidence, Source
from landbruget.schema.tables import Table

PLOTS = Table(
    "silver.plots",
    "Plots.",
    (
        YEAR,
        Code("plot", "Nr", doc="The plot.", required=True),
        CVR.read_from("CVR"),
        CVR_VALID,
        Text("remark", "Bemaerkning", doc="Free text."),
        Number("yield_t", "Udbytte", doc="Yield."),
        AREA_HA,
        POLYGON,
    ),
    key=("year", "plot"),
    partition="year",
)


@dataclass(frozen=True)
class JsonRows(Feed):
    urls = ("http://127.0.0.1/",)

    def parts(self, session, context):
        return []

    def read(self, table, page):
        rows = json.loads(page.body)
        names = dict.fromkeys(name for row in rows for name in row if name != "wkt")
        columns = {name: pa.array([row.get(name) for row in rows], pa.string()) for name in names}
        shapes = shapely.to_wkb(shapely.from_wkt([row.get("wkt") for row in rows]))
        return [Records(pa.table({**columns, "_geometry": pa.array(shapes, pa.binary())}), page.crs)]


def toy(table=PLOTS, **changes):
    tables = (replace(table, **changes),)
    return Source("plots", "Plots", "Us", UNKNOWN_LICENCE, Evidence.PROFILE, Cadence.WEEKLY, JsonRows(), tables)


def square(number, size=100):
    x = 500_000 + 200 * number
    return shapely.box(x, 6_200_000, x + size, 6_200_000 + size).wkt


def plot(number, **changes):
    return {"Nr": str(number), "CVR": "12345674", "Udbytte": "1.5", "wkt": square(number), **changes}


def plots(count):
    return [plot(number) for number in range(count)]


def land(lake, *pages, year="2024", complete=True, accept_loss=False, adds=False, crs="EPSG:25832", run=None):
    """Put pages of rows in bronze, as a finished run, and give its id."""
    run = run or Run.start(lake, "plots")
    for number, rows in enumerate(pages):
        run.add(str(number), Page(json.dumps(rows).encode(), "GET /plots", datetime.now(UTC), crs=crs))
    names = [str(number) for number in range(len(pages))]
    run.finish(Manifest(complete, year, names, sum(map(len, pages)), forced=accept_loss, adds=adds))
    return run.id


def load(lake, *pages, source=None, **options):
    (report,) = clean(source or toy(), lake, [land(lake, *pages, **options)])
    return report
