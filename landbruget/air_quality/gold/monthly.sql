WITH measured AS (
    SELECT
        station_id,
        date_trunc('month', day)::DATE AS month,
        count(*) AS hours,
        -- Decimals add up the same in any order.
        round(avg(try_cast(COLUMNS('^(pm10|pm25|no2|so2|o3|co)$') AS DECIMAL(18, 8))), 6) AS '\1_mean',
        round(stddev_samp(COLUMNS('^(pm10|pm25|no2|so2|o3|co)$')), 6) AS '\1_stddev',
        min(COLUMNS('^(pm10|pm25|no2|so2|o3|co)$')) AS '\1_min',
        max(COLUMNS('^(pm10|pm25|no2|so2|o3|co)$')) AS '\1_max',
        count(COLUMNS('^(pm10|pm25|no2|so2|o3|co)$')) AS '\1_hours'
    FROM valid
    GROUP BY station_id, month
),
months AS (
    SELECT station_id, date_trunc('month', day)::DATE AS month, sum(span) AS span
    FROM expected
    GROUP BY ALL
)
SELECT *, round(pm10_hours / hours_expected, 6) AS pm10_completeness
FROM (
    SELECT
        year(month) AS year,
        stations.*,
        month,
        COLUMNS('_(mean|stddev|min|max)$'),
        coalesce(COLUMNS('^(.*hours)$'), 0) AS '\1',
        greatest(span, measured.hours) AS hours_expected
    FROM months
    JOIN stations USING (station_id)
    LEFT JOIN measured USING (station_id, month)
)
