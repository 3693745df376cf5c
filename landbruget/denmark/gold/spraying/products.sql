SELECT
    plan_year, product_id, product_name, quantity, unit,
    estimated_product_kg, estimated_product_l, estimated_load, estimated_pfas_load,
    'spray journals' AS basis,
    concat_ws(',', file_id, row_id, field_id) AS allocation_id,
    field_id AS field_key,
    false AS is_doubtful
FROM gold.pesticide_applications
JOIN (SELECT file_id, row_id, product_name FROM gold.pesticide_use) USING (file_id, row_id)
UNION ALL BY NAME
SELECT *, 'Landbruget.dk' AS basis, row_number::VARCHAR AS allocation_id, field_uuid AS field_key
FROM dataset_use
WHERE NOT EXISTS (FROM gold.pesticide_applications)
