WITH totals AS (
    SELECT
        plan_year,
        cvr,
        NOT bool_or(is_use) AS reported_no_use,
        count_if(is_use) AS reported_rows,
        count(DISTINCT product_id) AS products,
        count_if(load IS NULL) AS rows_without_load,
        -- Decimals add up to the same in any order.
        CASE WHEN count(COLUMNS('(load|_kg|_l)$')) = count(*)
            THEN sum(COLUMNS('(load|_kg|_l)$')::DECIMAL(38, 12))::DOUBLE END,
        sum(COLUMNS('(.*(load|_kg|_l))$')::DECIMAL(38, 12))::DOUBLE AS "\1_at_least"
    FROM gold.pesticide_use
    WHERE cvr_valid
    GROUP BY plan_year, cvr
),
-- The area repeats on each product's row, and a hectare must count once.
crops AS (
    SELECT cvr, max(try_cast(area_ha AS DECIMAL(15, 6))) FILTER (area_ha > 0 AND crop_code IS NOT NULL) AS area
    FROM gold.pesticide_use
    WHERE is_use
    GROUP BY cvr, crop_code
),
areas AS (
    SELECT cvr, CASE WHEN count(area) = count(*) THEN sum(area) END AS area FROM crops GROUP BY cvr
),
allocated AS (
    SELECT cvr, count(rule) AS allocated_rows FROM gold.pesticide_matches GROUP BY cvr
),
judged AS (
    SELECT
        cvr,
        count_if(outcome = 'after_deadline') AS rows_after_deadline,
        count_if(outcome = 'cannot_tell') AS rows_cannot_tell
    FROM gold.pesticide_compliance
    GROUP BY cvr
)
SELECT
    *,
    if(reported_no_use, 0, area) AS treated_area_ha,
    COLUMNS('^(load|.*_kg|product_l)$') / nullif(area, 0) AS "\1_per_ha"
FROM totals
LEFT JOIN areas USING (cvr)
LEFT JOIN allocated USING (cvr)
LEFT JOIN judged USING (cvr)
