from pathlib import Path

from landbruget.denmark.gold.companies.checks import ANTIBIOTICS, CHECKED, OWNERS, WORK_DECISIONS
from landbruget.denmark.gold.companies.totals import Checked
from landbruget.denmark.gold.doubts import DOUBT_MACROS, FIELDS
from landbruget.denmark.gold.pesticides.columns import DOUBTS
from landbruget.runtime.duck import literal
from landbruget.schema.columns import Code, Column, Integer, Number, Text
from landbruget.schema.forms import OWN
from landbruget.schema.models import Model, Sql
from landbruget.schema.tables import Table

JOURNALS = "gold.pesticide_use"
JUDGED_IN_GOLD = {
    JOURNALS: "this.source = 'silver.spray_journals' AND this.row_key = that._source_row",
    "gold.field_environment": "this.row_key = concat_ws(',', that.year, that.field_id)",
    "gold.herd_sizes": "this.row_key = concat_ws(',', that.year, that.chr, that.species_code, that.holder)",
    "gold.animal_movements": "this.row_key = that.move_id",
}


def doubtful_rows_sql(checked: Checked) -> str:
    """Return SQL for the doubtful rows of one table."""
    stated = " ".join(f"WHEN {literal(doubt.reason)} THEN {doubt.stated}" for doubt in checked.doubts)
    texts = ", ".join(f"({literal(d.reason)}, {literal(d.explanation)}, {literal(d.unit)})" for d in checked.doubts)
    return f"""SELECT {literal(checked.table)} AS source, year, file_id || ',' || row_id AS row_key, cvr, cvr_valid,
            doubt_reason, explanation, (CASE doubt_reason {stated} END)::DOUBLE AS stated, unit
        FROM ({checked.query}) JOIN (VALUES {texts}) AS texts(doubt_reason, explanation, unit) USING (doubt_reason)"""


def its_row(source: str, file: str = "file_id") -> str:
    return f"this.source = '{source}' AND this.row_key = that.{file} || ',' || that.row_id"


VIEWS = Sql(
    f"""CREATE TEMP VIEW in_other_sources AS {" UNION ALL ".join(map(doubtful_rows_sql, CHECKED))};
    CREATE TEMP VIEW journal_doubts (doubt_reason, explanation) AS
        VALUES {", ".join(f"({literal(reason)}, {literal(text)})" for reason, text in DOUBTS.items())}"""
)

MODEL = Model(
    Table(
        "gold.doubtful_rows",
        "The rows of all sources that cannot be true as they stand. Silver keeps them, and they are in no firm's "
        "total, lower bound, rate or rank. The slip may be the firm's or the agency's.",
        columns=(
            Code("source", doc="The silver table.", form=OWN),
            Integer("number", doc="Counts the doubtful rows of that table."),
            # It is a hash of cells such as the field number, against which anyone could test a guess.
            Code("row_key", doc="Its key there, or in the gold table that judges it, joined by commas.", personal=True),
            Column("year", "INTEGER", "The year of the profile that it would be in."),
            Code("cvr", doc="The firm. Null if the row has no valid number.", form=OWN),
            Code("doubt_reason", doc="The check that it fails.", form=OWN),
            Text("explanation", doc="The same in words.", form=OWN),
            Number("stated", doc="The value that is doubted.", unit="unit"),
            Text("unit", doc="Its unit.", form=OWN),
        ),
        key=("source", "number"),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=(),
    optional=(*JUDGED_IN_GOLD, *(checked.table for checked in CHECKED), FIELDS, OWNERS),
    steps=(DOUBT_MACROS, VIEWS),
    uses={
        **JUDGED_IN_GOLD,
        **{checked.table: its_row(checked.table) for checked in CHECKED},
        ANTIBIOTICS.table: its_row(ANTIBIOTICS.table, "chr"),
        WORK_DECISIONS.table: its_row(WORK_DECISIONS.table, "p_number"),
        **dict.fromkeys((FIELDS, OWNERS), "false"),
    },
)
