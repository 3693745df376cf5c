from dataclasses import replace
from functools import partial

from landbruget.clients.wfs import Wfs
from landbruget.denmark.publishers import ENVIRONMENT_AGENCY, MILJOEGIS
from landbruget.engine.feeds import ByTable
from landbruget.schema.columns import AREA_HA, POLYGON, Code, Column, Flag, Number, Text, geometry
from landbruget.schema.sources import UNKNOWN_LICENCE, Cadence, Evidence, Source
from landbruget.schema.tables import DANISH_WATERS, Reading, Table, Within, unrepeated

YES_OR_DASH = replace(Flag, parse="read_flag(replace({}, '-', 'nej'))")


def _elements(codes: str) -> list[Column]:
    doc = "The status of one quality element, in Danish. Which element the code stands for is unconfirmed."
    return [Text(f"element_{code}_status", f"til_oko_{code}", doc=doc) for code in codes.split()]


def _measures(codes: str) -> list[Column]:
    doc = "A measure is planned. Which measure the code stands for is unconfirmed."
    return [YES_OR_DASH(f"measure_{code}", f"ov_ind_{code}", doc=doc) for code in codes.split()]


def _layer(name: str, page_size: int) -> Wfs:
    url = f"{MILJOEGIS}/vp3_2endelig2025/ows"
    return Wfs(url, f"vp3_2endelig2025:vp3_2e2025_{name}_samlet", sort_by="ogc_fid", page_size=page_size)


WATER_BODY = (
    Code("water_body_id", "ov_id", doc="Such as `DKLAKE1`. Repeats end in ~2, ~3.", required=True),
    Code("agency_id", "mst_id", doc="The agency's own id."),
    Text("name", "ov_navn", doc="The water body's name."),
    Text("category", "ov_kat", doc="Its category, in Danish."),
    Code("type_code", "ov_typ", doc="Its type."),
    Number("stated_size", "ov_stoe", doc="Length or area as stated, in `stated_size_unit`."),
    Code("stated_size_unit", "ov_stoe_en", doc="`km` or `km2`."),
    Text("naturalness", "na_kun_stm", doc="Natural, artificial or heavily modified, in Danish."),
    Code("district_id", "distr_id", doc="The river basin district."),
    Text("district_name", "distr_na", doc="Its name."),
    Code("catchment_id", "ho_id", doc="The main catchment. `DK1.1` and `DK1.10` differ."),
    Text("catchment_name", "ho_na", doc="Its name."),
    Text("ecological_goal", "mal_oko_sm", doc="In Danish."),
    Text("ecological_status", "til_oko_sm", doc="Overall, in Danish. `Ukendt` is unknown.", required=True),
    Text("chemical_goal", "ov_mal_kem", doc="In Danish."),
    Text("chemical_status", "ov_til_kem", doc="In Danish. `Ukendt kemisk tilstand` is unknown."),
    *_elements("bb ms"),
    Text("status_remark", "til_oko_be", doc="A remark on the status."),
    Text("natural_conditions", "ov_ngf", doc="Natural conditions that bear on it."),
    Code("url", "link", doc="Its page on vandplandata.dk."),
    Code("causes_url", "link_aarsag", doc="The page on causes."),
    Code("shortfall_url", "mgl_opf", doc="Probably the page on why it misses its goal."),
)
INLAND = (
    *_elements("fb fk mf"),
    *_measures("res"),
    Text("measure_rbu", "ov_rbu_ind", doc="`Ja`, `Ja Videreført` (carried over), or `-` for no."),
    *(Text(f"municipality_name_{n}", f"kom{n}", doc="A municipality that it lies in.") for n in (1, 2, 3, 4)),
    Code("measures_url", "link_indsats", doc="The page on its measures."),
)
STANDING = (*_elements("fy il ly"), YES_OR_DASH("exemption_4_4n", "ov_oko_4_4n", doc="Exempt, by the plan's code."))
RISKS = (
    Text("chemical_risk", "ov_ris_kem", doc="At risk of missing the chemical goal, in Danish."),
    Text("ecological_risk", "ris_oko_sm", doc="Always `Ingen data`."),
)

waters = partial(
    Table,
    key=("water_body_id",),
    number_repeats=True,
    read=Reading(in_pieces=True),
    expect=(unrepeated("water_body_id"),),
)

LAKES = waters(
    "silver.lakes",
    "The lakes of the river basin plans as revised in 2025, with their goals and status.",
    columns=(
        *WATER_BODY,
        *INLAND,
        *STANDING,
        *_elements("af n p"),
        YES_OR_DASH("exemption_4_5d", "ov_oko_4_5d", doc="Exempt, by the plan's code."),
        AREA_HA,
        POLYGON,
    ),
    national_rows=986,
)
COASTAL_WATERS = waters(
    "silver.coastal_waters",
    "The coastal waters of the river basin plans as revised in 2025, with their goals and status.",
    columns=(*WATER_BODY, *STANDING, *RISKS, *_elements("an"), AREA_HA, POLYGON),
    expect=(unrepeated("water_body_id"), Within(DANISH_WATERS)),
    national_rows=123,
)
STREAMS = waters(
    "silver.streams",
    "The streams of the river basin plans as revised in 2025, as lines, with their goals and status.",
    columns=(
        *WATER_BODY,
        *INLAND,
        *RISKS,
        *_measures("aar dpm faf gen msr okk san"),
        YES_OR_DASH("flag_tsvi", "tsvi_col", doc="A flag of unknown meaning."),
        Text("fish_goal", "mal_oko_fk", doc="`Ingen fiskevandsinteresse` (no fishing interest), or `-`."),
        Code("map_colour", "farvekode", doc="Its colour on the agency's map, 1 to 6."),
        Code("dfi_url", "dfi_data", doc="Probably the page on its physical index."),
        Number.derived("length_km", "ST_Length(geometry) / 1000", doc="Length of the line.", unit="km"),
        geometry("line"),
    ),
    national_rows=6_703,
)

SOURCE = Source(
    name="water_typology",
    title="Lakes, coastal waters and streams in the river basin plans (VP3, revised in 2025)",
    publisher=ENVIRONMENT_AGENCY,
    licence=UNKNOWN_LICENCE,
    evidence=Evidence.OTHER_CLIENTS,
    cadence=Cadence.STATIC,
    # A coastal water follows the whole shore, so its pages are small.
    feed=ByTable({LAKES: _layer("soe", 1000), COASTAL_WATERS: _layer("marin", 25), STREAMS: _layer("vandloeb", 2000)}),
    tables=(LAKES, COASTAL_WATERS, STREAMS),
    unconfirmed="The attributes are those of the plans of 2022. In the revised plans, other clients have read only "
    "ov_id, til_oko_sm and the municipalities. What the codes of elements and measures stand for.",
)
