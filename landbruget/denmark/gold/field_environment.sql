WITH fields AS (
    SELECT *, field_id AS base, ST_Area(geometry)::DECIMAL(18, 4) AS area_m2
    FROM silver.fields
    LEFT JOIN gaps_near('silver.fields', 'field_id') USING (field_id)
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
    GROUP BY base, fields.area_m2, gaps
    -- A municipality that is missing could hold all the rest of the field.
    HAVING is_known_at('silver.dagi', gaps) OR max(part.area_m2) > fields.area_m2 - sum(part.area_m2)
),
municipalities AS (
    SELECT code AS municipality_code, name AS municipality_name FROM silver.dagi WHERE layer = 'municipality'
),
sensitive AS (
    SELECT
        base,
        sum(area_m2) FILTER (class = 'NFI') AS nitrate,
        sum(area_m2) FILTER (class = 'SFI') AS pesticide,
        bool_or(class IS NULL OR class NOT IN ('NFI', 'SFI')) AS has_unknown_kind
    FROM sensitive_areas
    GROUP BY base
)
SELECT
    *,
    coalesce(area_m2 > 1e6 AND area_m2 >= 20 * 1e4 * nullif(declared_area_ha, 0), false) AS outline_is_doubtful,
    fit(area_in('silver.groundwater_action_areas', action_area, gaps), area_m2) AS groundwater_action_m2,
    if(has_unknown_kind, NULL, fit(area_in('silver.groundwater_action_areas', nitrate, gaps), groundwater_action_m2))
        AS nitrate_sensitive_m2,
    if(has_unknown_kind, NULL, fit(area_in('silver.groundwater_action_areas', pesticide, gaps), groundwater_action_m2))
        AS pesticide_sensitive_m2,
    fit(area_in('silver.groundwater_catchments', catchment, gaps), area_m2) AS groundwater_catchment_m2,
    round(bnbo_m2 / nullif(area_m2, 0), 6) AS bnbo_share_of_field,
    round(wetland_m2 / nullif(area_m2, 0), 6) AS wetland_share_of_field,
    round(bnbo_in_project_m2 / nullif(bnbo_m2, 0), 6) AS project_share_of_bnbo,
    round(wetland_in_project_m2 / nullif(wetland_m2, 0), 6) AS project_share_of_wetland
FROM with_zones(fields)
LEFT JOIN statuses USING (base)
LEFT JOIN (SELECT base, area_m2 AS action_area, zones AS _action_areas FROM action_areas) USING (base)
LEFT JOIN (SELECT base, area_m2 AS catchment, zones AS _catchments FROM catchment_areas) USING (base)
LEFT JOIN sensitive USING (base)
LEFT JOIN (SELECT field_id AS base, is_organic, organic_basis, organic_m2 FROM gold.field_organic) USING (base)
LEFT JOIN largest USING (base)
LEFT JOIN municipalities USING (municipality_code)
