SELECT status AS kind, count(*) AS n FROM silver.bnbo GROUP BY ALL
