WITH totals AS (
    SELECT
        plan_year, basis, field_key,
        count(*) - count(estimated_load) AS rows_without_load,
        -- Decimals add up to the same in any order.
        sum(COLUMNS('^(estimated_.*)')::DECIMAL(38, 12))::DOUBLE AS "\1_at_least"
    FROM gold.sprayed_field_products
    GROUP BY plan_year, basis, field_key
),
used AS (
    SELECT field_key, count(*) AS products
    FROM (SELECT DISTINCT field_key, product_id FROM gold.sprayed_field_products)
    GROUP BY field_key
),
outlines AS (
    SELECT
        'spray journals' AS basis, field_id AS field_key, crop_code, declared_area_ha, area_ha AS outline_ha, geometry,
        (SELECT min(allocated_share_of_rows) FROM gold.pesticide_coverage) AS placed_share_of_rows,
        NOT is_complete('silver.fields') AS is_extract
    FROM silver.fields
    UNION ALL BY NAME
    SELECT
        'Landbruget.dk' AS basis, field_uuid AS field_key, crop_code, declared_area_ha, area_ha AS outline_ha, geometry,
        (SELECT min(placed_share_of_rows) FROM silver.pesticide_dataset_years) AS placed_share_of_rows,
        NOT is_complete('silver.pesticide_dataset_fields') AS is_extract,
        municipality AS _municipality
    FROM silver.pesticide_dataset_fields
)
SELECT
    *,
    if(declared_area_ha > 0, declared_area_ha, outline_ha) AS area_ha,
    estimated_load_at_least / nullif(area_ha, 0) AS estimated_load_at_least_per_ha
FROM outlines
JOIN (FROM totals JOIN used USING (field_key)) USING (basis, field_key)
