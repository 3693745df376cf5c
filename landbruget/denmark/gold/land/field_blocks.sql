WITH blocks AS (
    SELECT year, block_id AS base, eligible_area_ha, ST_Area(geometry)::DECIMAL(18, 4) AS block_m2
    FROM silver.field_blocks
),
pieces AS (
    SELECT base, class AS code, area_m2 FROM inside WHERE area_m2 > 0
    UNION ALL
    SELECT base, 'unknown', block_m2 - coalesce(sum(area_m2), 0) AS rest_m2
    FROM blocks
    LEFT JOIN inside USING (base)
    GROUP BY base, block_m2
    HAVING rest_m2 > 0.02
),
sums AS (
    SELECT
        year, code,
        count(*) AS blocks,
        sum(area_m2) / 1e4 AS block_ha,
        sum((eligible_area_ha * area_m2 / block_m2)::DECIMAL(18, 8)) AS eligible_ha,
        sum(if(eligible_area_ha IS NULL, area_m2, 0)) / 1e4 AS unstated_ha,
        list_sort(list(base)) AS _blocks
    FROM pieces
    JOIN blocks USING (base)
    GROUP BY year, code
),
borders AS (
    SELECT code, name, geometry FROM silver.dagi WHERE layer = 'municipality'
)
SELECT
    sums.*,
    code AS municipality_code,
    name AS municipality_name,
    -- The land in no municipality has no outline to compare with.
    if(geometry IS NULL, EXISTS (FROM lost.field_blocks) OR NOT is_complete('silver.field_blocks'),
        NOT is_known_at('silver.field_blocks', gaps)) AS may_lack_blocks
FROM sums
LEFT JOIN borders USING (code)
LEFT JOIN gaps_near('borders', 'code') USING (code)
