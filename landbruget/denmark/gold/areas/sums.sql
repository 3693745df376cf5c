-- Whole numbers add up to the same in any order, and doubles hold them exactly up to 9e15.
CREATE TEMP MACRO steady_sum(value, scale) AS sum(round(value * scale)) / scale;

-- Sums `pieces` (place, field_id, area_m2, share_of_field) by place. A field's total is weighted by the share of
-- the field that lies there, so that the places add up to the nation.
CREATE TEMP MACRO summed(pieces) AS TABLE
WITH totals AS (
    SELECT
        place,
        count(*) AS fields,
        list_sort(list(field_id)) AS _fields,
        steady_sum(area_m2, 1e4) / 1e4 AS farmed_ha,
        steady_sum(if(estimated_load IS NULL, 0, area_m2), 1e4) / 1e4 AS known_ha,
        sum(round(COLUMNS('_at_least$') * share_of_field * 1e9)) / 1e9
    FROM query_table(pieces)
    LEFT JOIN gold.field_pesticides USING (field_id)
    GROUP BY place
),
by_crop AS (
    SELECT place, crop_code, steady_sum(area_m2, 1e4) / 1e4 AS ha
    FROM query_table(pieces)
    JOIN silver.fields USING (field_id)
    WHERE crop_code IS NOT NULL
    GROUP BY place, crop_code
),
crops AS (
    SELECT place, count(*) AS crops, min((-ha, crop_code))[2] AS main_crop_code, max(ha) AS main_crop_ha
    FROM by_crop
    GROUP BY place
),
names AS (
    SELECT crop_code AS main_crop_code, min(crop_name) AS main_crop_name FROM silver.fields GROUP BY crop_code
)
SELECT
    *,
    (SELECT min(year) FROM silver.fields) AS year,
    NOT is_complete('silver.fields') AS field_map_is_extract,
    CASE WHEN EXISTS (FROM gold.field_pesticides) THEN round(known_ha / nullif(farmed_ha, 0), 6) END AS known_use_share,
    COLUMNS('(.*_at_least)$') / nullif(farmed_ha, 0) AS "\1_per_ha"
FROM totals
LEFT JOIN crops USING (place)
LEFT JOIN names USING (main_crop_code);
