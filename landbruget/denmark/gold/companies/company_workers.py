from pathlib import Path

from landbruget.denmark.gold.companies import checks
from landbruget.denmark.gold.companies.keys import CALENDAR_YEAR, FIRM, SAME_FIRM, SAME_FIRM_AND_YEAR
from landbruget.denmark.gold.companies.totals import lacking
from landbruget.denmark.gold.sums import WHOLE_SUM, sum_gate, with_bound
from landbruget.schema.columns import Column, Date, Integer, Number, Text
from landbruget.schema.forms import OWN
from landbruget.schema.models import Model, Sql
from landbruget.schema.tables import Table


def count_columns(name: str, what: str, unit: str) -> tuple[Column, ...]:
    return (
        Integer(name, doc=f"{what} Null where only a range is known.", unit=unit),
        Integer(f"{name}_min", doc="The least that it can be.", unit=unit),
        Integer(f"{name}_max", doc="The most that it can be. Null if a row is doubtful or rejected.", unit=unit),
    )


OF_FIRMS = "WHERE cvr_valid AND pooled IS NOT TRUE AND year IS NOT NULL"
CHECKED = Sql(f"""
    CREATE TEMP VIEW checked_permits AS {checks.WORK_PERMITS.query};
    CREATE TEMP TABLE attributed AS FROM ({checks.WORK_DECISIONS.query}) WHERE cvr_valid""")
LACKING = Sql(
    ";".join(
        f"CREATE TEMP VIEW lacking_{name} AS {lacking(f'silver.{name}', f'silver.{name} WHERE cvr_valid')}"
        for name in ("work_permits", "worker_injuries")
    )
)

MODEL = Model(
    Table(
        "gold.company_workers",
        "Each company's employees, work permits, injuries and workplace decisions in a year. "
        "Rows that pool several firms are left out, and so are nationalities.",
        columns=(
            FIRM,
            CALENDAR_YEAR,
            *count_columns("employees", "Persons employed in `employees_period`.", "persons"),
            Number("full_time_equivalents", doc="Their work.", unit="full-time jobs"),
            Text(
                "employees_period",
                doc="The year, or without a yearly figure its last quarter or month with one.",
                form=OWN,
            ),
            *count_columns("work_permits", "Work permits given.", "permits"),
            *count_columns("injuries", "Injuries at work that were reported.", "injuries"),
            *with_bound(
                Integer("work_decisions", doc="Decisions on the workplaces that it owned on the day.", unit="decisions")
            ),
            *with_bound(
                Integer("immediate_orders", doc="The immediate orders (strakspåbud) among them.", unit="decisions")
            ),
            Integer("work_decisions_appealed", doc="Those that had been appealed when exported.", unit="decisions"),
            Date("work_decisions_from", doc="The first day of the year that the exports of decisions reach."),
            Date("work_decisions_to", doc="The last such day."),
            Column("_decisions", "VARCHAR[]", "The `row_id` of each decision."),
            Column("_units", "VARCHAR[]", "The `p_number` of each unit with a decision."),
        ),
        key=("cvr", "year"),
        expect=(
            sum_gate("injuries_min", "injuries_min", f"silver.worker_injuries {OF_FIRMS}", by="cvr, year"),
            sum_gate(
                "work_permits_min",
                "permits_min",
                f"checked_permits {OF_FIRMS} AND doubt_reason IS NULL",
                by="cvr, year",
            ),
            sum_gate(
                "work_decisions_at_least",
                "decisions",
                "attributed WHERE doubt_reason IS NULL",
                says="work_decisions adds up to its source's total",
            ),
        ),
        may_be_empty=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=(),
    optional=(
        "silver.company_employees",
        "silver.work_permits",
        "silver.worker_injuries",
        "silver.work_inspections",
        "silver.production_unit_owners",
    ),
    steps=(WHOLE_SUM, CHECKED, LACKING),
    uses={
        "silver.company_employees": SAME_FIRM_AND_YEAR,
        "silver.work_permits": SAME_FIRM_AND_YEAR,
        "silver.worker_injuries": SAME_FIRM_AND_YEAR,
        "silver.work_inspections": "list_contains(this._decisions, that.row_id)",
        "silver.production_unit_owners": f"{SAME_FIRM} AND list_contains(this._units, that.p_number)",
    },
)
