SELECT
    year,
    cvr,
    coalesce(crop_code::VARCHAR, 'unknown') AS crop,
    CASE WHEN crop_code IS NOT NULL THEN min(crop_name) END AS crop_name,
    NOT is_complete('gold.field_environment') AS field_map_is_extract,
    bool_or(is_cereal) AS is_cereal,
    count(*) AS fields,
    whole_sum(area_m2) / 10000 AS crop_area_ha,
    whole_sum(production_t) AS production_t,
    whole_sum(straw_t) AS straw_t
FROM gold.field_environment
LEFT JOIN (SELECT field_id, is_cereal, production_t, straw_t FROM gold.field_production) USING (field_id)
WHERE cvr_valid
GROUP BY year, cvr, crop_code
