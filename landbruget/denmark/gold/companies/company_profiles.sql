-- Every side has one row for a firm and year before it is joined.
WITH environment AS (
    SELECT
        cvr,
        year,
        field_map_is_extract,
        COLUMNS('^(bnbo.*|wetland.*|groundwater.*|organic)_m2$') / 10000 AS '\1_ha',
        round(100 * organic_share_of_area, 4) AS organic_percent,
        round(wetland_m2 - wetland_in_project_m2, 4) / 10000 AS wetland_outside_project_ha
    FROM gold.company_environment
),
nitrogen AS (
    SELECT
        cvr,
        year,
        whole_sum(used_kg_n) AS nitrogen_used_kg_n,
        whole_sum(manure_kg_n) AS manure_kg_n,
        whole_sum(mineral_kg_n) AS mineral_kg_n
    FROM silver.fertiliser_accounts
    WHERE cvr_valid
    GROUP BY cvr, year
),
sprayed AS (
    SELECT
        cvr,
        plan_year + 1 AS year,
        COLUMNS(* EXCLUDE (cvr, plan_year)) AS 'pesticide_\0',
        round(COLUMNS('^(pfas|glyphosate|diquat)_load$') / nullif(treated_area_ha, 0), 6) AS 'pesticide_\1_load_per_ha'
    FROM gold.company_pesticides
),
harvested AS (
    SELECT
        cvr,
        year,
        sum(crop_area_ha::DECIMAL(18, 8)) FILTER (production_t IS NOT NULL) AS estimated_area_ha,
        CASE WHEN bool_and(production_t IS NOT NULL) FILTER (is_cereal IS NOT FALSE)
            THEN sum(production_t::DECIMAL(18, 4)) FILTER (is_cereal) END AS cereals_t
    FROM gold.company_crops
    GROUP BY cvr, year
),
sites AS (SELECT cvr, year, count(DISTINCT chr) AS livestock_sites FROM gold.herd_sizes GROUP BY cvr, year),
counted AS (SELECT cvr, year, min(animals_period) AS animals_period FROM gold.company_animals GROUP BY cvr, year),
pigs AS (SELECT cvr, year, COLUMNS(* EXCLUDE (cvr, year)) AS 'pig_\0' FROM gold.company_animals WHERE species_code = 15),
cattle AS (
    SELECT cvr, year, COLUMNS(* EXCLUDE (cvr, year)) AS 'cattle_\0' FROM gold.company_animals WHERE species_code = 12
),
firm_years AS (
    SELECT cvr, year FROM gold.company_land
    UNION SELECT cvr, year FROM nitrogen
    UNION SELECT cvr, year FROM sprayed
    UNION SELECT cvr, year FROM counted
    UNION SELECT cvr, year FROM gold.company_finances
    UNION SELECT cvr, year FROM gold.company_workers
)
FROM firm_years
LEFT JOIN (SELECT cvr, advertising_protected FROM gold.companies) USING (cvr)
LEFT JOIN gold.company_land USING (cvr, year)
LEFT JOIN environment USING (cvr, year)
LEFT JOIN nitrogen USING (cvr, year)
LEFT JOIN sprayed USING (cvr, year)
LEFT JOIN harvested USING (cvr, year)
LEFT JOIN sites USING (cvr, year)
LEFT JOIN counted USING (cvr, year)
LEFT JOIN pigs USING (cvr, year)
LEFT JOIN cattle USING (cvr, year)
LEFT JOIN gold.company_finances USING (cvr, year)
LEFT JOIN gold.company_workers USING (cvr, year)
