WITH pieces AS (
    SELECT municipality_code AS place, field_id, area_m2, share_of_field FROM gold.field_municipalities
),
farmers AS (
    SELECT municipality_code AS place, count(DISTINCT cvr) FILTER (cvr_valid) AS companies
    FROM gold.field_municipalities
    GROUP BY place
),
municipalities AS (
    SELECT code AS place, name AS municipality_name, region_code, ST_Area(geometry) / 10000 AS municipality_ha, geometry
    FROM silver.dagi
    WHERE layer = 'municipality'
)
SELECT
    *,
    place AS municipality_code,
    round(farmed_ha / municipality_ha, 6) AS farmed_share,
    -- The land in no municipality has no outline to compare with.
    if(geometry IS NULL, EXISTS (FROM lost.fields), may_lack_at('silver.fields', gaps)) AS may_lack_fields
FROM summed(pieces)
JOIN farmers USING (place)
LEFT JOIN municipalities USING (place)
LEFT JOIN gaps_near('municipalities', 'place') USING (place)
