from pathlib import Path

from landbruget.denmark.sources import SOURCES
from landbruget.runtime.duck import literal
from landbruget.schema.columns import Code, Column, Integer, Number
from landbruget.schema.forms import OWN
from landbruget.schema.identifiers import CVR_VALID
from landbruget.schema.models import Model, Sql
from landbruget.schema.tables import Holds, Table

# These are looked up by number, or get their firm in another way, so their own column would mislead.
COUNTED_OTHERWISE = ("companies", "chr", "environmental_permits")
NAMING_FIRMS = tuple(
    table
    for source in SOURCES
    for table in source.tables
    if CVR_VALID in table.columns and (source.name not in COUNTED_OTHERWISE or table.name == "silver.antibiotic_use")
)
OTHERS = (
    "gold.herd_sizes",
    "gold.animal_movements",
    "gold.livestock_sites",
    "silver.environmental_sites",
    "silver.work_inspections",
    "silver.production_unit_owners",
)


def year_of(table: Table) -> str:
    """SQL for the year of the profile that a row of the table belongs to."""
    names = {column.name for column in table.columns}
    return "year" if "year" in names else "plan_year + 1" if "plan_year" in names else "NULL::INTEGER"


STATED = " UNION ALL ".join(
    f"SELECT {literal(table.name)}, {year_of(table)}, cvr_valid, 1 FROM {table.name}" for table in NAMING_FIRMS
)
INPUTS = (*(table.name for table in NAMING_FIRMS), *OTHERS)

MODEL = Model(
    Table(
        "gold.cvr_coverage",
        "How many of each source's rows belong to no firm, for want of a valid CVR. They are in no total by firm, "
        "and any of them may be a named firm's. Quote the share beside such a total.",
        columns=(
            Code("source", doc="The silver table.", form=OWN),
            Code("period", doc="The year, or `undated`.", form=OWN),
            Column("year", "INTEGER", "The year of the profiles. Null for rows that have none."),
            Integer("source_rows", doc="Its rows of that year."),
            Integer("rows_without_cvr", doc="Those that belong to no firm."),
            Number("share_without_cvr", doc="Their share, from 0 to 1."),
        ),
        key=("source", "period"),
        expect=(Holds("share_without_cvr BETWEEN 0 AND 1", "the rows without a CVR are among the rows"),),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=(),
    optional=INPUTS,
    steps=(Sql(f"CREATE TEMP VIEW stated (source, year, has_firm, weight) AS {STATED}"),),
    # A count rests on a whole table, and a trace shows only rows that gave a value.
    uses=dict.fromkeys(INPUTS, "false"),
)
