SELECT (SELECT min(year) FROM silver.fields) AS year, base AS field_id, class AS kind, other AS receptor_id, distance_m
FROM pairs
