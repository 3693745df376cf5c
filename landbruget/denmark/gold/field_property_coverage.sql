WITH pieces AS (
    SELECT field_id, count(*) AS rows, sum(area_m2::DECIMAL(18, 4)) AS total, list_sort(list(bfe)) AS _properties
    FROM gold.field_properties
    GROUP BY field_id
)
SELECT
    year,
    field_id,
    block_id,
    ST_Area(geometry)::DECIMAL(18, 4) AS area_m2,
    -- Properties seldom overlap, so a missing one matters only where there is land left for it.
    may_lack_at('silver.cadastre', gaps) AND coverage.uncovered_m2 > 0.01 AS may_lack_piece,
    if(may_lack_piece, NULL, known(rows, has_known_extent('silver.cadastre'))) AS properties,
    if(may_lack_piece, NULL, known(total, has_known_extent('silver.cadastre'))) AS pieces_m2,
    CASE WHEN pieces_m2 IS NOT NULL THEN dropped_m2 END AS dropped_m2,
    CASE WHEN pieces_m2 IS NOT NULL THEN fit(uncovered_m2, area_m2) END AS uncovered_m2,
    CASE WHEN pieces_m2 IS NOT NULL THEN repeated_m2 END AS counted_twice_m2,
    _properties,
    NOT is_complete('silver.cadastre') AS cadastre_is_extract
FROM silver.fields
JOIN coverage ON base = field_id
LEFT JOIN pieces USING (field_id)
LEFT JOIN gaps_near('silver.fields', 'field_id') USING (field_id)
