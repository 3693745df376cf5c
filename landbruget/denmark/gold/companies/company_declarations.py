from pathlib import Path

from landbruget.denmark.gold.companies import checks, totals
from landbruget.denmark.gold.companies.keys import CALENDAR_YEAR, FIRM, SAME_FIRM_AND_YEAR
from landbruget.denmark.gold.companies.totals import Checked, Sum, Totals
from landbruget.denmark.gold.doubts import FIELDS
from landbruget.schema.columns import Number
from landbruget.schema.models import Model
from landbruget.schema.tables import Table


def once(part: str, *same: str) -> str:
    """Return SQL for a row's contribution, counting only once the rows of a firm and year that are equal in `same`."""
    return f"if(row_number() OVER (PARTITION BY cvr, year, {', '.join(same)}) = 1, {part}, 0)"


def box(name: str, source: str, doc: str) -> Sum:
    """Return the sum of one box on the fertiliser account's form."""
    return Sum(Number(name, doc=doc, unit="kg N"), f"if(is_repeat, 0, {source})", f"{source} IS NOT NULL")


def area_totals(table: str, name: str, doc: str) -> Totals:
    """Return the total area of a firm's shapes in a map. An outline listed under two measures counts once."""
    area = Sum(Number(name, doc=doc, unit="ha"), once("area_ha", "hash(ST_AsWKB(geometry))", "area_ha"))
    return Totals(table, Checked(f"silver.{table}"), (area,))


# A row for precision farming alone has no such area, and a row that names no kind counts for nothing.
LAID_OUT = "coalesce(area_ha, if(precision_area_ha NOTNULL AND (kind ISNULL OR kind ILIKE 'frameld%'), 0, NULL))"
CONVERTED = "coalesce(converted_area_ha, if(kind IS NULL AND coalesce(precision_area_ha, 0) = 0, 0, NULL))"
# An empty box is 0 if the boxes that are filled in add up to all the nitrogen used. A negative one is a transfer.
APPLIED = """CASE
    WHEN least(mineral_kg_n, manure_kg_n, other_organic_kg_n) < 0 THEN NULL
    WHEN (manure_kg_n NOTNULL OR coalesce(manure_counted_kg_n, 0) = 0)
        AND (other_organic_kg_n NOTNULL OR coalesce(other_organic_counted_kg_n, 0) = 0)
        AND abs(used_kg_n - coalesce(list_sum([mineral_kg_n, manure_counted_kg_n, other_organic_counted_kg_n]), 0)) <= 2
    THEN coalesce(list_sum([mineral_kg_n, manure_kg_n, other_organic_kg_n]), 0)
    ELSE mineral_kg_n + manure_kg_n + other_organic_kg_n END"""
PLANNED_FIELD = ("field_number", "crop_code", "area_ha", "quota_kg_n")

TOTALS = (
    Totals(
        "catch_crops",
        checks.CATCH_CROPS,
        (
            Sum(
                Number(
                    "catch_crop_declared_ha",
                    doc="All the area in its catch crop declaration, with alternatives such as early sowing. "
                    "It was declared, not inspected, and the firm may have other catch crops.",
                    unit="ha",
                ),
                LAID_OUT,
            ),
            Sum(
                Number("catch_crop_ha", doc="The part whose kind is a catch crop (efterafgrøder).", unit="ha"),
                "if(kind ILIKE '%efterafgr%', area_ha, 0)",
            ),
            Sum(
                Number("catch_crop_converted_ha", doc="What all of it counts for as catch crops.", unit="ha"),
                CONVERTED,
                "converted_area_ha IS NOT NULL",
            ),
        ),
        lists_every_applicant=True,
    ),
    Totals(
        "accounts",
        checks.FERTILISER_ACCOUNTS,
        (
            Sum(
                Number("nitrogen_used_kg_n", doc="All nitrogen used, by its fertiliser account.", unit="kg N"),
                "if(is_repeat, 0, used_kg_n)",
            ),
            Sum(
                Number("account_area_ha", doc="The whole area in the same account.", unit="ha"),
                "if(is_repeat, 0, area_ha)",
                "area_ha IS NOT NULL",
            ),
            box("manure_kg_n", "manure_kg_n", "Manure used, before the share that counts is taken."),
            box("mineral_kg_n", "mineral_kg_n", "Mineral fertiliser used."),
            box("applied_kg_n", f"({APPLIED})", "Mineral fertiliser, manure and other organic fertiliser used."),
            box("nitrogen_quota_kg_n", "corrected_quota_kg_n", "The account's quota, after corrections."),
        ),
    ),
    Totals(
        "plans",
        checks.FIELD_PLANS,
        (
            Sum(
                Number("planned_area_ha", doc="The fields in its fertiliser plan.", unit="ha"),
                once("area_ha", *PLANNED_FIELD),
            ),
            Sum(
                Number("planned_quota_kg_n", doc="The nitrogen quotas of those fields.", unit="kg N"),
                once("quota_kg_n", *PLANNED_FIELD),
                "quota_kg_n IS NOT NULL",
            ),
        ),
    ),
    area_totals("organic_commitments", "organic_commitment_ha", "Under a commitment to organic farming."),
    area_totals("grassland_commitments", "grassland_commitment_ha", "Under a commitment to graze or mow."),
    area_totals("environmental_commitments", "environmental_commitment_ha", "Under other environmental commitments."),
    area_totals("small_biotopes", "small_biotope_ha", "The small biotopes that it declared."),
)
SOURCES = tuple(each.source.table for each in TOTALS)

MODEL = Model(
    Table(
        "gold.company_declarations",
        "What each company declared in a year: catch crops, fertiliser, commitments and small biotopes.",
        columns=(FIRM, CALENDAR_YEAR, *totals.columns(TOTALS)),
        key=("cvr", "year"),
        expect=totals.gates(TOTALS),
        may_be_empty=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=(),
    optional=(*SOURCES, FIELDS),
    steps=totals.steps(TOTALS),
    uses={**dict.fromkeys(SOURCES, SAME_FIRM_AND_YEAR), FIELDS: "false"},
)
