-- An area in a layer. A gap may add to any overlap, while an imported extract only leaves no overlap in doubt.
CREATE TEMP MACRO area_in(layer, area, gaps) AS
    CASE WHEN NOT may_lack_at(layer, gaps) THEN known(area, has_known_extent(layer)) END;

-- The same for the part of it that is also in a water project.
CREATE TEMP MACRO area_in_project(layer, area, gaps) AS
    CASE WHEN area_in(layer, area, gaps) IS NOT NULL THEN area_in('silver.water_projects', area, gaps) END;

-- Adds the zone columns to `scopes`: fields (base, area_m2, gaps) or their pieces (base, piece, area_m2, gaps).
-- Each layer is summed before it is joined, since two joins to many rows would multiply the areas.
CREATE TEMP MACRO with_zones(scopes) AS TABLE
WITH bnbo AS (
    SELECT
        COLUMNS('^(base|piece)$'),
        sum(area_m2) AS bnbo,
        sum(area_m2) FILTER (class = 'action_required') AS action_required,
        sum(area_m2) FILTER (class = 'unknown') AS unknown_status,
        sum(area_m2) FILTER (class = 'not_reviewed') AS not_reviewed,
        sum(area_m2) FILTER (class = 'completed') AS completed,
        sum(within_m2) AS bnbo_in_project,
        sum(within_m2) FILTER (class = 'action_required') AS action_required_in_project,
        list_sort(flatten(list(zones))) AS _bnbo_zones
    FROM bnbo_areas
    GROUP BY ALL
),
wetland AS (
    SELECT
        COLUMNS('^(base|piece)$'),
        sum(area_m2) AS wetland,
        sum(area_m2) FILTER (class = '>12') AS over_12,
        sum(area_m2) FILTER (class = '6-12') AS from_6_to_12,
        sum(area_m2) FILTER (class IS NULL OR class NOT IN ('>12', '6-12')) AS other,
        bool_or(class IS NULL) AS is_unclassed,
        sum(within_m2) AS wetland_in_project,
        list_sort(flatten(list(zones))) AS _wetland_polygons
    FROM wetland_areas
    GROUP BY ALL
),
project AS (
    SELECT
        COLUMNS('^(base|piece)$'),
        sum(area_m2) AS project,
        sum(area_m2) FILTER (class IS NULL) AS unknown_stage,
        list_sort(flatten(list(zones))) AS _water_projects
    FROM project_areas
    GROUP BY ALL
)
SELECT
    scope.*,
    fit(area_in('silver.water_projects', project, gaps), area_m2) AS water_project_m2,
    fit(area_in('silver.water_projects', unknown_stage, gaps), water_project_m2) AS water_project_unknown_stage_m2,
    fit(area_in('silver.bnbo', bnbo, gaps), area_m2) AS bnbo_m2,
    fit(area_in('silver.bnbo', action_required, gaps), bnbo_m2) AS bnbo_action_required_m2,
    fit(area_in('silver.bnbo', unknown_status, gaps), bnbo_m2) AS bnbo_unknown_status_m2,
    fit(area_in('silver.bnbo', not_reviewed, gaps), bnbo_m2) AS bnbo_not_reviewed_m2,
    fit(area_in('silver.bnbo', completed, gaps), bnbo_m2) AS bnbo_completed_m2,
    fit(area_in_project('silver.bnbo', bnbo_in_project, gaps), least(bnbo_m2, water_project_m2)) AS bnbo_in_project_m2,
    fit(area_in_project('silver.bnbo', action_required_in_project, gaps), bnbo_action_required_m2)
        AS bnbo_action_required_in_project_m2,
    fit(area_in('silver.wetlands', wetland, gaps), area_m2) AS wetland_m2,
    -- Land without a class may be of either, so neither is 0 beside it.
    nullif(fit(area_in('silver.wetlands', over_12, gaps), wetland_m2), if(is_unclassed, 0, NULL)) AS wetland_over_12_m2,
    nullif(fit(area_in('silver.wetlands', from_6_to_12, gaps), wetland_m2), if(is_unclassed, 0, NULL))
        AS wetland_6_to_12_m2,
    fit(area_in('silver.wetlands', other, gaps), wetland_m2) AS wetland_other_m2,
    fit(area_in_project('silver.wetlands', wetland_in_project, gaps), least(wetland_m2, water_project_m2))
        AS wetland_in_project_m2,
    _bnbo_zones,
    _wetland_polygons,
    _water_projects
FROM query_table(scopes) AS scope
NATURAL LEFT JOIN bnbo
NATURAL LEFT JOIN wetland
NATURAL LEFT JOIN project;
