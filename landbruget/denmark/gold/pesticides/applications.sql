WITH chosen AS (
    SELECT used.*, year, rule, confidence, matched_area_ha, unnest(_fields) AS field_id
    FROM gold.pesticide_matches
    JOIN gold.pesticide_use used USING (file_id, row_id)
),
shares AS (
    SELECT chosen.*, declared_area_ha::DECIMAL(15, 6)::DOUBLE / matched_area_ha AS share
    FROM chosen
    JOIN silver.fields USING (field_id)
)
SELECT
    plan_year, file_id, row_id, cvr, cvr_valid, crop_code, product_id, year, field_id, unit, quantity_per_ha,
    rule, confidence,
    rule = 'part_of_one_field' AS is_partial,
    share * quantity AS quantity,
    share * area_ha AS allocated_area_ha,
    share * COLUMNS('^(load|.*_load|.*_kg|product_l)$') AS "estimated_\1"
FROM shares
