-- Areas are decimals, so that exactly 2% is within 2%.
WITH fields AS (
    SELECT field.cvr, field.crop_code, field_id, is_organic, try_cast(declared_area_ha AS DECIMAL(15, 6)) AS area
    FROM silver.fields field
    LEFT JOIN gold.field_organic USING (year, field_id)
    WHERE field.cvr_valid AND area > 0
),
crops AS (
    SELECT
        cvr,
        crop_code,
        sum(area) AS crop_area_ha,
        -- A field of unknown status is neither organic nor conventional.
        sum(area) FILTER (NOT is_organic) AS conventional_area,
        bool_or(is_organic) AND bool_or(NOT is_organic) AS is_mixed,
        count(is_organic) < count(*) AS has_unknown,
        count(*) = 1 AND NOT may_lack('silver.fields', 'cvr', cvr) AS is_one_field
    FROM fields
    GROUP BY cvr, crop_code
),
organic AS (
    SELECT cvr, crop_code, list_sort(list(field_id)) AS _organic_fields FROM fields WHERE is_organic GROUP BY ALL
),
compared AS (
    SELECT
        *,
        try_cast(area_ha AS DECIMAL(15, 6)) AS area,
        CASE WHEN 50 * abs(area - crop_area_ha) <= area THEN abs(area - crop_area_ha) END AS miss_all,
        CASE WHEN 50 * abs(area - conventional_area) <= area THEN abs(area - conventional_area) END AS miss_conventional,
        CASE
            WHEN doubt_reason IS NOT NULL THEN 'doubtful'
            WHEN no_pesticides THEN 'no_pesticides'
            WHEN cvr_valid IS NOT TRUE THEN 'no_valid_cvr'
            WHEN crop_code IS NULL THEN 'no_crop'
            WHEN coalesce(area, 0) <= 0 THEN 'no_area'
            WHEN NOT has_quantity THEN 'no_quantity'
            -- A journal's area is that of all the firm's fields, and may fit some of them by chance.
            WHEN may_lie_beyond_area('silver.fields', cvr) THEN 'fields_beyond_area'
        END AS unfit
    FROM gold.pesticide_use
    LEFT JOIN crops USING (cvr, crop_code)
    LEFT JOIN organic USING (cvr, crop_code)
    LEFT JOIN (SELECT DISTINCT cvr, true AS has_fields FROM crops) USING (cvr)
),
ruled AS (
    SELECT
        *,
        CASE
            WHEN unfit IS NOT NULL THEN NULL
            WHEN is_mixed AND miss_conventional < coalesce(miss_all, area) THEN 'mixed_conventional_fields'
            WHEN miss_all IS NOT NULL THEN if(is_mixed, 'mixed_all_fields', 'all_fields')
            WHEN miss_conventional IS NOT NULL THEN 'conventional_fields'
            WHEN is_one_field AND area < crop_area_ha THEN 'part_of_one_field'
        END AS rule,
        contains(rule, 'conventional') AS conventional_only
    FROM compared
)
SELECT
    *,
    plan_year + 1 AS year,
    CASE conventional_only WHEN true THEN conventional_area WHEN false THEN crop_area_ha END AS matched_area_ha,
    CASE rule
        WHEN 'mixed_conventional_fields' THEN 0.95
        WHEN 'part_of_one_field' THEN 0.8
        ELSE round(1 - 50 * abs(area - matched_area_ha) / area, 4)
    END AS confidence,
    CASE
        WHEN rule IS NOT NULL OR unfit IS NOT NULL THEN unfit
        WHEN (SELECT count(*) FROM crops) = 0 THEN 'map_names_no_companies'
        WHEN has_fields IS NULL THEN 'company_has_no_fields'
        WHEN crop_area_ha IS NULL THEN 'crop_has_no_fields'
        WHEN area > crop_area_ha THEN 'area_above_fields'
        WHEN has_unknown THEN 'organic_status_unknown'
        ELSE 'area_below_fields'
    END AS reason,
    NOT is_complete('silver.fields') AS field_map_is_extract
FROM ruled
