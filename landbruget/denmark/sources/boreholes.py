from dataclasses import replace

from landbruget.clients.wfs import Wfs
from landbruget.engine.feeds import ByTable
from landbruget.schema.columns import Code, Column, Date, Integer, Number, Text, geometry, row_id
from landbruget.schema.identifiers import MUNICIPALITY_CODE
from landbruget.schema.placeholders import null_for
from landbruget.schema.sources import UNKNOWN_LICENCE, Cadence, Evidence, Source
from landbruget.schema.tables import DANISH_WATERS, Filled, Table, Within

URL = "https://data.geus.dk/geusmap/ows/25832.jsp"
NORTH_SEA_TOO = (-100_000, *DANISH_WATERS[1:])
# BAM, chloridazon, atrazine, two of chloridazon's breakdown products, and TFA.
PESTICIDE = "CASE WHEN substance_code IN (438, 613, 846, 1448, 1534, 2251) AND unit IN ('µg/l', 'μg/l') THEN value END"
SAMPLED = "CASE WHEN year(stated_date) BETWEEN 1850 AND 2099 THEN stated_date END"

UNSPACED = replace(Code, parse="replace({}, ' ', '')")
UNNUMBERED = replace(Text, parse=r"mask_cpr(regexp_replace({}, '^\d+ - ', ''))")
WELL = UNSPACED("well_number", "dgunr", doc="The DGU number without spaces. It is text: `1.100` is not `1.1`.")
WATERWORKS = null_for("0", Integer("waterworks_id", doc="The waterworks, if there is one."))
SUBSTANCE = Integer("substance_code", doc="The substance's number in Jupiter.")
DEPTH = replace(Number, parse=r"read_number(trim({}, 'm. '))")("depth_m", "dybde", doc="The depth.", unit="m")
# Many wells stand in private gardens.
PLACE = replace(geometry("point", required=False), personal=True)


def _result(*, substance: tuple[str, str], value: str, date: str, municipality: str, kind: str) -> tuple[Column, ...]:
    """Return the columns of an analysis, given one layer's attribute names for them."""
    return (
        SUBSTANCE.read_from(substance[0], required=True),
        UNNUMBERED("substance_name", substance[1], doc="In Danish. Metals, pH and temperatures occur too."),
        Number("stated_value", value, doc="As sent, with -9999 for none."),
        Number.derived("value", "nullif(stated_value, -9999)", doc="In `unit`. It may be a detection limit."),
        Code("unit", "enhed", doc="The unit of the value."),
        Number.derived("pesticide_ug_l", PESTICIDE, doc="The value, for six known pesticide residues.", unit="µg/l"),
        Date("stated_date", date, doc="As sent; the years 1 and 2205 occur."),
        Date.derived("sampled_on", SAMPLED, doc="The date of the sample, if it is a possible one."),
        UNNUMBERED("municipality_name", municipality, doc="The municipality."),
        Text("waterworks_type", kind, doc="The kind of waterworks, in Danish."),
        Number("easting_m", "xutm32euref89", doc="As stated, in EPSG:25832.", unit="m", personal=True),
        Number("northing_m", "yutm32euref89", doc="As stated, in EPSG:25832.", unit="m", personal=True),
        PLACE,
    )


BOREHOLES = Table(
    "silver.boreholes",
    "Every borehole in the national well database Jupiter, those at sea included.",
    columns=(
        WELL.read_from("dgunr", required=True),
        WATERWORKS.read_from("anlaegid"),
        null_for("0", MUNICIPALITY_CODE.read_from("komnr")),
        Text("municipality_name", "kommunenavn", doc="The municipality."),
        Text("region_name", "region_tekst", doc="The region."),
        null_for("m.", DEPTH),
        Text("purpose", "formaal_tekst", doc="What it was drilled for, in Danish."),
        Text("borehole_class", "kode_tekst", doc="Water, environment, raw materials or other, in Danish."),
        Code("main_type", "hovedtype", doc="A code such as `VVE` or `MAR`; mostly null."),
        PLACE,
    ),
    key=("well_number",),
    number_repeats=True,
    expect=(Filled("depth_m", 0.5), Filled("geometry", 0.8), Within(NORTH_SEA_TOO)),
    national_rows=442_984,
)

WATERWORKS_ANALYSES = Table(
    "silver.waterworks_analyses",
    "The latest analysis of each waterworks' water for each of 48 substances.",
    columns=(
        row_id(WATERWORKS, SUBSTANCE),
        WATERWORKS.read_from("anlaegid_num", required=True),
        UNNUMBERED("waterworks_name", "anlaeg", doc="A small one may be named after its owner.", personal=True),
        Text("finding", "stof_status", doc="Found now, earlier or never, and against the limit, in Danish."),
        *_result(
            substance=("stofnr_num", "stof"),
            value="maengde_num",
            date="proevedato",
            municipality="kommune",
            kind="virksomhedstype",
        ),
    ),
    key=("row_id",),
    number_repeats=True,
    expect=(Filled("finding", 0.8), Within(NORTH_SEA_TOO)),
)

BOREHOLE_ANALYSES = Table(
    "silver.borehole_analyses",
    "The latest groundwater results of each well. Most are not of pesticides, and a well has many rows.",
    columns=(
        row_id(WELL, SUBSTANCE),
        WELL.read_from("dgu_nr", required=True),
        WATERWORKS.read_from("anlaeg_id"),
        Text("waterworks_name", "anlaegs_navn", doc="A small one may be named after its owner.", personal=True),
        *_result(
            substance=("stofnr", "stof_tekst"),
            value="seneste_analysevaerdi",
            date="dato_seneste_analyse",
            municipality="kommune_navn",
            kind="virksomhedstype_tekst",
        ),
    ),
    key=("row_id",),
    number_repeats=True,
    expect=(Filled("value", 0.5), Filled("sampled_on", 0.5), Within(NORTH_SEA_TOO)),
    national_rows=469_000,
)

SOURCE = Source(
    name="boreholes",
    title="Boreholes and their latest analyses (Jupiter)",
    publisher="GEUS",
    licence=UNKNOWN_LICENCE,
    evidence=Evidence.PROFILE,
    cadence=Cadence.MONTHLY,
    feed=ByTable(
        {
            BOREHOLES: Wfs(URL, "jupiter_boringer_ws", page_size=5000, may_drift=True),
            WATERWORKS_ANALYSES: Wfs(URL, "jupiter_anlaegsanalyser", page_size=5000, may_drift=True),
            BOREHOLE_ANALYSES: Wfs(URL, "mc_analyse", page_size=5000, may_drift=True),
        }
    ),
    tables=(BOREHOLES, WATERWORKS_ANALYSES, BOREHOLE_ANALYSES),
    unconfirmed="The layers have more attributes than these, and may not page in a stable order.",
)
