WITH crops AS (
    SELECT
        year,
        basis,
        coalesce(crop_code::VARCHAR, 'unknown') AS crop,
        min(crop_name) AS crop_name,
        count(*) AS fields,
        whole_sum(area_ha * 10000) / 10000 AS area_ha,
        whole_sum(area_ha * 10000) AS area_m2
    FROM gold.field_production
    GROUP BY ALL
)
SELECT *, round(area_m2 / nullif(sum(area_m2) OVER (), 0), 6) AS share_of_area FROM crops
