from landbruget.denmark.publishers import AGRICULTURAL_AGENCY
from landbruget.denmark.regulatory import (
    COMPANY,
    Year,
    file_source,
    file_table,
)
from landbruget.engine.spreadsheets import Spreadsheets
from landbruget.schema.columns import Number, Text
from landbruget.schema.layouts import Layout
from landbruget.schema.sources import Evidence
from landbruget.schema.tables import Filled

SCHEMES = {
    "GRUNDBET": "basic payment",
    "BIOVP": "varied crop production",
    "BIOBOB": "biodiversity and sustainability",
    "BIOEMA": "extensive use with mowing",
    "BIOEMS": "environment and climate friendly grass",
    "BIOOEABASIS": "organic area support",
    "BIOOEAFB": "the organic supplement for fruit and berries",
    "BIOOEAOM": "the organic supplement for conversion",
    "BIOOEAREDUK": "the organic supplement for less nitrogen",
    "OESTOETTE": "island support",
    "STIVEKARTOF": "starch potatoes",
}
"""Each scheme's code in the headers, and its name in the agency's legend."""
STAGES = {"applied": ("ansoegtha", "Applied for"), "eligible": ("tilskudsberetha", "Found eligible")}

TABLE = file_table(
    "area_subsidies",
    "The area of each field that was applied for and found eligible, by scheme. It holds no amounts, and one "
    "hectare can be in several schemes.",
    (
        Year("year", "PROD_AAR", doc="The year of application.", required=True),
        *COMPANY,
        Text("block_id", "markbloknummer", doc="The field block."),
        Text("field_number", "marknummer", doc="The farmer's own label."),
        Text("crop", "afg_kode_navn", doc="The crop's code and name."),
        Number("area_ha", "imkareal", doc="As mapped.", unit="ha"),
        *(
            Number(f"{scheme.lower()}_{stage}_ha", f"{header}_{scheme}", doc=f"{doc} under {scheme}.", unit="ha")
            for scheme in SCHEMES
            for stage, (header, doc) in STAGES.items()
        ),
    ),
    known_by=("year", "cvr", "block_id", "field_number"),
    partition="year",
    expect=(Filled("cvr", 0.5),),
    national_rows=554_000,
)

SOURCE = file_source(
    Spreadsheets(TABLE, (Layout(("cvr", "field_number", "area_ha", "grundbet_applied_ha")),)),
    "Area subsidies by field",
    AGRICULTURAL_AGENCY,
    Evidence.PROFILE,
    "One of its 28 columns, and the header of the CVR.",
)
