"""The figures of a profile: what each is called, its period, and the sources that it rests on."""

from dataclasses import dataclass, replace

from landbruget.denmark.gold import company_environment
from landbruget.denmark.gold.companies import company_finances, company_land, company_workers
from landbruget.denmark.gold.pesticides.companies import MODEL as PESTICIDES
from landbruget.schema.columns import Column, Number
from landbruget.schema.models import Model


@dataclass(frozen=True)
class Figure:
    column: Column
    label: str
    at_least: str | None = None
    at_most: str | None = None
    """The columns that bound it where it is withheld or partly unknown."""

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def is_known(self) -> str:
        """SQL that is true where there is a value or a bound."""
        return f"coalesce({self.name}, {self.at_least or 'NULL'}) IS NOT NULL"


@dataclass(frozen=True)
class Topic:
    """Figures that share a period and sources. The SQL is over a row of `table`."""

    section: str
    sources: tuple[str, ...]
    figures: tuple[Figure, ...]
    period: str = "year::VARCHAR"
    is_part_year: str = "false"
    otherwise: tuple[str, ...] = ()
    """The sources in a year for which `sources` have nothing."""
    table: str = "gold.company_profiles"


def taken(model: Model, **labels: str) -> tuple[Figure, ...]:
    """Columns that keep the name and meaning that they have in the model's table."""
    names = {column.name for column in model.table.columns}
    return tuple(
        Figure(model.table.column(name), label, *((f"{name}_min", f"{name}_max") if f"{name}_min" in names else ()))
        for name, label in labels.items()
    )


def sprayed(**labels: str) -> tuple[Figure, ...]:
    """The columns of `gold.company_pesticides`, which start with `pesticide_` in a profile."""
    columns = {column.name: replace(column, name=f"pesticide_{column.name}") for column in PESTICIDES.table.columns}
    return tuple(
        Figure(
            replace(columns[name], unit=columns[name].unit or "journal rows"),
            label,
            f"pesticide_{name}_at_least" if f"{name}_at_least" in columns else None,
        )
        for name, label in labels.items()
    )


def hectares(**labels: str) -> tuple[Figure, ...]:
    """Areas that `gold.company_environment` has in square metres."""
    table = company_environment.MODEL.table
    return tuple(
        Figure(replace(table.column(name.removesuffix("_ha") + "_m2"), name=name, unit="ha"), label)
        for name, label in labels.items()
    )


def number(name: str, unit: str, label: str, doc: str) -> Figure:
    return Figure(Number(name, doc=doc, unit=unit), label)


LAND, FINANCES, WORKERS = company_land.MODEL, company_finances.MODEL, company_workers.MODEL
FIELDS = "silver.fields"
IN_ZONES = "format('{} fields, latest zones', year)"
PLAN_YEAR = "format('{}-08-01 to {}-07-31', year - 1, year)"

TOPICS = (
    Topic("Land", (FIELDS,), taken(LAND, area_ha="Farmed area", fields="Fields")),
    Topic("Land", (FIELDS, "silver.dagi"), taken(LAND, municipalities="Municipalities farmed in")),
    Topic(
        "Land",
        (FIELDS, "silver.cadastre"),
        taken(LAND, properties="Properties farmed"),
        "format('{} fields, latest cadastre', year)",
    ),
    Topic(
        "Environment",
        (FIELDS, "silver.bnbo"),
        hectares(
            bnbo_ha="In well protection zones (BNBO)",
            bnbo_action_required_ha="In BNBO, action required",
            bnbo_completed_ha="In BNBO, action completed",
        ),
        IN_ZONES,
    ),
    Topic("Environment", (FIELDS, "silver.wetlands"), hectares(wetland_ha="On carbon-rich soil"), IN_ZONES),
    Topic(
        "Environment",
        (FIELDS, "silver.wetlands", "silver.water_projects"),
        (
            *hectares(wetland_in_project_ha="On carbon-rich soil, in a water project"),
            number(
                "wetland_outside_project_ha",
                "ha",
                "On carbon-rich soil, in no water project",
                "`wetland_ha` less `wetland_in_project_ha`.",
            ),
        ),
        IN_ZONES,
    ),
    Topic(
        "Environment",
        ("silver.fertiliser_accounts",),
        (
            number("nitrogen_used_kg_n", "kg N", "Nitrogen used", "All nitrogen used, by its fertiliser account."),
            number("manure_kg_n", "kg N", "Nitrogen in manure used", "Before the share that counts is taken."),
            number("mineral_kg_n", "kg N", "Nitrogen in mineral fertiliser", "Mineral fertiliser used."),
        ),
        "format('the account of {}', year)",
    ),
    Topic(
        "Pesticides",
        ("silver.spray_journals",),
        sprayed(
            treated_area_ha="Treated area", product_kg="Products used, by mass", product_l="Products used, by volume"
        ),
        PLAN_YEAR,
    ),
    Topic(
        "Pesticides",
        ("silver.spray_journals", "silver.pesticide_products"),
        (
            *sprayed(
                active_ingredient_kg="Active substances",
                pfas_kg="Active substances on the PFAS list",
                glyphosate_kg="Glyphosate",
                diquat_kg="Diquat",
                load="Pesticide load",
                load_per_ha="Pesticide load per treated hectare",
            ),
            *(
                number(
                    f"pesticide_{kind.lower()}_load_per_ha",
                    "B/ha",
                    f"Load of {kind} products per treated hectare",
                    f"The load of products with {kind}, divided by `pesticide_treated_area_ha`.",
                )
                for kind in ("PFAS", "glyphosate", "diquat")
            ),
            *sprayed(
                rows_after_deadline="Uses reported after the product's deadline",
                rows_cannot_tell="Uses that the register's dates cannot settle",
            ),
        ),
        PLAN_YEAR,
    ),
    Topic("Subsidies", ("silver.area_subsidies",), taken(FINANCES, basic_payment_ha="Eligible for basic payment")),
    Topic("Subsidies", ("silver.slaughter_premiums",), taken(FINANCES, slaughter_premium_dkk="Slaughter premiums")),
    Topic(
        "Subsidies",
        ("silver.de_minimis",),
        taken(FINANCES, de_minimis_paid_dkk="De minimis aid paid", de_minimis_net_dkk="De minimis aid, net of claims"),
    ),
    Topic("Subsidies", ("silver.project_grants",), taken(FINANCES, project_grants_dkk="Project grants paid")),
    Topic(
        "Accounts",
        ("silver.annual_reports",),
        taken(
            FINANCES, revenue="Revenue", gross_profit="Gross profit", profit="Profit", equity="Equity", assets="Assets"
        ),
        "concat(accounts_from || ' ', 'to ', accounts_to)",
    ),
    Topic(
        "Workers",
        ("silver.company_employees",),
        taken(WORKERS, employees="Employees", full_time_equivalents="Full-time equivalents"),
        "employees_period",
    ),
    Topic("Workers", ("silver.work_permits",), taken(WORKERS, work_permits="Work permits")),
    Topic("Workers", ("silver.worker_injuries",), taken(WORKERS, injuries="Reported injuries")),
    Topic(
        "Workers",
        ("silver.work_inspections",),
        taken(WORKERS, work_decisions="Workplace inspection decisions", immediate_orders="Immediate orders"),
        "work_decisions_from || ' to ' || work_decisions_to",
        "work_decisions_from > make_date(year, 1, 1) OR work_decisions_to < make_date(year, 12, 31)",
    ),
)
TOPIC_OF = {figure.name: topic for topic in TOPICS for figure in topic.figures}
FIGURES = {figure.name: figure for topic in TOPICS for figure in topic.figures}
