WITH near AS (
    SELECT base, field_id, distance_m, products, declared_area_ha::DECIMAL(18, 6) AS ha
    FROM pairs
    JOIN gold.field_pesticides ON field_id = other
),
bands AS (
    SELECT
        base,
        count(*) FILTER (products > 0 AND distance_m <= 10) AS sprayed_fields_10m,
        count(*) FILTER (products > 0 AND distance_m <= 30) AS sprayed_fields_30m,
        count(*) FILTER (products > 0 AND distance_m <= 50) AS sprayed_fields_50m,
        count(*) FILTER (products > 0 AND distance_m <= 250) AS sprayed_fields_250m,
        count(*) FILTER (products > 0) AS sprayed_fields_500m,
        sum(ha) FILTER (products > 0 AND distance_m <= 250) AS sprayed_ha_250m,
        sum(ha) FILTER (products > 0) AS sprayed_ha_500m,
        count(*) FILTER (products IS NULL) AS unknown_fields_500m,
        list_sort(list(field_id)) AS _fields
    FROM near
    GROUP BY base
),
used AS (
    SELECT base, product_id, count(DISTINCT field_id) AS fields
    FROM near
    JOIN gold.pesticide_applications USING (field_id)
    WHERE product_id IS NOT NULL
    GROUP BY base, product_id
),
favourites AS (
    SELECT
        base,
        count(*) AS products,
        array_to_string(list(product_id ORDER BY fields DESC, product_id)[:5], '; ') AS top_products
    FROM used
    GROUP BY base
)
SELECT
    plan_year, site_id, basis, school_buildings, day_care_buildings, playgrounds, top_products, _fields,
    nearest_m AS nearest_field_m,
    basis != 'unlocated' AND is_known_at('silver.fields', gaps) AS has_all_fields,
    CASE
        WHEN COLUMNS('^(sprayed_.*|unknown_fields_500m|products)$') > 0 OR has_all_fields
        THEN coalesce(COLUMNS('^(sprayed_.*|unknown_fields_500m|products)$'), 0)
    END,
    may_lack_at('silver.fields', gaps) AS may_lack_fields,
    -- Nothing settles only where every field in reach is known to be unsprayed.
    CASE
        WHEN sources IS NULL AND coalesce(bands.unknown_fields_500m, 0) = 0 AND has_all_fields THEN 0
        ELSE COLUMNS('^drift_')
    END
FROM (SELECT DISTINCT plan_year FROM gold.field_pesticides)
CROSS JOIN (SELECT *, site_id AS base FROM gold.childrens_sites)
LEFT JOIN bands USING (base)
LEFT JOIN favourites USING (base)
LEFT JOIN reached USING (base)
LEFT JOIN gaps_in_reach USING (site_id)
