SELECT
    (SELECT min(year) FROM silver.fields) AS year,
    base AS field_id,
    resolution,
    lower(hex(cell)) AS h3_cell,
    area_m2,
    share AS share_of_field
FROM pieces
