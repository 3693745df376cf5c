WITH fields AS (
    SELECT
        field.cvr, field.crop_code, field_id, field.block_id, is_organic,
        try_cast(declared_area_ha AS DECIMAL(15, 6)) AS area
    FROM silver.fields field
    LEFT JOIN gold.field_organic USING (year, field_id)
    WHERE area > 0
),
shares AS (
    SELECT
        used.*, year, rule, confidence, field_map_is_extract, field_id, block_id,
        area::DOUBLE / matched_area_ha AS share
    FROM gold.pesticide_matches matched
    JOIN gold.pesticide_use used USING (file_id, row_id)
    JOIN fields ON fields.cvr = matched.cvr AND fields.crop_code = matched.crop_code
    WHERE rule IS NOT NULL AND (NOT conventional_only OR NOT is_organic)
)
SELECT
    plan_year, file_id, row_id, cvr, cvr_valid, crop_code, product_id, year, field_id, block_id, unit, quantity_per_ha,
    rule, confidence, field_map_is_extract,
    rule = 'part_of_one_field' AS is_partial,
    share * quantity AS quantity,
    share * area_ha AS allocated_area_ha,
    share * COLUMNS('^(load|.*_load|.*_kg|product_l)$') AS "estimated_\1"
FROM shares
