WITH scored AS (
    SELECT
        year,
        station_id,
        station_name_en,
        region,
        day,
        is_complete,
        CASE
            WHEN COLUMNS('^(.*)_mean$') IS NULL THEN NULL
            -- Equal doubles can leave a deviation that is not quite zero.
            WHEN min(COLUMNS('^(.*)_mean$')) OVER month = max(COLUMNS('^(.*)_mean$')) OVER month THEN 0
            ELSE round(
                (COLUMNS('^(.*)_mean$') - avg(COLUMNS('^(.*)_mean$')) OVER month)
                    / stddev_samp(COLUMNS('^(.*)_mean$')) OVER month,
                6
            ) + 0
        END AS '\1_z'
    FROM gold.daily
    WHERE hours > 0
    WINDOW month AS (PARTITION BY station_id, month(day))
),
sized AS (
    SELECT *, [abs(pm10_z), abs(pm25_z), abs(no2_z), abs(so2_z), abs(o3_z), abs(co_z)] AS sizes, list_max(sizes) AS largest_z
    FROM scored
)
SELECT
    *,
    largest_z > 2 AS is_anomaly,
    CASE WHEN largest_z > 3 THEN 'High' WHEN largest_z > 2 THEN 'Moderate' ELSE 'Normal' END AS severity,
    CASE WHEN is_anomaly THEN ['PM10', 'PM2.5', 'NO2', 'SO2', 'O3', 'CO'][list_position(sizes, largest_z)] END
        AS primary_pollutant
FROM sized
