WITH fields AS (
    SELECT year, field_id, block_id, cvr, cvr_valid, gaps, ST_Area(geometry)::DECIMAL(18, 4) AS field_m2
    FROM silver.fields
    LEFT JOIN gaps_near('silver.fields', 'field_id') USING (field_id)
),
pieces AS (
    SELECT fields.*, base, class AS piece, fit(area_m2, field_m2) AS area_m2
    FROM property_areas
    JOIN fields ON field_id = base
)
SELECT *, piece AS bfe, round(area_m2 / field_m2, 6) AS share_of_field
FROM with_zones(pieces)
