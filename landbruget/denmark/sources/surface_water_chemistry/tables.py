"""The table of measurements in streams and lakes."""

from dataclasses import replace

from landbruget.denmark.sources.surface_water_chemistry.feed import MEDIA
from landbruget.schema.columns import Code, Flag, Integer, Number, Text, Timestamp, point, row_id
from landbruget.schema.tables import Agrees, Filled, Table

MEDIUM = Code("medium", "Medie", doc="`Vandløb` (stream) or `Sø` (lake). Others are rejected.", required=True)
# The qualifier is required: without it, every detection limit would pass for a finding.
SIGN = replace(Code, parse="CASE WHEN coalesce({}, '=') IN ('=', '<', '<=', '>', '>=') THEN coalesce({}, '=') END")

READ = (
    Code("station_id", "StedID", doc="The station's number. Names repeat.", required=True),
    Text("station_name", "Stedtekst", doc="The station's name."),
    Code("station_type", "Stedtype", doc="The kind of place."),
    replace(MEDIUM, parse=f"CASE WHEN {{}} IN {MEDIA} THEN {{}} END", lenient=True),
    Text("water_body", "Vandområde", doc="The body of water."),
    Timestamp("sampled_at_local", "Dato", doc="As written, which is taken to be Danish time.", required=True),
    Code("substance", "Stofparameter", doc="What was measured.", required=True),
    Integer("substance_code", "ScKode", doc="Its number in the Stancode list."),
    SIGN("qualifier", "Resultat-attribut", doc="`=`, or a sign such as `<` that makes it a limit.", required=True),
    Number("stated_value", "Resultat", doc="The result or, unless `qualifier` is `=`, a limit."),
    Code("unit", "Enhed", doc="The unit of the values and limits. One substance may come in several."),
    Number("detection_limit", "Detektionsgrænse LD", doc="The least that the analysis can detect."),
    Number("quantification_limit", "Kvantifikationsgrænse LQ", doc="The least that it can measure."),
    Code("sample_type", "Prøvetype", doc="Such as `Enkeltprøve`, a single sample."),
    Code("fraction", "Analysefraktion", doc="The fraction that was analysed."),
    Integer("subsample", "Delprøve", doc="The number of the subsample."),
    Code("quality_mark", "Kvalitetsmærke", doc="The level of quality control."),
    Number("depth_m", "Dybde (m)", doc="The depth of the sample.", unit="m"),
    Code("actual_depths_m", "Faktiske dybder (m)", doc="The depths that were sampled, as written.", unit="m"),
    Text("data_owner", "Dataejer", doc="The authority that owns the result."),
    Code("link", "Link", doc="The result's page at the publisher."),
    Number("easting_m", "x-koordinat", doc="In EPSG:25832.", unit="m"),
    Number("northing_m", "y-koordinat", doc="In EPSG:25832.", unit="m"),
)

SURFACE_WATER_CHEMISTRY = Table(
    "silver.surface_water_chemistry",
    "Chemical measurements in streams and lakes, of all substances and not only pesticides.",
    columns=(
        row_id(*READ),
        *READ,
        Number.derived(
            "measured_value",
            "CASE WHEN qualifier = '=' THEN stated_value END",
            doc="The amount found, in `unit`. Null where the result is only a limit.",
        ),
        Flag.derived("is_below_limit", "qualifier IN ('<', '<=')", doc="The result is a limit, not a finding."),
        point("easting_m", "northing_m"),
    ),
    key=("row_id",),
    dated_by="sampled_at_local",
    number_repeats=True,
    expect=(
        Filled("stated_value", 0.9),
        Filled("unit", 0.9),
        Filled("geometry", 0.9),
        Agrees(
            "SELECT count(*) FROM (SELECT 1 FROM this GROUP BY left(row_id, 16) "
            "HAVING min(_bronze_page) <> max(_bronze_page))",
            "SELECT 0",
            "no result is in two downloads or files",
        ),
    ),
)
