WITH ranks AS (
    SELECT base, round(100 * (rank() OVER (ORDER BY drift_load_per_ha) - 1) / count(*) OVER (), 4) AS load_percentile
    FROM reached
    WHERE drift_load_per_ha IS NOT NULL AND 'silver.fields' NOT IN (SELECT source FROM fetched_areas)
)
SELECT
    (SELECT min(plan_year) FROM gold.field_pesticides) AS plan_year,
    base AS building_id,
    class AS kind,
    -- Well inside an area too, a field has no estimate if its firm also farms beyond it.
    may_lack_at('silver.fields', gaps) OR 'silver.fields' IN (SELECT source FROM fetched_areas) AS may_lack_fields,
    len(sources) AS sprayed_fields,
    nearest_m AS nearest_field_m,
    100 * largest_share AS largest_drift_percent,
    COLUMNS('^drift_'),
    load_percentile,
    sources AS _fields
FROM reached
LEFT JOIN ranks USING (base)
LEFT JOIN gaps_in_reach ON gaps_in_reach.building_id = base
