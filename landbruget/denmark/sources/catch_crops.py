from landbruget.denmark.publishers import AGRICULTURAL_AGENCY
from landbruget.denmark.regulatory import (
    APPLICANT_ID,
    COMPANY,
    NO_MARKETING,
    Year,
    file_source,
    file_table,
)
from landbruget.engine.spreadsheets import Spreadsheets
from landbruget.schema.columns import Date, Flag, Integer, Number, Text
from landbruget.schema.layouts import Layout
from landbruget.schema.sources import Evidence
from landbruget.schema.tables import Filled

TABLE = file_table(
    "catch_crops",
    "What was declared as catch crops, or as alternatives to them. It does not show what was sown or approved, nor "
    "that the firm has no other catch crops. Before 2022 a row names only a field block. Some rows name no kind.",
    (
        Year("year", "PROD_AAR", doc="The production year.", required=True),
        *COMPANY,
        APPLICANT_ID,
        NO_MARKETING,
        Text("block_id", "MARKBLOKNUMMER", doc="The field block, until 2023."),
        Text("field_number", "MARKNUMMER", doc="The farmer's own label, from 2022."),
        Text("kind", "EAEller Alternativ Type", doc="The catch crop or alternative, in Danish."),
        Number("area_ha", "Areal", doc="As declared. Empty in rows for precision farming alone.", unit="ha"),
        Number("converted_area_ha", "Areal Omregnet Til EA", doc="Converted to catch crops, as stated.", unit="ha"),
        Text("precision_farming", "Præcisions landbrug", doc="0, 1 or 2 from 2022. The file has no legend."),
        Number("precision_area_ha", "Præcisionsareal", doc="Stated with that code, 2022 and 2023.", unit="ha"),
        Text("journal_number", "Journal Nummer", doc="The application, from 2024."),
        Date("received_on", "Modtaget Dato", doc="When the agency got it, from 2024."),
        Integer("crop_code", "Hovedafgrøde", doc="The main crop, from 2024."),
        Number("available_area_ha", "Areal til rådighed for EA", doc="Open to catch crops, from 2024.", unit="ha"),
        Text("catchment", "Kystvand Opland", doc="The coastal catchment, from 2024."),
        Flag("targeted_voluntary", "MR Frivillig Indikator", doc="True if ticked, from 2024."),
        Flag("targeted_mandatory", "Obligatoriske EA Indikator", doc="True if ticked, from 2024."),
        Flag("statutory", "Pligtige Og Husdyr EAIndikator", doc="True if ticked, from 2024."),
        Text("sowing_time", "Så-tidspunkt", doc="As stated, from 2024."),
    ),
    known_by=("year", "cvr", "block_id", "field_number"),
    partition="year",
    expect=(Filled("cvr", 0.5), Filled("area_ha", 0.8)),
    national_rows=56_000,
)

# The number of each form box changes from year to year.
BOXES = {
    r"(a\d+)?indberetefterafgalternativ": "kind",
    r"(a\d+)?faktiskhaudlagteaalternativ": "area_ha",
    r"(a\d+)?indberetplandbrugind": "precision_farming",
    r"(a\d+)?indberetplandbrugareal": "precision_area_ha",
    r"(a\d+)?omregnethamedea": "converted_area_ha",
}

SOURCE = file_source(
    Spreadsheets(TABLE, (Layout(("cvr", "kind", "area_ha"), BOXES),), journal="journal_number"),
    "Catch crops",
    AGRICULTURAL_AGENCY,
    Evidence.REAL_FILE,
    "Only the files of 2020, 2021 and 2023 have been seen. The columns marked as from 2024 rest on their headers, and "
    "that year's `Areal` may be the whole field's.",
)
