SELECT 'soil ' || soil_class AS kind, count(*) AS n FROM silver.soil_types GROUP BY ALL
UNION ALL SELECT 'properties', count(*) FROM silver.cadastre
UNION ALL FROM gold.zones
