WITH weights AS (
    -- Whole numbers add up to the same in any order, so shares are in billionths and values in thousandths.
    SELECT base AS cell_id, code AS municipality_code, name, round(1e9 * area_m2 / whole_m2) AS weight
    FROM inside
    JOIN (SELECT code, name, ST_Area(geometry) AS whole_m2 FROM silver.dagi WHERE layer = 'municipality') ON code = class
),
grid AS (
    SELECT
        municipality_code,
        name AS municipality_name,
        round(sum(weight) / 1e9, 6) AS share_in_grid,
        list_sort(list(cell_id)) AS _cells
    FROM weights
    GROUP BY ALL
),
days AS (
    SELECT
        municipality_code, parameter, day,
        CASE WHEN sum(weight) >= 0.9e9 THEN (sum(weight * round(value * 1000)) / sum(weight) / 1000)::DECIMAL(18, 6) END
            AS value
    FROM silver.climate
    JOIN weights USING (cell_id)
    WHERE value IS NOT NULL AND parameter <> 'mean_radiation'
    GROUP BY ALL
),
months AS (
    SELECT municipality_code, parameter, last_day(day) AS ends, if(count(value) = day(ends), sum(value), NULL) AS total
    FROM days
    GROUP BY municipality_code, parameter, ends
),
totals AS (
    SELECT
        municipality_code, ends,
        round(min(total) FILTER (parameter = 'acc_precip'), 1) AS precipitation_mm,
        round(min(total) FILTER (parameter = 'pot_evaporation_makkink'), 1) AS evaporation_mm,
        round(min(total) FILTER (parameter = 'mean_temp') / day(ends), 1) AS mean_temperature_c
    FROM months
    GROUP BY municipality_code, ends
)
SELECT *, year(ends) AS year, month(ends) AS month, precipitation_mm - evaporation_mm AS water_balance_mm
FROM totals
JOIN grid USING (municipality_code)
