-- Decimals add up to the same in any order.
WITH ours AS (
    UNPIVOT (
        SELECT field_id, 1 AS fields, sum(COLUMNS('^estimated_(product_kg|product_l|load)$')::DECIMAL(38, 12)) AS "\1"
        FROM gold.pesticide_applications
        GROUP BY field_id
    ) ON COLUMNS(* EXCLUDE field_id) INTO NAME measure VALUE amount
),
theirs AS (
    UNPIVOT (
        SELECT field_uuid, 1 AS fields, sum(COLUMNS('^estimated_(product_kg|product_l|load)$')::DECIMAL(38, 12)) AS "\1"
        FROM dataset_use
        WHERE field_uuid IS NOT NULL
        GROUP BY field_uuid
    ) ON COLUMNS(* EXCLUDE field_uuid) INTO NAME measure VALUE amount
),
reported AS (
    UNPIVOT (SELECT sum(COLUMNS('^(product_kg|product_l|load)$')::DECIMAL(38, 12)) FROM gold.pesticide_use)
    ON COLUMNS(*) INTO NAME measure VALUE reported
),
-- Land that is declared twice has several candidates, and is left out.
same_fields AS (
    SELECT field_id, field_uuid
    FROM "overlaps"
    JOIN silver.fields one ON field_id = base
    JOIN silver.pesticide_dataset_fields other ON field_uuid = class
    WHERE area_m2 >= 0.95 * 10000 * greatest(one.area_ha, other.area_ha)
    QUALIFY count(*) OVER (PARTITION BY field_id) = 1 AND count(*) OVER (PARTITION BY field_uuid) = 1
),
-- Joined first, or DuckDB may pair all of ours with all of theirs by `measure` alone.
matched AS MATERIALIZED (FROM same_fields JOIN ours USING (field_id)),
shared AS (
    SELECT
        measure,
        sum(ours.amount) AS ours_on_shared_fields,
        sum(theirs.amount) AS theirs_on_shared_fields,
        avg((abs(ours.amount - theirs.amount)::DOUBLE <= 0.05 * greatest(ours.amount, theirs.amount)::DOUBLE)::INTEGER)
            FILTER (measure <> 'fields' AND greatest(ours.amount, theirs.amount) > 0) AS agreeing_share
    FROM matched AS ours
    JOIN theirs USING (field_uuid, measure)
    GROUP BY measure
)
SELECT
    *,
    (SELECT min(plan_year) FROM silver.pesticide_dataset_years) AS plan_year,
    NOT is_complete('silver.fields') AS field_map_is_extract
FROM (SELECT measure, sum(amount) AS ours FROM ours GROUP BY measure)
LEFT JOIN (SELECT measure, sum(amount) AS theirs FROM theirs GROUP BY measure) USING (measure)
LEFT JOIN reported USING (measure)
LEFT JOIN shared USING (measure)
