"""Declares the figures on a municipality's page, and those that a firm's has beyond its profile.

To show another gold table, add a `Series` and its texts.
"""

from landbruget.denmark.gold.companies.topics import IN_ZONES, PLAN_YEAR
from landbruget.report.data.facts import Series
from landbruget.report.data.fields import BY_OTHERS
from landbruget.report.data.measures import JOURNALS

LAND, FIELDS, PIECES = "gold.land_by_municipality", "gold.field_environment", "gold.field_municipalities"
ON_THE_MAP = ("fields", "dagi")
CROPS_SHOWN = 8
GASES = {
    "peat_co2e_t": ("fields", "wetlands"),
    "livestock_co2e_t": ("farm_analyses",),
    "fertiliser_co2e_t": ("fertiliser_accounts",),
}
"""Each with its sources, which end in different years."""


def _whole(*columns: str) -> str:
    """Return SQL for columns that are only lower bounds where a rejected field may lie."""
    return ", ".join(f"if(may_lack_fields, NULL, land.{c}) AS {c}, land.{c} AS {c}_at_least" for c in columns)


def _hectares(**columns: str) -> str:
    """Return SQL for sums of square metres, which are only lower bounds unless every field has a value."""
    return ", ".join(
        f"sum({m2}) / 1e4 AS {name}_at_least, if(count({m2}) = count(*), {name}_at_least, NULL) AS {name}"
        for name, m2 in columns.items()
    )


def _in_zone(source: str, period: str = IN_ZONES, **columns: str) -> Series:
    query = f"""SELECT municipality_code, year, any_value(field_map_is_extract OR may_lack_fields) AS is_partial,
            {_hectares(**columns)}
        FROM field_environment JOIN land_by_municipality USING (municipality_code, year) GROUP BY ALL"""
    figures = dict.fromkeys(columns, "ha")
    return Series(
        "Fields in zones", (FIELDS, LAND), ("fields", source), figures, query, period, "NULL", "is_partial", (*figures,)
    )


def _gases(table: str) -> list[Series]:
    return [
        Series("Greenhouse gases", (f"gold.{table}",), sources, {name: "t CO2e"}, f"FROM {table}", mapped=(name,))
        for name, sources in GASES.items()
    ]


SERIES = (
    Series(
        "Farmland",
        (LAND,),
        ON_THE_MAP,
        {"farmed_ha": "ha", "farmed_percent": "%", "fields": "fields", "companies": "firms"},
        f"""SELECT municipality_code, year, field_map_is_extract,
            {_whole("farmed_ha", "farmed_percent", "fields", "companies")}
        FROM (SELECT *, 100 * farmed_share AS farmed_percent FROM land_by_municipality) land""",
        is_extract="field_map_is_extract",
        mapped=("farmed_percent", "farmed_ha"),
    ),
    Series(
        "Largest crops",
        (PIECES, FIELDS, LAND),
        ON_THE_MAP,
        {"crop_area_ha": "ha"},
        f"""SELECT *, field_map_is_extract OR may_lack_fields AS is_partial FROM (
            SELECT *, coalesce(arg_max(crop_name, year) OVER crop, 'Crop ' || crop_code) AS name,
                min(place) OVER crop AS best_place
            FROM (
                SELECT piece.municipality_code, year, crop_code, min(crop_name) AS crop_name,
                    sum(piece.area_m2) / 1e4 AS crop_area_ha,
                    rank() OVER (PARTITION BY piece.municipality_code, year ORDER BY sum(piece.area_m2) DESC) AS place
                FROM field_municipalities piece JOIN field_environment USING (year, field_id)
                WHERE crop_code IS NOT NULL GROUP BY piece.municipality_code, year, crop_code)
            WINDOW crop AS (PARTITION BY municipality_code, crop_code))
        JOIN land_by_municipality USING (municipality_code, year) WHERE best_place <= {CROPS_SHOWN}""",
        subject="name",
        is_extract="is_partial",
    ),
    Series(
        "Estimated spraying",
        (LAND,),
        JOURNALS,
        {
            "estimated_load_per_ha": "B/ha",
            "estimated_active_ingredient_kg": "kg",
            "estimated_pfas_kg": "kg",
            "estimated_glyphosate_kg": "kg",
            "known_use_percent": "%",
        },
        """SELECT *, estimated_load_at_least_per_ha AS estimated_load_per_ha_at_least,
            100 * known_use_share AS known_use_percent
        FROM land_by_municipality""",
        PLAN_YEAR,
        is_extract="field_map_is_extract",
        mapped=("estimated_load_per_ha", "estimated_pfas_kg", "known_use_percent"),
    ),
    Series(
        "Estimate by others",
        ("gold.spraying_by_municipality",),
        ("pesticide_dataset", "dagi"),
        {"others_load_per_ha": "B/ha", "others_sprayed_ha": "ha", "others_placed_percent": "%"},
        f"""SELECT *, plan_year + 1 AS year, load_at_least_per_sprayed_ha AS others_load_per_ha_at_least,
            sprayed_ha AS others_sprayed_ha_at_least, 100 * placed_share_of_rows AS others_placed_percent
        FROM spraying_by_municipality WHERE {BY_OTHERS}""",
        PLAN_YEAR,
        is_extract="is_extract",
        mapped=("others_load_per_ha", "others_sprayed_ha"),
    ),
    _in_zone("organic_areas", "year::VARCHAR", organic_ha="organic_m2"),
    _in_zone("bnbo", bnbo_ha="bnbo_m2", bnbo_action_required_ha="bnbo_action_required_m2"),
    _in_zone("wetlands", wetland_ha="wetland_m2"),
    Series(
        "Fields in zones",
        ("gold.afforestation_by_municipality",),
        ("fields", "afforestation"),
        {"forest_wanted_ha": "ha"},
        "FROM afforestation_by_municipality",
        IN_ZONES,
        is_extract="field_map_is_extract OR may_lack_fields",
    ),
    Series(
        "Groundwater",
        ("gold.groundwater_findings",),
        ("groundwater_pesticides",),
        {
            "intakes_above_percent": "%",
            "intakes": "intakes",
            "intakes_above_limit": "intakes",
            "supply_intakes": "intakes",
            "supply_intakes_above_limit": "intakes",
        },
        "SELECT *, 100 * share_above_limit AS intakes_above_percent FROM groundwater_findings",
        is_extract="is_extract",
        mapped=("intakes_above_percent",),
    ),
    *_gases("emissions_by_municipality"),
    Series(
        "Leaching",
        ("gold.leaching_by_municipality",),
        ("field_plans", "fertiliser_accounts", "catch_crops", "fields", "climate"),
        {"leached_kg_n_per_ha": "kg N/ha", "leached_t_n": "t N", "leaching_covered_percent": "%"},
        "SELECT *, 100 * covered_share AS leaching_covered_percent FROM leaching_by_municipality",
        "format('{}-04-01 to {}-03-31', year, year + 1)",
        is_extract="field_map_is_extract OR may_lack_fields",
        mapped=("leached_kg_n_per_ha",),
    ),
)
FIRM_SERIES = _gases("company_emissions")
