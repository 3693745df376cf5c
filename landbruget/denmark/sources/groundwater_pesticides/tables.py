"""The table of yearly mean levels in groundwater."""

from dataclasses import replace

from landbruget.denmark.sources.boreholes import WELL
from landbruget.schema.columns import LAYER, Code, Flag, Integer, Number, point
from landbruget.schema.tables import Filled, Table

PLAUSIBLE_YEAR = replace(Integer, parse="CASE WHEN read_integer({}) BETWEEN 1950 AND 2099 THEN read_integer({}) END")
MEAN_ID = (
    "concat(borehole_id, '/', intake_id, '/', year, '/', coalesce(substance_code::VARCHAR, short_name, substance))"
)
IS_SUM = r"regexp_matches(concat(' / ', short_name, ' / ', substance), '(?i) / sum\b')"
NEVER_SEEN = (
    "INDTAGSNR",
    "LOOP",
    "GVMAG",
    "GVF",
    "EUNAME",
    "wellSpring",
    "chemicalMonitoring",
    "investigativeMonitoring",
    "surveillanceMonitoring",
    "quantitativeMonitoring",
)

GROUNDWATER_PESTICIDES = Table(
    "silver.groundwater_pesticides",
    "Yearly mean levels of pesticides and PFAS in groundwater, by intake and substance. A mean above zero is not a "
    "finding: results below the detection limit seem to be replaced by small values such as 0.015, and are unmarked.",
    columns=(
        replace(LAYER, doc="The file: `pesticides` or `pfas`."),
        Code.derived("mean_id", MEAN_ID, doc="Borehole, intake, year and substance. Repeats end in ~2, ~3."),
        Integer("borehole_id", "BORID", doc="The borehole's number in Jupiter.", required=True),
        Integer("intake_id", "INDTAGSID", doc="The intake of the borehole."),
        WELL.read_from("DGUNR"),
        PLAUSIBLE_YEAR(
            "year", "PROEVEAAR", doc="The year of the samples. Placeholders such as 1899 are rejected.", required=True
        ),
        Integer("substance_code", "STOFKODE", doc="The substance's number in Jupiter. The PFAS file has none."),
        Code("substance", "STOFNAVN", doc="The substance."),
        Code("short_name", "KORT_NAVN", doc="The substance's short name, by which PFAS are told apart."),
        Code("substance_group", "GROUP", doc="The group of substances."),
        Code("cas_number", "CASNUMBER", doc="The substance's CAS number."),
        Flag.derived("is_sum", IS_SUM, doc="A total of other rows. Leave it out when adding substances."),
        Number("stated_mean", "AM", doc="The mean in the unit of `unit_code`."),
        Integer("unit_code", "ENHED", doc="20 is taken to be µg/l. What the others mean is unknown."),
        Number.derived(
            "mean_ug_l",
            "CASE WHEN unit_code = 20 THEN stated_mean END",
            doc="The mean, or null if its unit is unknown. It may be a substitute for a result below the limit.",
            unit="µg/l",
        ),
        Code("site_type", "DATATYPE", doc="Such as `GRUMO` (national monitoring), `VF` (water supply) or `DEPOT`."),
        Flag.derived("is_depot", "site_type = 'DEPOT'", doc="Seemingly a contaminated site, which skews statistics."),
        Number("borehole_depth_m", "BORINGSDYBDE", doc="The borehole's depth.", unit="m"),
        Number("ground_level_m", "TERRAENKOTE", doc="The height of the ground.", unit="m"),
        Number("intake_top_m", "INDTAG_TOP", doc="The top of the screen. Some are negative.", unit="m"),
        Number("intake_bottom_m", "INDTAG_BUND", doc="The bottom of the screen.", unit="m"),
        Code("redox_type", "REDOXVANDTYPE", doc="The water's redox type, a letter."),
        Code("eu_programme", "euProgrammeCode", doc="The programme under which it is reported to the EU."),
        Code("eu_site_code", "euMonitoringSiteCode", doc="The intake's code in that reporting."),
        Code("groundwater_body", "Grundvandsforekomst", doc="The body of groundwater."),
        Number("easting_m", "XUTM32EUREF89", doc="In EPSG:25832.", unit="m", personal=True),
        Number("northing_m", "YUTM32EUREF89", doc="In EPSG:25832.", unit="m", personal=True),
        replace(point("easting_m", "northing_m"), personal=True),
    ),
    key=("layer", "mean_id"),
    partition="layer",
    number_repeats=True,
    ignore=("Depth", "BORID_INDTAGSID", *NEVER_SEEN),
    expect=(
        Filled("mean_ug_l", 0.8),
        Filled("geometry", 0.8),
        Filled("site_type", 0.8),
        Filled("substance_code", 0.95, where="layer = 'pesticides'"),
        Filled("short_name", 0.95, where="layer = 'pfas'"),
    ),
    national_rows=4_620_000,
)
