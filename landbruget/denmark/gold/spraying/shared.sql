CREATE TEMP TABLE usual_doses AS
SELECT product_id, unit, quantile_disc(quantity / treated_area_ha, 0.5) AS usual_dose
FROM silver.pesticide_dataset_allocations
WHERE quantity > 0 AND treated_area_ha > 0
GROUP BY ALL;

-- The dataset's allocations with their amounts. The publisher keeps doses that cannot be true, and we set them aside.
CREATE TEMP VIEW dataset_use AS
WITH judged AS (
    SELECT
        *,
        coalesce(quantity / nullif(treated_area_ha, 0) >= 20 * usual_dose OR quantity NOT BETWEEN 0 AND 1e9, false)
            AS is_doubtful,
        CASE WHEN NOT is_doubtful THEN quantity END AS amount
    FROM silver.pesticide_dataset_allocations
    LEFT JOIN usual_doses USING (product_id, unit)
    LEFT JOIN (SELECT product_id, name, pfas, load_total FROM silver.pesticide_dataset_products) USING (product_id)
)
SELECT
    plan_year, row_number, field_uuid, unit, is_doubtful,
    if(name IS NULL, product_number(product_id), product_id) AS product_id,
    name AS product_name,
    amount AS quantity,
    if(unit <> 'kg', 0, amount) AS estimated_product_kg,
    if(unit <> 'l', 0, amount) AS estimated_product_l,
    CASE WHEN unit IN ('kg', 'l') AND load_total BETWEEN 0 AND 1e9 THEN amount * load_total END AS estimated_load,
    CASE WHEN pfas THEN estimated_load WHEN NOT pfas THEN 0 END AS estimated_pfas_load
FROM judged;
