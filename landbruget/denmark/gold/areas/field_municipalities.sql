WITH fields AS (
    SELECT year, field_id, block_id, cvr, cvr_valid, gaps, ST_Area(geometry)::DECIMAL(18, 4) AS field_m2
    FROM silver.fields
    LEFT JOIN gaps_near('silver.fields', 'field_id') USING (field_id)
),
placed AS (
    SELECT base AS field_id, class AS municipality_code, area_m2 FROM inside WHERE area_m2 > 0
),
rest AS (
    SELECT
        field_id,
        if(is_known_at('silver.dagi', gaps), 'outside', 'unknown'),
        field_m2 - coalesce(placed_m2, 0) AS rest_m2
    FROM fields
    LEFT JOIN (SELECT field_id, sum(area_m2) AS placed_m2 FROM placed GROUP BY field_id) USING (field_id)
    WHERE placed_m2 IS NULL OR rest_m2 > 0.02
)
SELECT *, coalesce(area_m2 / nullif(sum(area_m2) OVER (PARTITION BY field_id), 0), 1) AS share_of_field
FROM (FROM placed UNION ALL FROM rest)
JOIN fields USING (field_id)
