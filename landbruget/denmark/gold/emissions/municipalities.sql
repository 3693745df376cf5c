WITH pieces AS (
    FROM gold.field_municipalities WHERE factor_year_of(year) NOTNULL
),
peat AS (
    SELECT
        year,
        municipality_code,
        exact_sum(COLUMNS('^peat_.*') * share_of_field) AS "\0_at_least",
        exact_sum(if(peat_co2e_t ISNULL, peat_ha, 0 * peat_ha) * share_of_field) AS peat_without_factor_ha,
        exact_sum(if(peat_co2e_t ISNULL, 0, area_m2 / 10000)) AS known_peat_ha,
        list_sort(list(field_id) FILTER (peat_ha > 0)) AS _fields
    FROM pieces
    JOIN gold.field_emissions USING (year, field_id)
    GROUP BY year, municipality_code
),
-- A firm's nitrogen is spread evenly over its land, which must therefore all be in the lake.
farmed AS (
    SELECT year, cvr, municipality_code, exact_sum(area_m2 / 10000) AS ha
    FROM pieces SEMI JOIN whole_farms USING (year, cvr)
    GROUP BY ALL
    HAVING ha > 0
),
fertiliser AS (
    SELECT
        year,
        coalesce(municipality_code, 'unknown') AS place,
        exact_sum(COLUMNS('^(applied|fertiliser)_.*') * coalesce(share, 1)) AS "\0_at_least",
        exact_sum(ha) AS known_fertiliser_ha,
        list_sort(list(cvr)) AS _firms
    FROM account_emissions
    LEFT JOIN (SELECT *, ha / sum(ha::DECIMAL(18, 8)) OVER (PARTITION BY year, cvr) AS share FROM farmed) USING (year, cvr)
    GROUP BY year, place
),
borders AS (
    SELECT code AS municipality_code, name AS municipality_name FROM silver.dagi WHERE layer = 'municipality'
),
-- The register names a herd's municipality, in forms such as Bornholms Regionskommune and Nordfyns.
spellings AS (
    SELECT plain_name(municipality_name) AS spelling, min(municipality_code) AS municipality_code FROM borders GROUP BY ALL
),
livestock AS (
    SELECT
        year,
        coalesce(municipality_code, 'unknown') AS place,
        exact_sum(COLUMNS('.*_t$|dairy_cows')) AS "\0_at_least",
        list_sort(list(DISTINCT row_id)) AS _herds
    FROM herd_emissions
    LEFT JOIN spellings ON spelling = plain_name(municipality)
    GROUP BY year, place
),
land AS (
    SELECT year, municipality_code, farmed_ha, field_map_is_extract, may_lack_fields FROM gold.land_by_municipality
)
SELECT
    *,
    factor_year_of(year) AS factor_year,
    round(known_peat_ha / nullif(farmed_ha, 0), 6) AS peat_known_share,
    round(coalesce(known_fertiliser_ha, 0) / nullif(farmed_ha, 0), 6) AS fertiliser_known_share
FROM peat
JOIN land USING (year, municipality_code)
FULL JOIN (SELECT * RENAME (place AS municipality_code) FROM fertiliser) USING (year, municipality_code)
FULL JOIN (SELECT * RENAME (place AS municipality_code) FROM livestock) USING (year, municipality_code)
LEFT JOIN borders USING (municipality_code)
