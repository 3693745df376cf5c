WITH near AS (
    PIVOT gold.field_receptors
    ON kind IN ('home', 'school', 'day_care', 'other_education', 'lake', 'stream', 'coast')
    USING count(*) AS count, min(distance_m) AS nearest_m
    GROUP BY field_id
),
every_field AS (
    SELECT year, field_id, cvr, cvr_valid, coalesce(COLUMNS('_count$'), 0), COLUMNS('_nearest_m$')
    FROM (SELECT year, field_id, cvr, cvr_valid FROM silver.fields)
    LEFT JOIN near USING (field_id)
)
SELECT
    year, field_id, cvr, cvr_valid,
    CASE WHEN is_complete('silver.buildings') THEN COLUMNS('^(home|school|day_care|other_education)_') END,
    CASE WHEN is_complete('silver.lakes') THEN COLUMNS('^lake_') END,
    CASE WHEN is_complete('silver.streams') THEN COLUMNS('^stream_') END,
    CASE WHEN is_complete('silver.coastal_waters') THEN COLUMNS('^coast_') END
FROM every_field
