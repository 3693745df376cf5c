WITH fields AS (
    SELECT year, field_id, block_id, gaps, ST_Area(geometry)::DECIMAL(18, 4) AS field_m2
    FROM silver.fields
    LEFT JOIN gaps_near('silver.fields', 'field_id') USING (field_id)
),
totals AS (
    SELECT base, sum(area_m2) FILTER (class IS NOT NULL) AS classed_m2, bool_or(class IS NULL) AS is_unclassed
    FROM soil_areas
    GROUP BY base
)
SELECT
    year,
    field_id,
    block_id,
    class AS soil_class,
    soil_name,
    -- The land that is left may be of any class.
    (is_unclassed OR may_lack_at('silver.soil_types', gaps)) AND classed_m2 < field_m2 - 0.01 AS is_partial,
    if(is_partial, NULL, fit(area_m2, field_m2)) AS area_m2,
    if(is_partial, NULL, round(fit(area_m2, field_m2) / field_m2, 6)) AS share_of_field,
    zones AS _soil_polygons
FROM soil_areas
JOIN totals USING (base)
JOIN fields ON field_id = base
JOIN silver.soil_types ON polygon_id = zones[1]
WHERE soil_areas.area_m2 > 0.01 AND class IS NOT NULL
