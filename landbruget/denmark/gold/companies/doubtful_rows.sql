SELECT
    source, row_number() OVER (PARTITION BY source ORDER BY year, cvr, stated, file_id, row_id) AS number,
    file_id || ',' || row_id AS row_key, year, if(cvr_valid, cvr, NULL) AS cvr, doubt_reason, explanation, stated, unit
FROM (
    FROM in_other_sources
    UNION ALL BY NAME
    SELECT
        'silver.spray_journals' AS source, plan_year + 1 AS year, file_id, row_id, cvr, cvr_valid, doubt_reason, explanation,
        if(starts_with(doubt_reason, 'area'), area_ha, coalesce(quantity_per_ha, quantity)) AS stated,
        CASE WHEN starts_with(doubt_reason, 'area') THEN 'ha' WHEN quantity_per_ha IS NULL THEN unit ELSE unit || '/ha' END AS unit
    FROM gold.pesticide_use
    JOIN journal_doubts USING (doubt_reason)
)
