WITH counted AS (
    SELECT
        ranking,
        year,
        if(min(period) = max(period), min(period), format('{}; the period differs by firm', year)) AS period,
        count(*) FILTER (value > 0) AS ranked,
        count(*) FILTER (value <= 0) AS at_most_zero,
        count(*) FILTER (value IS NULL) AS not_comparable,
        count(*) FILTER (value > 0 AND is_part_year) AS part_year
    FROM candidates
    GROUP BY ranking, year
),
unplaced AS (
    SELECT ranking, year, count(*) AS without_municipality FROM gold.rankings WHERE municipality_code IS NULL GROUP BY ALL
)
SELECT
    *,
    coalesce(COLUMNS('^(ranked|at_most_zero|not_comparable|part_year|without_municipality)$'), 0) AS 'firms_\1',
    nullif(array_to_string(list_filter(sources, lambda source: NOT is_complete(source)), ', '), '') AS incomplete_sources,
    CASE
        WHEN ranked IS NULL THEN format('No firm has this figure for {}. It needs {}.', year, array_to_string(sources, ', '))
        WHEN ranked = 0 THEN 'No firm has a value above zero that can be compared.'
    END AS absence
FROM lists
CROSS JOIN (SELECT DISTINCT year FROM gold.company_profiles)
LEFT JOIN counted USING (ranking, year)
LEFT JOIN unplaced USING (ranking, year)
