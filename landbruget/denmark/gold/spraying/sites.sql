SELECT
    labels.*, site_id, school_buildings, day_care_buildings, playgrounds, drift_load_per_ha,
    len(sources) AS sprayed_fields,
    nearest_m AS nearest_field_m,
    sources AS _fields
FROM reached
JOIN gold.childrens_sites ON site_id = base
CROSS JOIN (SELECT DISTINCT plan_year, basis, placed_share_of_rows, is_extract FROM gold.sprayed_fields) AS labels
