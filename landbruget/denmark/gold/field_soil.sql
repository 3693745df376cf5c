WITH fields AS (
    SELECT year, field_id, ST_Area(geometry)::DECIMAL(18, 4) AS field_m2 FROM silver.fields
)
SELECT
    year,
    field_id,
    class AS soil_class,
    soil_name,
    fit(area_m2, field_m2) AS area_m2,
    round(fit(area_m2, field_m2) / field_m2, 6) AS share_of_field,
    zones AS _soil_polygons
FROM soil_areas
JOIN fields ON field_id = base
JOIN silver.soil_types ON polygon_id = zones[1]
WHERE area_m2 > 0.01
