SELECT code AS municipality_code, name AS municipality_name, ST_Multi(ST_SimplifyPreserveTopology(geometry, 5)) AS geometry
FROM silver.dagi
WHERE layer = 'municipality'
