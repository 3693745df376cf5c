WITH lacking AS (
    SELECT cvr, plan_year FROM lost.spray_journals WHERE cvr <> '' AND plan_year IS NOT NULL
    UNION SELECT cvr, plan_year FROM gold.pesticide_use WHERE cvr_valid AND may_lack('silver.spray_journals', 'cvr', cvr)
),
-- A rejected row is a use of which nothing is known.
uses AS (
    SELECT *, true AS is_loaded FROM gold.pesticide_use WHERE cvr_valid
    UNION ALL BY NAME SELECT *, false AS is_loaded FROM lacking
),
totals AS (
    SELECT
        plan_year,
        cvr,
        NOT bool_and(is_loaded) AS may_lack_rows,
        CASE WHEN bool_or(is_use) THEN false WHEN NOT may_lack_rows THEN true END AS reported_no_use,
        count(*) FILTER (is_use) AS reported_rows,
        count(DISTINCT product_id) + bool_or(is_use AND product_id IS NULL)::INTEGER AS products,
        count_if(is_loaded AND load IS NULL) AS rows_without_load,
        count(doubt_reason) AS doubtful_rows,
        -- Decimals add up to the same in any order.
        CASE WHEN count(COLUMNS('(load|_kg|_l)$')) = count(*)
            THEN sum(COLUMNS('(load|_kg|_l)$')::DECIMAL(38, 12))::DOUBLE END,
        -- A firm whose rows are all set aside has a bound of 0, so that it is still shown and counted.
        if(doubtful_rows > 0 OR may_lack_rows, 0, NULL) AS least_amount,
        coalesce(sum(COLUMNS('^(product_(kg|l))$')::DECIMAL(38, 12))::DOUBLE, least_amount) AS "\1_at_least",
        coalesce(
            sum(COLUMNS('^(.*load|(active_ingredient|pfas|glyphosate|diquat)_kg)$')::DECIMAL(38, 12))::DOUBLE,
            if(bool_or(product_name IS NOT NULL), least_amount, NULL)
        ) AS "\1_at_least"
    FROM uses
    GROUP BY plan_year, cvr
),
doubtful AS (
    SELECT
        cvr,
        string_agg(DISTINCT doubt_reason, '; ' ORDER BY doubt_reason) AS doubt_reasons,
        sum(if(has_quantity AND unit = 'kg', quantity, 0)::DECIMAL(38, 12)) AS set_aside_kg,
        sum(if(has_quantity AND unit = 'l', quantity, 0)::DECIMAL(38, 12)) AS set_aside_l
    FROM gold.pesticide_use
    WHERE doubt_reason IS NOT NULL
    GROUP BY cvr
),
-- The area repeats on each product's row, and a hectare must count once.
crops AS (
    SELECT
        cvr,
        max(try_cast(area_ha AS DECIMAL(15, 6))) FILTER (area_ha > 0 AND crop_code IS NOT NULL AND doubt_reason IS NULL)
            AS area,
        coalesce(max(area_ha) = max(area_ha) FILTER (doubt_reason IS NULL), false) AS is_largest
    FROM gold.pesticide_use
    WHERE is_use
    GROUP BY cvr, crop_code
),
areas AS (
    SELECT cvr, CASE WHEN bool_and(area IS NOT NULL AND is_largest) THEN sum(area) END AS area, sum(area) AS known_area
    FROM crops
    GROUP BY cvr
),
allocated AS (
    SELECT cvr, count(rule) AS allocated_rows FROM gold.pesticide_matches GROUP BY cvr
),
judged AS (
    SELECT
        cvr,
        count_if(outcome = 'after_deadline') AS rows_after_deadline_at_least,
        count_if(outcome = 'cannot_tell') AS rows_cannot_tell_at_least
    FROM gold.pesticide_compliance
    GROUP BY cvr
)
SELECT
    *,
    CASE WHEN reported_no_use THEN 0 WHEN NOT may_lack_rows THEN area END AS treated_area_ha,
    if(may_lack_rows, NULL, rows_after_deadline_at_least) AS rows_after_deadline,
    if(may_lack_rows, NULL, rows_cannot_tell_at_least) AS rows_cannot_tell,
    coalesce(known_area, 0) AS treated_area_ha_at_least,
    coalesce(set_aside_kg, 0) AS doubtful_kg,
    coalesce(set_aside_l, 0) AS doubtful_l,
    COLUMNS('^(load|(product|active_ingredient|pfas|glyphosate|diquat)_kg|product_l)$') / nullif(area, 0) AS "\1_per_ha"
FROM totals
LEFT JOIN doubtful USING (cvr)
LEFT JOIN areas USING (cvr)
LEFT JOIN allocated USING (cvr)
LEFT JOIN judged USING (cvr)
