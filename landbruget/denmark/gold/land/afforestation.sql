WITH sums AS (
    SELECT
        piece AS municipality_code,
        sum(area_m2) FILTER (class = 'wanted') AS wanted_m2,
        sum(area_m2) FILTER (class = 'unwanted') AS unwanted_m2,
        list_sort(list(DISTINCT base)) AS _fields,
        list_sort(list_distinct(flatten(list(zones)))) AS _zones
    FROM zoned
    GROUP BY piece
),
borders AS (
    SELECT code AS municipality_code, geometry FROM silver.dagi WHERE layer = 'municipality'
),
planned AS (
    SELECT municipality_code, coalesce(wanted_m2, 0) AS wanted_m2, coalesce(unwanted_m2, 0) AS unwanted_m2, _fields, _zones
    FROM borders
    LEFT JOIN gaps_near('borders', 'municipality_code') USING (municipality_code)
    LEFT JOIN sums USING (municipality_code)
    WHERE is_known_at('silver.afforestation', gaps)
)
SELECT
    year, municipality_code, municipality_name, farmed_ha, field_map_is_extract, may_lack_fields,
    planned._fields, _zones,
    wanted_m2 / 1e4 AS forest_wanted_ha,
    unwanted_m2 / 1e4 AS forest_unwanted_ha,
    round(forest_wanted_ha / nullif(farmed_ha, 0), 6) AS forest_wanted_share
FROM gold.land_by_municipality
LEFT JOIN planned USING (municipality_code)
