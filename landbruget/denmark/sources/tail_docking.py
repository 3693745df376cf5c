from landbruget.denmark.regulatory import (
    FOOD_AGENCY,
    HERD_NUMBER,
    file_source,
    file_table,
)
from landbruget.engine.spreadsheets import Spreadsheets
from landbruget.schema.columns import Date, Text
from landbruget.schema.identifiers import CHR
from landbruget.schema.layouts import Layout
from landbruget.schema.sources import Evidence

TABLE = file_table(
    "tail_docking",
    "The inspections of pig herds in the campaign on tail docking.",
    (
        Text("inspection_id", "dikonoegle", doc="The inspection's key in the agency's system."),
        CHR.read_from("chrnr", "CHR nummer", required=True),
        HERD_NUMBER,
        Date("inspected_on", "dato_kontrol", doc="The day of the inspection."),
        Text("criterion", "kontrol_kriterie", doc="Why the herd was chosen."),
        Text("case_number", "esdh_sags_nr", doc="The agency's case."),
        Text("result", "resultat_samlet_pr_diko_opgave", doc="The overall result, in Danish."),
    ),
    known_by=("inspection_id", "chr", "inspected_on"),
    national_rows=400,
)

SOURCE = file_source(
    Spreadsheets(TABLE, (Layout(("inspection_id", "chr", "result")),), numbered_by=("inspection_id",)),
    "Tail docking inspections",
    FOOD_AGENCY,
    Evidence.PROFILE,
    "Other campaigns may come in the same layout, and would be taken for this one.",
)
