from landbruget.clients.wfs import Wfs
from landbruget.denmark.publishers import AGRICULTURAL_AGENCY, FVM_WFS
from landbruget.engine.feeds import ByTable, Yearly
from landbruget.schema.columns import AREA_HA, POLYGON, YEAR, Code, Column, Date, Integer, Number, Text, row_id
from landbruget.schema.identifiers import CVR, CVR_VALID
from landbruget.schema.sources import UNKNOWN_LICENCE, Cadence, Evidence, Source
from landbruget.schema.tables import Filled, Holds, Table

SHARED = (
    YEAR,
    row_id(POLYGON),
    CVR.read_from("CVR"),
    CVR_VALID,
    Text("field_number", "Marknr", doc="The farmer's own label. A fifth of the rows match no declared field."),
    Text("measure", "Foranstalt", doc="In Danish. Some years have `?` for æ, ø and å, so select by the code."),
    Integer.derived("measure_code", r"try_cast(regexp_extract(measure, '^\d+') AS BIGINT)", doc="Its number, if any."),
    Text("commitment_type", "Tilsagnsty", doc="The kind of commitment, in Danish or as a code."),
    Date("starts_on", "Startdato", doc="First day."),
    Date("ends_on", "Slutdato", doc="Last day."),
    Number("committed_area_ha", "Tilsagnsar", doc="The area under commitment.", unit="ha", required=True),
)
MAPPED = Number("declared_area_ha", "Geometrisk", doc="As mapped.", unit="ha")


def _commitments(scheme: str, aim: str, *own: Column, rows: int, not_measures: str) -> Table:
    return Table(
        f"silver.{scheme}_commitments",
        f"Areas under a multi-year commitment to {aim}. The layers give no amounts.",
        columns=(*SHARED, *own, AREA_HA, POLYGON),
        key=("year", "row_id"),
        number_repeats=True,
        partition="year",
        # The schemes' files are so alike that one could be taken for another.
        expect=(Filled("measure", 0.8), Holds(f"measure_code NOT IN ({not_measures})", "no other scheme's measures")),
        national_rows=rows,
    )


def _layers(name: str) -> Yearly:
    return Yearly(Wfs(FVM_WFS, f"Miljoe_og_oekologitilsagn:{name}_{{year}}", "geojson"))


ORGANIC = _commitments("organic", "organic farming", MAPPED, rows=38_663, not_measures="66, 67")
GRASSLAND = _commitments(
    "grassland",
    "graze or mow grass and nature areas",
    MAPPED,
    Number("grazing_pressure", "Graesnings", doc="From 0 to 1.2; probably livestock units a hectare."),
    rows=30_090,
    not_measures="36, 37",
)
ENVIRONMENTAL = _commitments(
    "environmental",
    "other environmental measures",
    MAPPED.read_from("AREAL_HA"),
    Code("journal_number", "Journalnr", doc="The case, in some years."),
    rows=889,
    not_measures="36, 37, 66, 67",
)

SOURCE = Source(
    name="subsidy_commitments",
    title="Organic, grassland and environmental commitments (Tilsagn)",
    publisher=AGRICULTURAL_AGENCY,
    licence=UNKNOWN_LICENCE,
    evidence=Evidence.PROFILE,
    cadence=Cadence.MONTHLY,
    feed=ByTable(
        {
            ORGANIC: _layers("Tilsagn_til_oekologiske_arealtilskud_2015-2020"),
            GRASSLAND: _layers("Tilsagn_til_pleje_af_graes_2015-2020"),
            ENVIRONMENTAL: _layers("Miljoetilsagn_oevrige_typer"),
        }
    ),
    tables=(ORGANIC, GRASSLAND, ENVIRONMENTAL),
    unconfirmed="What Graesnings measures, and whether later schemes have layers under other names.",
)
