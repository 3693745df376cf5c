WITH allocated AS (
    SELECT
        field_id,
        min(confidence) AS confidence,
        -- Decimals add up to the same in any order.
        CASE WHEN count(COLUMNS('^estimated_')) = count(*)
            THEN sum(COLUMNS('^estimated_')::DECIMAL(38, 12))::DOUBLE END,
        sum(COLUMNS('^(estimated_.*)')::DECIMAL(38, 12))::DOUBLE AS "\1_at_least"
    FROM gold.pesticide_applications
    GROUP BY field_id
),
-- Apart from the sums, since a distinct count among them takes 200 MB more.
used AS (
    SELECT field_id, count(*) AS products
    FROM (SELECT DISTINCT field_id, product_id FROM gold.pesticide_applications)
    GROUP BY field_id
),
crops AS (
    SELECT cvr, crop_code, bool_or(rule IS NULL) AS has_leftovers
    FROM gold.pesticide_matches
    WHERE cvr_valid AND is_use
    GROUP BY cvr, crop_code
),
companies AS (
    SELECT cvr, bool_or(is_use) AS has_sprayed, bool_or(is_use AND crop_code IS NULL) AS has_use_on_any_crop
    FROM (
        SELECT cvr, is_use, crop_code FROM gold.pesticide_use WHERE cvr_valid
        -- A rejected row may be a use on any crop.
        UNION ALL SELECT cvr, true, NULL FROM lost.spray_journals WHERE cvr <> ''
        UNION ALL SELECT cvr, true, NULL FROM gold.pesticide_use WHERE cvr_valid AND may_lack('silver.spray_journals', 'cvr', cvr)
    )
    GROUP BY cvr
),
judged AS (
    SELECT
        year, field_id, block_id, cvr, cvr_valid, crop_code, declared_area_ha, products, allocated.* EXCLUDE (field_id),
        CASE
            WHEN products IS NOT NULL THEN if(has_leftovers OR has_use_on_any_crop, 'partly_allocated', 'allocated')
            WHEN has_sprayed IS NULL THEN 'no_report'
            WHEN NOT has_sprayed THEN 'reported_unsprayed'
            WHEN has_leftovers IS NOT NULL OR has_use_on_any_crop THEN 'not_allocated'
            ELSE 'crop_not_reported'
        END AS status
    FROM silver.fields
    LEFT JOIN allocated USING (field_id)
    LEFT JOIN used USING (field_id)
    LEFT JOIN crops USING (cvr, crop_code)
    LEFT JOIN companies USING (cvr)
),
totals AS (
    SELECT
        year - 1 AS plan_year, year, field_id, block_id, cvr, cvr_valid, crop_code, declared_area_ha, status, confidence,
        NOT is_complete('silver.fields') AS field_map_is_extract,
        if(status = 'reported_unsprayed', 0, COLUMNS('^products$|_at_least$')),
        CASE status WHEN 'reported_unsprayed' THEN 0 WHEN 'allocated' THEN COLUMNS('^estimated_.*(load|_kg|_l)$') END
    FROM judged
)
SELECT *, COLUMNS('^(estimated_(load|.*_kg|product_l))$') / nullif(declared_area_ha, 0) AS "\1_per_ha"
FROM totals
