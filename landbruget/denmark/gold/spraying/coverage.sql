SELECT
    plan_year, placed_share_of_rows, journal_rows, counts.*,
    NOT EXISTS (FROM gold.pesticide_applications) AS is_used,
    (SELECT count(*) FROM silver.pesticide_dataset_fields) AS fields
FROM silver.pesticide_dataset_years, (
    SELECT
        count(*) AS allocations,
        count(*) - count(has_outline) AS rows_without_field,
        count(*) FILTER (is_doubtful) AS doubtful_rows,
        count(*) - count(estimated_load) AS rows_without_load
    FROM dataset_use
    LEFT JOIN (SELECT field_uuid, true AS has_outline FROM silver.pesticide_dataset_fields) USING (field_uuid)
) AS counts
