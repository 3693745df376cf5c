WITH substances AS (
    SELECT
        product_id,
        pfas,
        glyphosate,
        diquat,
        CASE WHEN lower(concentration_unit) IN ('g/l', 'g/kg') AND concentration > 0
            THEN try_cast(concentration / 1000 AS DECIMAL(18, 12)) END AS active_ingredient
    FROM silver.pesticide_substances
    WHERE NOT may_lack('silver.pesticide_substances', 'product_id', product_id)
),
-- Kilograms of substance in a kilogram or litre of the product.
contents AS (
    SELECT product_id, CASE WHEN count(COLUMNS('^per_unit_')) = count(*) THEN sum(COLUMNS('^per_unit_'))::DOUBLE END
    FROM (
        SELECT
            product_id,
            active_ingredient AS per_unit_all,
            if(pfas, active_ingredient, 0) AS per_unit_pfas,
            if(glyphosate, active_ingredient, 0) AS per_unit_glyphosate,
            if(diquat, active_ingredient, 0) AS per_unit_diquat
        FROM substances
    )
    GROUP BY product_id
),
-- Silver's ids are hashes of the file's path and the typed CVR, against which anyone could test a guess.
files AS (
    SELECT file_id, row_number() OVER (ORDER BY min(row_id), count(*), file_id) AS file_number
    FROM silver.spray_journals
    GROUP BY file_id
),
unnamed AS (
    SELECT file_id, row_id, row_number() OVER (
        PARTITION BY file_id ORDER BY crop_code, area_ha, quantity, product_number(product_id), row_id
    ) AS row_number
    FROM silver.spray_journals
    WHERE cvr IS NOT NULL AND cvr_valid IS NOT TRUE
),
reported AS (
    SELECT
        file_number::VARCHAR AS file_id,
        coalesce(row_number::VARCHAR, row_id) AS row_id,
        journal.file_id || ',' || journal.row_id AS _source_row,
        plan_year, cvr, cvr_valid, crop_code, product_id, no_pesticides, area_ha, quantity, journal.unit,
        product.name AS product_name,
        product.product_id IS NOT NULL AS is_registered,
        product.unit AS product_unit,
        pfas, glyphosate, diquat, doubt_reason, compared_with, _map_year,
        doubt_reason IS NULL AS is_sound,
        CASE WHEN load_total BETWEEN 0 AND 1e9 THEN load_total END AS load_per_unit,
        no_pesticides IS NOT TRUE OR product_id IS NOT NULL OR coalesce(quantity, 0) <> 0 AS is_use,
        coalesce(quantity >= 0 AND quantity < 1e9 AND journal.unit IS NOT NULL, false) AS has_quantity,
        CASE WHEN has_quantity AND area_ha >= 1e-6 THEN quantity / area_ha END AS quantity_per_ha
    FROM silver.spray_journals journal
    LEFT JOIN silver.pesticide_products product USING (product_id)
    LEFT JOIN doubts USING (file_id, row_id)
    JOIN files USING (file_id)
    LEFT JOIN unnamed USING (file_id, row_id)
),
usual_doses AS (
    SELECT
        product_id,
        avg(quantity_per_ha) FILTER (unit = product_unit) AS usual,
        stddev_samp(quantity_per_ha) FILTER (unit = product_unit) AS deviation
    FROM reported
    WHERE is_sound AND unit IN ('kg', 'l') AND quantity_per_ha > 0
    GROUP BY product_id
    HAVING count_if(unit = product_unit) >= 3 AND count_if(unit <> product_unit) >= 3
),
checked AS (
    SELECT
        *,
        CASE
            WHEN NOT has_quantity OR product_unit IS NULL THEN NULL
            WHEN unit = product_unit THEN 'agrees'
            WHEN unit = 'tablets' OR usual IS NULL OR quantity_per_ha IS NULL THEN 'not_comparable'
            -- Rounded, so that a dose on the line falls the same way in any row order.
            WHEN round(abs(quantity_per_ha - usual) - 2 * deviation, 10) <= 0 THEN 'relabelled'
            WHEN round(abs(quantity_per_ha - usual) - 3 * deviation, 10) <= 0 THEN 'doubtful'
            ELSE 'outlier'
        END AS unit_check,
        CASE WHEN is_sound AND unit_check IN ('agrees', 'relabelled') THEN product_unit END AS calculated_unit,
        CASE WHEN calculated_unit IS NOT NULL THEN quantity END AS amount,
        CASE
            WHEN NOT is_use THEN NULL
            WHEN NOT is_sound THEN 'doubtful'
            WHEN NOT has_quantity THEN 'no_quantity'
            WHEN NOT is_registered THEN 'unknown_product'
            WHEN product_unit IS NULL THEN 'no_product_unit'
            WHEN calculated_unit IS NULL THEN 'unit_mismatch'
        END AS reason
    FROM reported
    LEFT JOIN usual_doses USING (product_id)
)
SELECT
    checked.* REPLACE (if(is_registered, product_id, product_number(product_id)) AS product_id),
    CASE WHEN NOT is_use OR unit <> 'kg' THEN 0 WHEN has_quantity AND is_sound THEN quantity END AS product_kg,
    CASE WHEN NOT is_use OR unit <> 'l' THEN 0 WHEN has_quantity AND is_sound THEN quantity END AS product_l,
    if(is_use, amount * load_per_unit, 0) AS load,
    if(is_use, amount * per_unit_all, 0) AS active_ingredient_kg,
    -- A product that is known to lack a substance has none of it, however much was used.
    CASE WHEN NOT (is_use AND pfas) THEN 0 WHEN pfas THEN load END AS pfas_load,
    CASE WHEN NOT (is_use AND glyphosate) THEN 0 WHEN glyphosate THEN load END AS glyphosate_load,
    CASE WHEN NOT (is_use AND diquat) THEN 0 WHEN diquat THEN load END AS diquat_load,
    CASE WHEN NOT (is_use AND pfas) THEN 0 WHEN pfas THEN amount * per_unit_pfas END AS pfas_kg,
    CASE WHEN NOT (is_use AND glyphosate) THEN 0 WHEN glyphosate THEN amount * per_unit_glyphosate END AS glyphosate_kg,
    CASE WHEN NOT (is_use AND diquat) THEN 0 WHEN diquat THEN amount * per_unit_diquat END AS diquat_kg,
    CASE WHEN load IS NULL THEN coalesce(reason, 'not_assessed') END AS no_load_reason,
    CASE WHEN active_ingredient_kg IS NULL THEN coalesce(reason, 'no_concentration') END AS no_ingredient_reason
FROM checked
LEFT JOIN contents USING (product_id)
