from pathlib import Path

from landbruget.denmark.gold.companies.checks import WORK_DECISIONS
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


def year_of(table: Table) -> str:
    """Return SQL for the year of the profile that the row `that` belongs to."""
    return {"year": "that.year", "plan_year": "that.plan_year + 1", None: "NULL::INTEGER"}[table.year_column]


def its_rows(source: str, year: str) -> str:
    return f"this.source = '{source}' AND this.year IS NOT DISTINCT FROM {year}"


STATED = " UNION ALL ".join(
    f"SELECT {literal(table.name)}, {year_of(table)}, cvr_valid, 1 FROM {table.name} AS that" for table in NAMING_FIRMS
)
USES = {
    **{table.name: its_rows(table.name, year_of(table)) for table in NAMING_FIRMS},
    "gold.herd_sizes": its_rows("silver.herds", "that.year"),
    "gold.animal_movements": "this.year = year(that.moved_on) AND "
    "this.source = if(that.species_code = 15, 'silver.svineflytning', 'silver.cattle_stays')",
    "silver.environmental_sites": "this.source = 'silver.environmental_sites'",
    "silver.work_inspections": its_rows("silver.work_inspections", "year(that.decided_on)"),
    "gold.livestock_sites": "false",
    "silver.production_unit_owners": "false",
}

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
    optional=tuple(USES),
    steps=(
        Sql(f"CREATE TEMP VIEW stated (source, year, has_firm, weight) AS {STATED}"),
        Sql(f"CREATE TEMP VIEW decisions AS {WORK_DECISIONS.query}"),
    ),
    uses=USES,
)
