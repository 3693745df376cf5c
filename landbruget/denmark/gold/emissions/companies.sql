WITH peat AS (
    SELECT
        cvr,
        year,
        CASE WHEN count(COLUMNS('^peat_')) = count(*) THEN exact_sum(COLUMNS('^peat_')) END,
        exact_sum(if(outline_is_doubtful, NULL, peat_co2e_t)) AS peat_co2e_t_at_least
    FROM gold.field_emissions
    WHERE cvr_valid AND factor_year NOTNULL
    GROUP BY cvr, year
),
livestock AS (
    SELECT
        cvr,
        year,
        CASE WHEN count(COLUMNS('_t$|cows')) = count(*) THEN exact_sum(COLUMNS('_t$|cows')) END,
        exact_sum(livestock_co2e_t) AS livestock_co2e_t_at_least,
        true AS has_herds
    FROM herd_emissions
    WHERE cvr NOTNULL
    GROUP BY cvr, year
),
-- A list that lacks all cattle or all pigs is not the whole register, and cannot show that a firm has none.
censuses AS (
    SELECT year FROM silver.livestock_snapshots
    GROUP BY year HAVING bool_or(species_code = 12) AND bool_or(species_code = 15)
),
firms AS (
    SELECT
        *,
        (year, cvr) IN (SELECT (year, cvr) FROM whole_farms) AS has_all_fields,
        is_complete('silver.livestock_snapshots', year) AND year IN (FROM censuses)
            AND NOT may_lack('silver.livestock_snapshots', 'cvr', cvr, in_year := year) AS has_all_herds
    FROM peat
    FULL JOIN livestock USING (cvr, year)
    FULL JOIN account_emissions USING (cvr, year)
)
SELECT
    cvr,
    year,
    factor_year_of(year) AS factor_year,
    CASE WHEN has_all_fields THEN COLUMNS('^peat.*_(ha|t)$') END,
    peat_co2e_t_at_least,
    CASE WHEN has_all_herds THEN if(has_herds, COLUMNS('^(dairy_cows|(enteric|manure|livestock)_.*_t)$'), 0) END,
    if(has_all_herds AND has_herds ISNULL, 0, livestock_co2e_t_at_least) AS livestock_co2e_t_at_least,
    applied_kg_n,
    COLUMNS('^fertiliser_')
FROM firms
