-- A table that was imported as CSV has labels but no codes, so each is matched both ways.
WITH cells AS (
    SELECT
        cell.layer,
        layer || '/' || cell_id AS id,
        cell.crop_code AS code,
        lower(crop) AS crop,
        value,
        CASE
            WHEN area_level = 'country' OR area IS NULL THEN 'country'
            WHEN area_level = 'region' THEN (
                -- Region 1081 is area 081.
                SELECT min(code) FROM silver.dagi AS region WHERE region.layer = 'region'
                AND (try_cast(right(region.code, 2) AS INTEGER) = try_cast(area_code AS INTEGER) OR region.name = area)
            )
        END AS place,
        CASE
            WHEN layer IN ('hst77', 'fro') AND (measure_code = '20' OR measure ILIKE '%hkg pr%') THEN 'yield'
            WHEN layer = 'gartn1' AND (measure_code = '700' OR measure ILIKE 'produktion%') THEN 'amount'
            WHEN layer = 'gartn1' AND (measure_code = '500' OR measure ILIKE 'dyrket%') THEN 'area'
            WHEN layer <> 'halm1' OR NOT (coalesce(straw_use_code = '1010', false) OR straw_use ILIKE '%i alt%') THEN NULL
            WHEN measure_code = '50' OR measure ILIKE '%mio%' THEN 'amount'
            WHEN measure_code = '10' OR measure ILIKE 'areal%' THEN 'area'
        END AS part
    FROM silver.statistics AS cell
    WHERE year = (SELECT any_value(year) FROM gold.field_environment)
),
yields AS (
    SELECT
        crop_code,
        place,
        cells.layer = 'halm1' AS is_straw,
        -- Tonnes by hectare, and million kg by thousand hectares, are both ten hkg a hectare.
        coalesce(
            max(value) FILTER (part = 'yield'),
            round(10 * max(value) FILTER (part = 'amount') / max(value) FILTER (part = 'area'), 2)
        ) AS hkg,
        list_sort(list(id)) AS ids
    FROM mapping
    JOIN cells ON cells.layer IN (mapping.layer, if(mapping.layer = 'hst77', 'halm1', NULL))
        AND coalesce(cells.code = statistics_code, cells.crop = lower(statistics_crop))
    -- A region that does not grow a crop may give it a yield of 0.
    WHERE place IS NOT NULL AND part IS NOT NULL AND value > 0
    GROUP BY ALL
    HAVING hkg IS NOT NULL
),
fields AS (
    SELECT year, field_id, block_id, cvr, cvr_valid, crop_code, crop_name, area_m2 / 10000 AS area_ha, region_code
    FROM gold.field_environment AS field
    LEFT JOIN (FROM silver.dagi WHERE layer = 'municipality') AS home ON home.code = field.municipality_code
),
chosen AS (
    SELECT
        crop_code,
        region_code,
        arg_min(if(place = 'country', 'national', 'regional'), place = 'country') FILTER (NOT is_straw) AS level,
        arg_min(yields, place = 'country') FILTER (NOT is_straw) AS crop,
        arg_min(yields, place = 'country') FILTER (is_straw) AS straw
    FROM (SELECT DISTINCT crop_code, region_code FROM fields)
    JOIN yields USING (crop_code)
    WHERE place IN ('country', region_code)
    GROUP BY ALL
)
SELECT
    fields.*,
    statistics_crop,
    mapping_fit,
    CASE WHEN fields.crop_code IS NOT NULL THEN coalesce(is_cereal::BOOLEAN, false) END AS is_cereal,
    CASE
        WHEN level IS NOT NULL THEN level
        WHEN fields.crop_code IS NULL THEN 'no crop code'
        WHEN statistics_crop IS NULL THEN 'crop not mapped'
        WHEN mapping.layer NOT IN (SELECT layer FROM cells) THEN 'no statistics for the year'
        ELSE 'no yield for the crop'
    END AS basis,
    crop.hkg AS yield_hkg_per_ha,
    round(area_ha * crop.hkg / 10, 4) AS production_t,
    round(area_ha * straw.hkg / 10, 4) AS straw_t,
    list_concat(crop.ids, straw.ids) AS _cells
FROM fields
LEFT JOIN mapping ON mapping.crop_code = fields.crop_code
LEFT JOIN chosen ON chosen.crop_code = fields.crop_code AND chosen.region_code IS NOT DISTINCT FROM fields.region_code
