-- The value is 100, 1,000 or more times the other, within 2%, as when a decimal mark is lost.
CREATE TEMP MACRO is_decimal_slip(value, other) AS
    far_above(value, other) AND coalesce(try(abs(log10(value / other) - round(log10(value / other)))) <= log10(1.02), false);

-- The journal rows that cannot be true, each with its reason and the area or dose that it was compared with.
CREATE TEMP TABLE doubts AS
WITH journal AS (
    SELECT
        file_id, row_id, crop_code, product_id,
        if(cvr_valid, cvr, NULL) AS cvr,
        unit = 'tablets' AS in_tablets,
        if(area_ha >= 1e-6, area_ha, NULL) AS area,
        if(quantity > 0 AND quantity < 1e9 AND unit IS NOT NULL, quantity, NULL) AS quantity
    FROM silver.spray_journals
    WHERE no_pesticides IS NOT TRUE OR product_id IS NOT NULL OR quantity <> 0
),
-- A firm that the journal's own map year lacks is compared with the nearest year that has it.
farms AS (
    SELECT cvr, year, land_ha, is_whole_farm, is_whole_farm AND year = map_year AS is_certain
    FROM declared_land, (SELECT max(plan_year) + 1 AS map_year FROM silver.spray_journals)
    WHERE abs(year - map_year) <= 3
    QUALIFY row_number() OVER (PARTITION BY cvr ORDER BY abs(year - map_year), year) = 1
),
own_rows AS (
    SELECT cvr, crop_code, quantile_disc(area, 0.5) AS own_ha, count(area) AS own_count FROM journal GROUP BY ALL
),
placed AS (
    SELECT
        *,
        coalesce(crop_ha, land_ha) AS declared_ha,
        coalesce(area <= 2 * declared_ha, false) AS fits_map,
        quantity / area AS dose,
        -- Without an area, the dose is at least the quantity over all the land that the firm can have.
        coalesce(dose, quantity / if(is_certain, land_ha, 10000)) AS least_dose
    FROM journal
    LEFT JOIN farms USING (cvr)
    LEFT JOIN declared_crops USING (cvr, year, crop_code, is_whole_farm)
    LEFT JOIN own_rows USING (cvr, crop_code)
),
areas AS (
    SELECT
        *,
        CASE
            WHEN fits_map THEN NULL
            -- A few hectares too many may be under another crop code. An extract, or another year, shows less still.
            WHEN far_above(area, declared_ha) AND area > if(is_certain, least(land_ha, 100), greatest(2 * land_ha, 500))
                OR is_whole_farm AND far_above(area, land_ha)
                OR is_decimal_slip(area, declared_ha) THEN 'area_far_above_fields'
            WHEN area > 10000 THEN 'area_above_any_farm'
            WHEN far_above(area, own_ha) AND area > 500 OR own_count >= 3 AND is_decimal_slip(area, own_ha)
                THEN 'area_far_above_other_rows'
        END AS area_doubt
    FROM placed
),
doses AS (
    SELECT product_id, in_tablets, crop_code, coalesce(cvr, file_id || row_id) AS firm, dose
    FROM areas
    WHERE area_doubt IS NULL AND dose IS NOT NULL
),
-- Each firm has one vote, so that no firm's slips become the usual dose.
by_product AS (
    SELECT product_id, in_tablets, quantile_disc(dose, 0.5) AS product_dose, count(*) AS firms
    FROM (SELECT product_id, in_tablets, firm, quantile_disc(dose, 0.5) AS dose FROM doses GROUP BY ALL)
    GROUP BY ALL
),
-- An orchard or a greenhouse may use many times what a field of cereals does.
by_crop AS (
    SELECT product_id, in_tablets, crop_code, quantile_disc(dose, 0.5) AS crop_dose
    FROM (SELECT product_id, in_tablets, crop_code, firm, quantile_disc(dose, 0.5) AS dose FROM doses GROUP BY ALL)
    GROUP BY ALL
    HAVING count(*) >= 3
),
compared AS (
    SELECT *, least(product_dose, crop_dose) AS low_dose, greatest(product_dose, crop_dose) AS high_dose
    FROM areas
    LEFT JOIN by_product USING (product_id, in_tablets)
    LEFT JOIN by_crop USING (product_id, in_tablets, crop_code)
),
judged AS (
    SELECT
        *,
        CASE
            WHEN area_doubt IS NOT NULL THEN area_doubt
            WHEN far_above(least_dose, high_dose) THEN 'dose_far_above_usual'
            WHEN coalesce(firms, 1) = 1 AND NOT in_tablets AND least_dose >= 100 THEN 'dose_high_and_unconfirmed'
            -- Spot spraying gives low doses, so only a slip of the unit, or a vast area, is doubted.
            WHEN firms >= 3 AND (500 * dose <= low_dose OR far_above(low_dose, dose) AND area > 500 AND NOT fits_map)
                THEN 'dose_far_below_usual'
        END AS doubt_reason
    FROM compared
)
SELECT
    file_id,
    row_id,
    doubt_reason,
    CASE doubt_reason
        WHEN 'area_far_above_fields' THEN declared_ha
        WHEN 'area_far_above_other_rows' THEN own_ha
        WHEN 'dose_far_above_usual' THEN high_dose
        WHEN 'dose_far_below_usual' THEN low_dose
    END AS compared_with,
    if(doubt_reason = 'area_far_above_fields', year, NULL) AS _map_year
FROM judged
WHERE doubt_reason IS NOT NULL;
