WITH parts AS (
    SELECT
        used.plan_year, field_map_is_extract, is_use, has_quantity, unit,
        rule IS NOT NULL AS is_allocated,
        doubt_reason IS NOT NULL AS is_doubtful,
        is_use::INTEGER AS "rows",
        -- Decimals add up to the same in any order.
        if(is_doubtful AND has_quantity AND unit = 'kg', quantity, product_kg)::DECIMAL(38, 12) AS kg,
        if(is_doubtful AND has_quantity AND unit = 'l', quantity, product_l)::DECIMAL(38, 12) AS l,
        if(is_use, load, NULL)::DECIMAL(38, 12) AS load
    FROM gold.pesticide_use used
    JOIN gold.pesticide_matches USING (file_id, row_id, is_use)
),
totals AS (
    SELECT
        plan_year,
        field_map_is_extract,
        sum(COLUMNS('^(rows|kg|l|load)$')) AS "reported_\1",
        sum(COLUMNS('^(rows|kg|l|load)$') * is_allocated::INTEGER) AS "allocated_\1",
        sum(COLUMNS('^(rows|kg|l|load)$') * (NOT is_allocated AND NOT is_doubtful)::INTEGER) AS "unallocated_\1",
        sum(COLUMNS('^(rows|kg|l)$') * is_doubtful::INTEGER) AS "doubtful_\1",
        count_if(is_use AND (NOT has_quantity OR unit = 'tablets')) AS rows_without_quantity,
        count_if(load IS NULL) AS rows_without_load,
        count_if(NOT is_use) AS rows_of_no_use
    FROM parts
    GROUP BY plan_year, field_map_is_extract
)
SELECT
    *,
    round(allocated_rows / nullif(reported_rows - doubtful_rows, 0), 6) AS allocated_share_of_rows,
    round(allocated_kg / nullif(reported_kg - doubtful_kg, 0), 6) AS allocated_share_of_kg,
    round(allocated_l / nullif(reported_l - doubtful_l, 0), 6) AS allocated_share_of_l,
    round(allocated_load / nullif(reported_load, 0), 6) AS allocated_share_of_load
FROM totals
