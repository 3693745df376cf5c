WITH banded AS (
    SELECT
        * EXCLUDE (station_name_en),
        1 + (pm10 > 20)::INT + (pm10 > 50)::INT + (pm10 > 100)::INT + (pm10 > 200)::INT AS pm10_level,
        1 + (pm25 > 10)::INT + (pm25 > 25)::INT + (pm25 > 50)::INT + (pm25 > 100)::INT AS pm25_level,
        greatest(pm10_level, pm25_level) AS level
    FROM valid
)
SELECT
    *,
    ['Good', 'Fair', 'Moderate', 'Poor', 'Very Poor'][level] AS category,
    CASE level WHEN pm10_level THEN 'PM10' WHEN pm25_level THEN 'PM2.5' END AS dominant_pollutant,
    [
        'No precautions are needed.',
        'Very sensitive people may notice symptoms.',
        'Sensitive people should shorten hard exercise outdoors.',
        'Everyone should shorten hard exercise outdoors.',
        'Stay indoors if you can.'
    ][level] AS advice
FROM banded
JOIN stations USING (station_id)
