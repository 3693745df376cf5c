SELECT code AS municipality_code, name AS municipality_name, geometry
FROM silver.dagi
WHERE layer = 'municipality'
