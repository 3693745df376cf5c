WITH near AS (
    PIVOT gold.field_receptors
    ON kind IN ('home', 'school', 'day_care', 'other_education', 'lake', 'stream', 'coast')
    USING count(*) AS count, min(distance_m) AS nearest_m
    GROUP BY field_id
),
every_field AS (
    SELECT year, field_id, block_id, cvr, cvr_valid, gaps, coalesce(COLUMNS('_count$'), 0), COLUMNS('_nearest_m$')
    FROM (SELECT year, field_id, block_id, cvr, cvr_valid FROM silver.fields)
    LEFT JOIN near USING (field_id)
    LEFT JOIN field_gaps USING (field_id)
)
SELECT
    year, field_id, block_id, cvr, cvr_valid,
    CASE WHEN is_known_at('silver.buildings', gaps) THEN COLUMNS('^(home|school|day_care|other_education)_') END,
    CASE WHEN is_known_at('silver.lakes', gaps) THEN COLUMNS('^lake_') END,
    CASE WHEN is_known_at('silver.streams', gaps) THEN COLUMNS('^stream_') END,
    CASE WHEN is_known_at('silver.coastal_waters', gaps) THEN COLUMNS('^coast_') END
FROM every_field
