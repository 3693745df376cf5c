WITH ranked AS (
    SELECT
        candidates.*,
        rank() OVER nation AS national_rank,
        count(*) OVER (nation RANGE CURRENT ROW) - 1 AS national_ties,
        count(*) OVER (nation ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) AS national_firms,
        rank() OVER home AS home_rank,
        count(*) OVER (home RANGE CURRENT ROW) - 1 AS home_ties,
        count(*) OVER (home ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) AS home_firms
    FROM candidates
    JOIN gold.companies USING (cvr)
    WHERE value > 0
    WINDOW
        nation AS (PARTITION BY ranking, year ORDER BY value DESC),
        home AS (PARTITION BY ranking, year, municipality_code ORDER BY value DESC)
),
limited AS (
    SELECT ranking, years.year, string_agg(DISTINCT area, ' and ' ORDER BY area) AS limited_to
    FROM lists
    CROSS JOIN (SELECT DISTINCT year FROM gold.company_profiles) AS years
    JOIN fetched_areas ON list_contains(sources, source) AND coalesce(fetched_areas.year = years.year, true)
    GROUP BY ALL
)
SELECT *, CASE WHEN municipality_code IS NOT NULL THEN COLUMNS('^home_(.*)') END AS 'municipal_\1'
FROM ranked
JOIN gold.companies USING (cvr)
JOIN lists USING (ranking)
LEFT JOIN limited USING (ranking, year)
