"""Emissions from peat by municipality. They follow the soil, so the list is by name and has no ranks."""

from landbruget.schema.stories import Story

PLACES = "FROM gold.emissions_by_municipality WHERE year = getvariable('year') AND farmed_ha NOTNULL"

STORY = Story(
    "How much greenhouse gas comes from farmed peat in each municipality?",
    reads=("gold.emissions_by_municipality", "gold.national_emissions"),
    sources=("fields", "wetlands", "water_projects", "dagi"),
    years="""
        SELECT DISTINCT year FROM gold.emissions_by_municipality WHERE peat_co2e_t_at_least NOTNULL
        ORDER BY year DESC""",
    answer=f"""
        SELECT
            coalesce(municipality_name, '(' || municipality_code || ')') AS "Municipality",
            round(farmed_ha) AS "Farmland (ha)",
            round(peat_ha_at_least, 1) AS "On peat, at least (ha)",
            round(peat_without_factor_ha, 1) AS "Peat without an estimate (ha)",
            round(peat_in_project_ha_at_least, 1) AS "Peat in water projects (ha)",
            round(peat_co2_t_at_least) AS "CO2, at least (t)",
            round(peat_co2e_t_at_least) AS "CO2, CH4 and N2O, at least (t CO2e)",
            floor(1000 * peat_known_share) / 10 AS "Farmland with an estimate (%)",
            if(field_map_is_extract OR may_lack_fields, 'yes', 'no') AS "May lack fields"
        {PLACES}
        ORDER BY municipality_name ISNULL,
            translate(lower(municipality_name), 'æøå', '{{|}}'), municipality_code""",
    about=f"""
        WITH sums AS (
            SELECT any_value(year) AS year, any_value(factor_year) AS factor_year,
                bool_or(field_map_is_extract) AS is_extract, sum(peat_ha_at_least) AS peat_ha,
                sum(peat_without_factor_ha) AS left_out_ha, sum(peat_known_share * farmed_ha) / sum(farmed_ha) AS known,
                sum(peat_co2e_t_at_least) AS all_gases_t
            {PLACES}
        )
        SELECT
            format('Estimated greenhouse gases from farmed peat, by municipality, {{}}', year) AS title,
            format('One year, for the fields declared for {{}}, with the factors of {{}}. ', year, sums.factor_year)
                || 'The soil map is the same for every year, so the years show no trend.' AS period,
            concat(
                if(is_extract, 'The field map is an extract, so a municipality may have more. ', ''),
                format('There is an estimate for {{:.1f}}% of the farmland. ', floor(1000 * known) / 10),
                format('Of {{:,.0f}} ha of known peat, {{:,.0f}} ha have none. ', peat_ha, left_out_ha),
                format('The three gases add up to {{:,.0f}} t CO2e. ', all_gases_t),
                format('CO2 and CH4 alone are {{:,.0f}} t CO2e, which is {{:.1f}}% of the {{:,.0f}} t in the national '
                    || 'inventory for {{}}.', co2e_t_at_least, 100 * share_of_inventory, inventory_co2e_t,
                    sums.factor_year)
            ) AS coverage,
            'Hectares times national averages from the climate ministry (KF25), with N2O from Landbrugets '
                || 'klimaværktøj. Nothing was measured. Peat is soil with 6% organic carbon or more. All of it is '
                || 'taken to be drained, also in water projects, and nature has no estimate. The figures follow the '
                || 'soil, and do not show how well anyone farms.' AS method
        FROM sums LEFT JOIN (FROM gold.national_emissions WHERE source = 'peat') USING (year)""",
)
