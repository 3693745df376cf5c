WITH measured AS (
    SELECT
        station_id,
        day,
        count(*) AS hours,
        -- Decimals add up the same in any order.
        round(avg(try_cast(COLUMNS('^(pm10|pm25|no2|so2|o3|co)$') AS DECIMAL(18, 8))), 6) AS '\1_mean',
        min(COLUMNS('^(pm10|pm25|no2|so2|o3|co)$')) AS '\1_min',
        max(COLUMNS('^(pm10|pm25|no2|so2|o3|co)$')) AS '\1_max',
        count(COLUMNS('^(pm10|pm25|no2|so2|o3|co)$')) AS '\1_hours'
    FROM valid
    GROUP BY station_id, day
)
SELECT
    year(day) AS year,
    stations.*,
    day,
    COLUMNS('_(mean|min|max)$'),
    coalesce(COLUMNS('^(.*hours)$'), 0) AS '\1',
    greatest(span, measured.hours) AS hours_expected,
    coalesce(measured.hours, 0) >= 20 AS is_complete
FROM expected
JOIN stations USING (station_id)
LEFT JOIN measured USING (station_id, day)
