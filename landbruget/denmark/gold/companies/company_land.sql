WITH parts AS (
    SELECT year, cvr, municipality_code, municipality_name, count(*) AS fields, whole_sum(area_m2) AS area_m2
    FROM sound_fields
    GROUP BY ALL
),
land AS (
    SELECT
        year,
        cvr,
        sum(fields) AS known_fields,
        sum(area_m2) / 10000 AS known_ha,
        CASE WHEN count(municipality_code) = count(*) THEN count(*) END AS known_municipalities,
        first(municipality_code ORDER BY area_m2 DESC, municipality_code) AS land_municipality_code,
        first(municipality_name ORDER BY area_m2 DESC, municipality_code) AS land_municipality
    FROM parts
    GROUP BY year, cvr
),
farmed AS (
    -- Where the two maps disagree on a border, a field has a sliver on the neighbour's property.
    SELECT cvr, bfe
    FROM gold.field_properties
    ANTI JOIN doubtful_fields USING (field_id)
    WHERE cvr_valid AND is_complete('gold.field_properties')
    GROUP BY cvr, bfe
    HAVING whole_sum(area_m2) >= 1000 OR max(share_of_field) > 0.5
)
SELECT
    *,
    coalesce(known_fields, 0) AS fields_at_least,
    coalesce(known_ha, 0) AS area_ha_at_least,
    if(lacks_field, NULL, known_fields) AS fields,
    if(lacks_field, NULL, known_ha) AS area_ha,
    if(lacks_field, NULL, known_municipalities) AS municipalities,
    if(lacks_field OR has_gap, NULL, properties_at_least) AS properties,
    NOT is_complete('gold.field_environment') AS field_map_is_extract
FROM land
FULL JOIN firms_lacking_fields USING (year, cvr)
LEFT JOIN (SELECT cvr, count(*) AS properties_at_least FROM farmed GROUP BY cvr) USING (cvr)
LEFT JOIN (
    SELECT field.cvr, bool_or(coverage.properties IS NULL) AS has_gap
    FROM gold.field_property_coverage AS coverage
    JOIN sound_fields AS field USING (field_id)
    GROUP BY field.cvr
) USING (cvr)
