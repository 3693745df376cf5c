WITH fields AS (
    SELECT year, field_id, block_id, gaps, ST_Area(geometry)::DECIMAL(18, 4) AS field_m2
    FROM silver.fields
    LEFT JOIN gaps_near('silver.fields', 'field_id') USING (field_id)
),
registered AS (
    SELECT
        base AS field_id,
        sum(area_m2) AS registered_m2,
        sum(area_m2) FILTER (class = 'all_year') AS all_year_m2,
        sum(area_m2) FILTER (class = 'undecided') AS undecided_m2,
        list_sort(flatten(list(zones))) AS _organic_areas
    FROM organic_overlaps
    GROUP BY base
)
SELECT
    *,
    CASE
        WHEN 2 * all_year_m2 > field_m2 THEN 'registered'
        WHEN 2 * registered_m2 > field_m2 THEN 'changing'
        WHEN is_known_at('silver.organic_areas', gaps) THEN 'not_registered'
        ELSE 'no_layer'
    END AS organic_basis,
    CASE organic_basis WHEN 'registered' THEN true WHEN 'not_registered' THEN false END AS is_organic,
    CASE
        WHEN organic_basis = 'changing' AND undecided_m2 > 0 THEN NULL
        WHEN NOT may_lack_at('silver.organic_areas', gaps)
        THEN fit(known(all_year_m2, has_known_extent('silver.organic_areas')), field_m2)
    END AS organic_m2,
    round(organic_m2 / nullif(field_m2, 0), 6) AS organic_share_of_field
FROM fields
LEFT JOIN registered USING (field_id)
