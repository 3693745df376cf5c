WITH fields AS (
    SELECT *, field_id AS base, ST_Area(geometry)::DECIMAL(18, 4) AS area_m2 FROM silver.fields
),
statuses AS (
    SELECT base, array_to_string(list_sort(list(DISTINCT status)), '; ') AS bnbo_statuses
    FROM (SELECT base, unnest(zones) AS zone_id FROM bnbo_areas)
    JOIN silver.bnbo USING (zone_id)
    GROUP BY base
),
largest AS (
    SELECT base, min((-part.area_m2, class))[2] AS municipality_code
    FROM municipality_areas AS part
    JOIN fields USING (base)
    GROUP BY base, fields.area_m2
    -- A municipality that an extract lacks could hold all the rest of the field.
    HAVING is_complete('silver.dagi') OR max(part.area_m2) > fields.area_m2 - sum(part.area_m2)
),
municipalities AS (
    SELECT code AS municipality_code, name AS municipality_name FROM silver.dagi WHERE layer = 'municipality'
)
SELECT
    *,
    round(bnbo_m2 / nullif(area_m2, 0), 6) AS bnbo_share_of_field,
    round(wetland_m2 / nullif(area_m2, 0), 6) AS wetland_share_of_field,
    round(bnbo_in_project_m2 / nullif(bnbo_m2, 0), 6) AS project_share_of_bnbo,
    round(wetland_in_project_m2 / nullif(wetland_m2, 0), 6) AS project_share_of_wetland
FROM with_zones(fields)
LEFT JOIN statuses USING (base)
LEFT JOIN largest USING (base)
LEFT JOIN municipalities USING (municipality_code)
