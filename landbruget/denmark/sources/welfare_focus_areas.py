from landbruget.denmark.regulatory import (
    FOOD_AGENCY,
    HERD_NUMBER,
    file_source,
    file_table,
)
from landbruget.engine.spreadsheets import Spreadsheets
from landbruget.schema.columns import Date, Integer, Text
from landbruget.schema.identifiers import CHR
from landbruget.schema.layouts import Layout
from landbruget.schema.sources import Evidence

TABLE = file_table(
    "welfare_focus_areas",
    "The focus areas in each herd's advisory agreement with its vet. They are not violations. The agency's "
    "file repeats some rows, and they are kept.",
    (
        CHR.read_from("CHR nummer", "CHR nr", required=True),
        HERD_NUMBER,
        Text("stated_species", "Dyreart", doc="Such as 15-Svin."),
        Integer.derived(
            "species_code", "try_cast(split_part(stated_species, '-', 1) AS BIGINT)", doc="15 is pigs and 12 cattle."
        ),
        Text("focus_area", "Indsatsområde", doc="In Danish. One value says that none is defined."),
        Text("agreement_type", "SRA aftaletype", doc="The kind of agreement."),
        Date("agreement_from", "SRA startdato", doc="When the agreement began."),
        Date("focus_from", "Indsatsområde startdato", doc="When the focus began."),
        Date("focus_to", "Indsatsområde slutdato", doc="When it ended; null while it lasts."),
    ),
    known_by=("chr", "herd_number", "focus_area", "focus_from"),
    national_rows=38_000,
)

SOURCE = file_source(
    Spreadsheets(TABLE, (Layout(("chr", "focus_area")),)), "Animal welfare focus areas", FOOD_AGENCY, Evidence.REAL_FILE
)
