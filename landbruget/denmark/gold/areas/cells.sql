WITH squares AS (
    -- No corner of a cell is further from its centre than 0.7 times the root of its area.
    SELECT
        cell,
        ST_Expand(
            ST_Transform(ST_Point(longitude, latitude), 'EPSG:4326', 'EPSG:25832', always_xy := true),
            0.7 * sqrt(cell_m2)
        )::GEOMETRY AS geometry
    FROM centres
)
SELECT *, cell_m2 / 10000 AS cell_ha, may_lack_at('silver.fields', gaps) AS may_lack_fields
FROM sums
JOIN centres ON cell = place
LEFT JOIN gaps_near('squares', 'cell') USING (cell)
