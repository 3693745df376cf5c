WITH parts AS (
    SELECT year, cvr, municipality_code, municipality_name, count(*) AS fields, whole_sum(area_m2) AS area_m2
    FROM gold.field_environment
    WHERE cvr_valid
    GROUP BY ALL
),
land AS (
    SELECT
        year,
        cvr,
        sum(fields) AS fields,
        sum(area_m2) / 10000 AS area_ha,
        CASE WHEN count(municipality_code) = count(*) THEN count(*) END AS municipalities,
        first(municipality_code ORDER BY area_m2 DESC, municipality_code) AS land_municipality_code,
        first(municipality_name ORDER BY area_m2 DESC, municipality_code) AS land_municipality
    FROM parts
    GROUP BY year, cvr
),
farmed AS (
    -- Where the two maps disagree on a border, a field has a sliver on the neighbour's property.
    SELECT cvr, bfe
    FROM gold.field_properties
    WHERE cvr_valid AND is_complete('gold.field_properties')
    GROUP BY cvr, bfe
    HAVING whole_sum(area_m2) >= 1000 OR max(share_of_field) > 0.5
)
FROM land
LEFT JOIN (SELECT cvr, count(*) AS properties FROM farmed GROUP BY cvr) USING (cvr)
