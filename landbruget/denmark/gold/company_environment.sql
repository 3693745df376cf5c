WITH loaded AS (
    SELECT
        year,
        cvr,
        count(*) AS fields,
        CASE WHEN count(is_organic) = count(*) THEN count(*) FILTER (is_organic) END AS organic_fields,
        -- Decimals add up to the same in any order.
        CASE WHEN count(COLUMNS('_m2$')) = count(*) THEN sum(COLUMNS('_m2$')::DECIMAL(18, 4)) END,
        list_sort(list(field_id)) AS _fields
    FROM sound_fields
    GROUP BY year, cvr
),
rejected AS (
    SELECT year, cvr, count(*) AS rejected_fields FROM lost.fields WHERE cvr <> '' GROUP BY year, cvr
),
companies AS (
    SELECT
        year,
        cvr,
        coalesce(rejected_fields, 0) AS rejected_fields,
        CASE WHEN lacks_field IS NULL THEN COLUMNS('^(fields|organic_fields|.*_m2)$') END,
        _fields
    FROM loaded
    FULL JOIN firms_lacking_fields USING (year, cvr)
    LEFT JOIN rejected USING (year, cvr)
)
SELECT
    *,
    NOT is_complete('gold.field_environment') AS field_map_is_extract,
    round(organic_m2 / nullif(area_m2, 0), 6) AS organic_share_of_area,
    round(bnbo_m2 / nullif(area_m2, 0), 6) AS bnbo_share_of_area,
    round(wetland_m2 / nullif(area_m2, 0), 6) AS wetland_share_of_area
FROM companies
