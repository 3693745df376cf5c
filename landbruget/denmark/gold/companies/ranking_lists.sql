WITH counted AS (
    SELECT
        ranking,
        year,
        min(period) FILTER (is_known) AS first_period,
        max(period) FILTER (is_known) AS last_period,
        bool_or(is_known OR left_out = 'doubtful') AS has_figures,
        count(*) FILTER (value > 0) AS ranked,
        count(*) FILTER (value <= 0) AS at_most_zero,
        count(*) FILTER (value IS NULL) AS not_comparable,
        count(*) FILTER (left_out = 'too_small') AS too_small,
        count(*) FILTER (left_out = 'doubtful') AS doubtful,
        count(*) FILTER (left_out = 'unknown') AS unknown,
        count(*) FILTER (left_out = 'in_range') AS in_range,
        count(*) FILTER (left_out = 'other_currency') AS other_currency,
        count(*) FILTER (value > 0 AND is_part_year) AS part_year
    FROM candidates
    GROUP BY ranking, year
),
unplaced AS (
    SELECT ranking, year, count(*) AS without_municipality FROM gold.rankings WHERE municipality_code IS NULL GROUP BY ALL
),
unnamed AS (
    SELECT ranking, year, arg_min(share_without_cvr, list_position(naming_firms, source)) AS share_without_cvr
    FROM lists
    JOIN gold.cvr_coverage ON list_contains(naming_firms, source)
    GROUP BY ranking, year
)
SELECT
    *,
    if(first_period <> last_period, format('{}; the period differs by firm', year), first_period) AS period,
    coalesce(COLUMNS('^(ranked|at_most_zero|not_comparable|part_year|without_municipality)$'), 0) AS 'firms_\1',
    coalesce(COLUMNS('^(too_small|doubtful|unknown|in_range|other_currency)$'), 0) AS 'firms_\1',
    nullif(array_to_string(list_filter(sources, lambda source: NOT is_complete(source)), ', '), '') AS incomplete_sources,
    CASE
        WHEN has_figures IS NOT TRUE
            THEN format('No firm has this figure for {}. It needs {}.', year, array_to_string(sources, ', '))
        WHEN ranked = 0 THEN 'No firm has a value above zero that can be compared.'
    END AS absence
FROM lists
CROSS JOIN (SELECT DISTINCT year FROM gold.company_profiles)
LEFT JOIN counted USING (ranking, year)
LEFT JOIN unplaced USING (ranking, year)
LEFT JOIN unnamed USING (ranking, year)
