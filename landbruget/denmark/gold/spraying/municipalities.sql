WITH placed AS (
    SELECT base AS field_key, class AS code, area_m2 / sum(area_m2) OVER (PARTITION BY base) AS share
    FROM inside
    JOIN (SELECT field_key AS base, ST_Area(geometry) AS field_m2 FROM gold.sprayed_fields) USING (base)
    LEFT JOIN (SELECT field_key AS base, gaps FROM gaps_near('gold.sprayed_fields', 'field_key')) USING (base)
    WHERE area_m2 > 0
    -- The rest of a field may lie in a municipality that the lake lacks.
    QUALIFY is_complete('silver.dagi', 'municipality') OR is_known_at('silver.dagi', gaps)
        OR sum(area_m2) OVER (PARTITION BY base) > 0.999 * field_m2
),
spellings AS (
    SELECT DISTINCT code AS stated_code, unnest([lower(name), code, ltrim(code, '0')]) AS spelling FROM known_names
),
totals AS (
    SELECT
        plan_year, basis, placed_share_of_rows, is_extract,
        coalesce(code, stated_code, 'unknown') AS municipality_code,
        count(*) AS sprayed_fields,
        list_sort(list(field_key)) AS _fields,
        -- Decimals add up to the same in any order.
        sum((area_ha * coalesce(share, 1))::DECIMAL(38, 12))::DOUBLE AS sprayed_ha,
        sum((COLUMNS('_at_least$') * coalesce(share, 1))::DECIMAL(38, 12))::DOUBLE
    FROM gold.sprayed_fields
    LEFT JOIN placed USING (field_key)
    LEFT JOIN spellings ON spelling = regexp_replace(lower(_municipality), ' kommune$', '')
    GROUP BY plan_year, basis, placed_share_of_rows, is_extract, municipality_code
)
SELECT
    totals.*,
    coalesce(borders.name, known_names.name) AS municipality_name,
    estimated_load_at_least / nullif(sprayed_ha, 0) AS load_at_least_per_sprayed_ha
FROM totals
LEFT JOIN (SELECT code, name FROM silver.dagi WHERE layer = 'municipality') AS borders ON borders.code = municipality_code
LEFT JOIN known_names ON known_names.code = municipality_code
