WITH results AS (
    SELECT
        year(sampled_at_local) AS year, municipality_code, municipality_name, medium, substance, station_id,
        coalesce(fraction, 'unknown') AS fraction,
        coalesce(unit, 'unknown') AS unit,
        is_below_limit,
        stated_value IS NOT NULL AND NOT is_below_limit AS is_found,
        CASE WHEN placed.unit IS NOT NULL THEN measured_value END AS level
    FROM placed
),
totals AS (
    SELECT
        year, municipality_code, municipality_name, medium, substance, fraction, unit,
        count(*) AS results,
        count(*) FILTER (is_found) AS found,
        count(*) FILTER (is_below_limit) AS below_detection,
        median(level) AS median_found,
        max(level) AS highest_found,
        list_sort(list_distinct(list(station_id))) AS _stations
    FROM results
    GROUP BY ALL
)
SELECT *, len(_stations) AS stations, NOT is_complete('silver.surface_water_chemistry') AS is_extract
FROM totals
