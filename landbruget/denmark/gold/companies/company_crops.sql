SELECT
    year,
    cvr,
    coalesce(crop_code::VARCHAR, 'unknown') AS crop,
    CASE WHEN crop_code IS NOT NULL THEN min(crop_name) END AS crop_name,
    NOT is_complete('gold.field_environment') AS field_map_is_extract,
    bool_or(is_cereal) AS is_cereal,
    count(*) AS fields_at_least,
    whole_sum(area_m2) / 10000 AS crop_area_ha_at_least,
    sum(production_t::DECIMAL(18, 4)) AS production_t_at_least,
    if(lacks_field, NULL, count(*)) AS fields,
    if(lacks_field, NULL, crop_area_ha_at_least) AS crop_area_ha,
    if(lacks_field, NULL, whole_sum(production_t)) AS production_t,
    if(lacks_field, NULL, whole_sum(straw_t)) AS straw_t
FROM sound_fields
LEFT JOIN (SELECT field_id, is_cereal, production_t, straw_t FROM gold.field_production) USING (field_id)
-- A field that is left out may have had any crop.
LEFT JOIN firms_lacking_fields USING (year, cvr)
GROUP BY year, cvr, crop_code, lacks_field
