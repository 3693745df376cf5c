-- Every side has one row for a firm and year before it is joined.
WITH environment AS (
    SELECT
        cvr,
        year,
        field_map_is_extract,
        COLUMNS('^(bnbo.*|wetland.*|groundwater.*|organic)_m2$') / 10000 AS '\1_ha',
        round(100 * organic_share_of_area, 4) AS organic_percent,
        -- A project that an extract lacks would count against the firm.
        if(has_known_extent('silver.water_projects') OR wetland_m2 = 0,
            round(wetland_m2 - wetland_in_project_m2, 4) / 10000, NULL) AS wetland_outside_project_ha
    FROM gold.company_environment
),
sprayed AS (
    SELECT
        cvr,
        plan_year + 1 AS year,
        COLUMNS(* EXCLUDE (cvr, plan_year, load_per_ha)) AS 'pesticide_\0',
        if(reported_no_use, 0, load_per_ha) AS pesticide_load_per_ha,
        -- None of a substance is none on each hectare, whatever the area.
        if(COLUMNS('^(pfas|glyphosate|diquat)_load$') = 0, 0,
            round(COLUMNS('^(pfas|glyphosate|diquat)_load$') / nullif(treated_area_ha, 0), 6)) AS 'pesticide_\1_load_per_ha'
    FROM gold.company_pesticides
),
harvested AS (
    SELECT
        cvr,
        year,
        sum(crop_area_ha::DECIMAL(18, 8)) FILTER (production_t IS NOT NULL) AS estimated_area_ha,
        CASE WHEN count(crop_area_ha) < count(*) THEN NULL
            WHEN count(*) FILTER (is_cereal IS NOT FALSE OR crop = 'unknown') = 0 THEN 0
            WHEN bool_and(production_t IS NOT NULL) FILTER (is_cereal IS NOT FALSE)
            THEN sum(production_t::DECIMAL(18, 4)) FILTER (is_cereal) END AS cereals_t
    FROM gold.company_crops
    GROUP BY cvr, year
),
sites AS (
    SELECT cvr, year, count(DISTINCT chr) AS known_sites,
        bool_or(basis = 'register') AND EXISTS (FROM unlisted_species) AS may_have_more
    FROM gold.herd_sizes
    GROUP BY cvr, year
),
counted AS (SELECT cvr, year, min(animals_period) AS animals_period FROM gold.company_animals GROUP BY cvr, year),
pigs AS (SELECT cvr, year, COLUMNS(* EXCLUDE (cvr, year)) AS 'pig_\0' FROM gold.company_animals WHERE species_code = 15),
cattle AS (
    SELECT cvr, year, COLUMNS(* EXCLUDE (cvr, year)) AS 'cattle_\0' FROM gold.company_animals WHERE species_code = 12
),
-- The years in which all herds and their holders are known. A firm that holds none of a species then has 0.
censuses AS (
    SELECT
        year,
        if(min(basis) = 'snapshot', year || '-06-01', 'as last fetched in ' || year) AS census_period,
        bool_or(species_code = 15) AS counts_pigs,
        bool_or(species_code = 12) AS counts_cattle
    FROM gold.herd_sizes
    WHERE if(
        basis = 'snapshot',
        is_complete('silver.livestock_snapshots', year),
        is_complete('silver.herds') AND is_complete('silver.herd_holders')
            AND NOT EXISTS (FROM lost.herds ANTI JOIN silver.herds USING (herd_number))
            AND NOT EXISTS (FROM lost.herd_holders ANTI JOIN silver.herd_holders USING (herd_number))
    )
    GROUP BY year
),
kinds AS (SELECT cvr, year, list(species_code) AS kinds FROM gold.company_animals GROUP BY cvr, year),
supported AS (SELECT cvr, year, support_dkk, support_dkk_at_least FROM support_by_year WHERE has_eu_list),
firm_years AS (
    SELECT cvr, year FROM gold.company_land
    UNION SELECT cvr, year FROM gold.company_declarations
    UNION SELECT cvr, year FROM sprayed
    UNION SELECT cvr, year FROM counted
    UNION SELECT cvr, year FROM supported
    UNION SELECT cvr, year FROM gold.company_finances
    UNION SELECT cvr, year FROM gold.company_workers
),
holdings AS (
    SELECT
        cvr,
        year,
        census_period,
        coalesce(known_sites, if(kinds IS NULL AND census_period IS NOT NULL, 0, NULL)) AS livestock_sites_at_least,
        if(lacks_herd OR may_have_more, NULL, livestock_sites_at_least) AS livestock_sites,
        counts_pigs AND NOT lacks_herd AND list_has_any(kinds, [15, -1]) IS NOT TRUE AS has_no_pigs,
        counts_cattle AND NOT lacks_herd AND list_has_any(kinds, [12, -1]) IS NOT TRUE AS has_no_cattle
    FROM (SELECT *, may_lack('silver.livestock_snapshots', 'cvr', cvr, in_year := year) AS lacks_herd FROM firm_years)
    LEFT JOIN censuses USING (year)
    LEFT JOIN kinds USING (cvr, year)
    LEFT JOIN sites USING (cvr, year)
)
SELECT * REPLACE (
    coalesce(animals_period, census_period) AS animals_period,
    if(has_no_pigs, 0, pig_animals) AS pig_animals,
    if(has_no_pigs, 0, pig_animals_at_least) AS pig_animals_at_least,
    if(has_no_cattle, 0, cattle_animals) AS cattle_animals,
    if(has_no_cattle, 0, cattle_animals_at_least) AS cattle_animals_at_least
)
FROM holdings
LEFT JOIN (SELECT cvr, advertising_protected FROM gold.companies) USING (cvr)
LEFT JOIN (SELECT * EXCLUDE (field_map_is_extract) FROM gold.company_land) USING (cvr, year)
LEFT JOIN environment USING (cvr, year)
LEFT JOIN (
    SELECT *, if(account_area_ha > 0, round(nitrogen_used_kg_n / account_area_ha, 4), NULL) AS nitrogen_kg_n_per_ha
    FROM gold.company_declarations
) USING (cvr, year)
LEFT JOIN supported USING (cvr, year)
LEFT JOIN sprayed USING (cvr, year)
LEFT JOIN harvested USING (cvr, year)
LEFT JOIN counted USING (cvr, year)
LEFT JOIN pigs USING (cvr, year)
LEFT JOIN cattle USING (cvr, year)
LEFT JOIN gold.company_finances USING (cvr, year)
LEFT JOIN gold.company_workers USING (cvr, year)
