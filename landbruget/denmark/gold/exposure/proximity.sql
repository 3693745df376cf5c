WITH near AS (
    PIVOT gold.field_receptors
    ON kind IN ('home', 'school', 'day_care', 'other_education', 'lake', 'stream', 'coast')
    USING count(*) AS count, min(distance_m) AS nearest_m
    GROUP BY field_id
),
-- A building without a place may be anywhere in its municipality. If that is unknown too, it may be anywhere.
unplaced AS (
    SELECT kind, dagi.geometry AS border
    FROM (SELECT DISTINCT kind, municipality_code AS code FROM counted_buildings WHERE geometry IS NULL)
    LEFT JOIN (FROM silver.dagi WHERE layer = 'municipality') AS dagi USING (code)
    UNION ALL SELECT unnest(['home', 'school', 'day_care', 'other_education']), NULL
    WHERE EXISTS (FROM lost.buildings WHERE west IS NULL)
),
-- Boxes are compared, since a border has too many points to hold against each field.
unsure AS (
    SELECT field_id, kind FROM silver.fields, (SELECT DISTINCT kind FROM unplaced WHERE border IS NULL)
    UNION SELECT field_id, kind
    FROM silver.fields
    JOIN (SELECT kind, ST_Envelope(border) AS box FROM unplaced WHERE border IS NOT NULL) ON ST_DWithin(geometry, box, 100)
),
every_field AS (
    SELECT year, field_id, block_id, cvr, cvr_valid, gaps, COLUMNS('_nearest_m$'),
        nullif(coalesce(COLUMNS('_count$'), 0), if(list_contains(unsure_of, alias(COLUMNS('_count$'))), 0, -1))
    FROM (SELECT year, field_id, block_id, cvr, cvr_valid FROM silver.fields)
    LEFT JOIN near USING (field_id)
    LEFT JOIN field_gaps USING (field_id)
    LEFT JOIN (SELECT field_id, list(kind || '_count') AS unsure_of FROM unsure GROUP BY field_id) USING (field_id)
)
SELECT
    year, field_id, block_id, cvr, cvr_valid,
    CASE WHEN is_known_at('silver.buildings', gaps) THEN COLUMNS('^(home|school|day_care|other_education)_') END,
    CASE WHEN is_known_at('silver.lakes', gaps) THEN COLUMNS('^lake_') END,
    CASE WHEN is_known_at('silver.streams', gaps) THEN COLUMNS('^stream_') END,
    CASE WHEN is_known_at('silver.coastal_waters', gaps) THEN COLUMNS('^coast_') END
FROM every_field
