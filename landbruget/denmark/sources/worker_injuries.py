from landbruget.denmark.regulatory import (
    COMPANY,
    POOLED,
    Year,
    count_columns,
    file_source,
    file_table,
)
from landbruget.engine.spreadsheets import Spreadsheets
from landbruget.schema.layouts import Layout
from landbruget.schema.sources import Evidence
from landbruget.schema.tables import Holds

TABLE = file_table(
    "worker_injuries",
    "Reported injuries at work, by company and year. A year that the agency left empty has no row.",
    (
        Year("year", "År", doc="The year of the injuries.", required=True),
        *COMPANY,
        POOLED,
        *count_columns("injuries", "The number reported."),
    ),
    known_by=("year", "cvr"),
    ignore=("i alt",),
    # Any pivot of companies by year has these headers.
    expect=(Holds("injuries < 1000 OR pooled", "the figures are counts of injuries"),),
    national_rows=1_000,
)

SOURCE = file_source(
    Spreadsheets(
        TABLE,
        (
            Layout(("cvr",), by_year="stated", marks=("skadeart",), detail=True),
            Layout(("cvr",), by_year="stated", marks=("ialt",)),
        ),
    ),
    "Injuries at work",
    "Arbejdstilsynet",
    Evidence.PROFILE,
    "That `<5` never stands for none.",
)
