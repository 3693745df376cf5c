SELECT
    source, row_number() OVER (PARTITION BY source ORDER BY year, cvr, stated, row_key) AS number,
    row_key, year, if(cvr_valid, cvr, NULL) AS cvr, doubt_reason, explanation, stated, unit
FROM (
    FROM in_other_sources
    UNION ALL BY NAME
    SELECT
        'silver.spray_journals' AS source, plan_year + 1 AS year, _source_row AS row_key, cvr, cvr_valid,
        doubt_reason, explanation,
        if(starts_with(doubt_reason, 'area'), area_ha, coalesce(quantity_per_ha, quantity)) AS stated,
        CASE WHEN starts_with(doubt_reason, 'area') THEN 'ha' WHEN quantity_per_ha IS NULL THEN unit ELSE unit || '/ha' END AS unit
    FROM gold.pesticide_use
    JOIN journal_doubts USING (doubt_reason)
    UNION ALL BY NAME
    SELECT
        'silver.fields' AS source, year, concat_ws(',', year, field_id) AS row_key, cvr, cvr_valid,
        'outline_far_above_declared' AS doubt_reason,
        'the outline of a field is 20 times or more its declared area' AS explanation,
        area_m2 / 10000 AS stated, 'ha' AS unit
    FROM gold.field_environment
    WHERE outline_is_doubtful
    UNION ALL BY NAME
    SELECT
        if(basis = 'snapshot', 'silver.livestock_snapshots', 'silver.herds') AS source, year,
        concat_ws(',', year, chr, species_code, holder) AS row_key, cvr, true AS cvr_valid,
        'impossible_herd' AS doubt_reason, 'a herd is far larger than any in the country, or below zero' AS explanation,
        doubtful_animals AS stated, 'head' AS unit
    FROM gold.herd_sizes
    WHERE doubtful_animals IS NOT NULL
    UNION ALL BY NAME
    SELECT
        'silver.svineflytning' AS source, year(moved_on) AS year, move_id AS row_key, cvr, true AS cvr_valid,
        'impossible_transport' AS doubt_reason, 'one transport is of 20,000 pigs or more, or below zero' AS explanation,
        doubtful_animals AS stated, 'head' AS unit
    FROM gold.animal_movements
    WHERE doubtful_animals IS NOT NULL
)
