-- Adds the zone columns to `scopes`: fields (base, area_m2) or their pieces (base, piece, area_m2).
-- Each layer is summed before it is joined, since two joins to many rows would multiply the areas.
CREATE TEMP MACRO with_zones(scopes) AS TABLE
WITH bnbo AS (
    SELECT
        COLUMNS('^(base|piece)$'),
        sum(area_m2) AS bnbo,
        sum(area_m2) FILTER (class = 'action_required') AS action_required,
        sum(area_m2) FILTER (class = 'unknown') AS unknown_status,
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
        sum(within_m2) AS wetland_in_project,
        list_sort(flatten(list(zones))) AS _wetland_polygons
    FROM wetland_areas
    GROUP BY ALL
),
project AS (
    SELECT COLUMNS('^(base|piece)$'), area_m2 AS project, zones AS _water_projects FROM project_areas
)
SELECT
    scope.*,
    is_complete('silver.bnbo') AS all_bnbo,
    is_complete('silver.wetlands') AS all_wetlands,
    is_complete('silver.water_projects') AS all_projects,
    fit(known(project, all_projects), area_m2) AS water_project_m2,
    fit(known(bnbo, all_bnbo), area_m2) AS bnbo_m2,
    fit(known(action_required, all_bnbo), bnbo_m2) AS bnbo_action_required_m2,
    fit(known(unknown_status, all_bnbo), bnbo_m2) AS bnbo_unknown_status_m2,
    fit(known(completed, all_bnbo), bnbo_m2) AS bnbo_completed_m2,
    fit(known(bnbo_in_project, all_bnbo AND all_projects), least(bnbo_m2, water_project_m2))
        AS bnbo_in_project_m2,
    fit(known(action_required_in_project, all_bnbo AND all_projects), bnbo_action_required_m2)
        AS bnbo_action_required_in_project_m2,
    fit(known(wetland, all_wetlands), area_m2) AS wetland_m2,
    fit(known(over_12, all_wetlands), wetland_m2) AS wetland_over_12_m2,
    fit(known(from_6_to_12, all_wetlands), wetland_m2) AS wetland_6_to_12_m2,
    fit(known(other, all_wetlands), wetland_m2) AS wetland_other_m2,
    fit(known(wetland_in_project, all_wetlands AND all_projects), least(wetland_m2, water_project_m2))
        AS wetland_in_project_m2,
    _bnbo_zones,
    _wetland_polygons,
    _water_projects
FROM query_table(scopes) AS scope
NATURAL LEFT JOIN bnbo
NATURAL LEFT JOIN wetland
NATURAL LEFT JOIN project;
