WITH lower_ends AS (
    SELECT *, round(100 * COLUMNS('^(capital|votes)$'), 2) AS '\1_min' FROM holdings WHERE owner_cvr IS NOT NULL
),
-- A band runs up to the law's next step. 33 is a rounded 33.33, so a step within one point is not the next.
bands AS (
    SELECT
        *,
        CASE
            WHEN COLUMNS('^(capital|votes)_min$') = 100 THEN 100
            WHEN COLUMNS('^(capital|votes)_min$') >= 89 THEN 99.99
            WHEN COLUMNS('^(capital|votes)_min$') >= 65.67 THEN 89.99
            WHEN COLUMNS('^(capital|votes)_min$') >= 49 THEN 66.66
            WHEN COLUMNS('^(capital|votes)_min$') >= 32.33 THEN 49.99
            WHEN COLUMNS('^(capital|votes)_min$') >= 24 THEN 33.32
            ELSE 5 * floor((COLUMNS('^(capital|votes)_min$') + 1) / 5) + 4.99
        END AS '\1_max'
    FROM lower_ends
)
SELECT
    bands.*,
    row_number() OVER (PARTITION BY bands.cvr, owner_cvr ORDER BY owned_from NULLS FIRST, owned_to, bands.capital, votes)
        AS period_number,
    if(owner.is_personal, NULL, owner.name) AS owner_name,
    if(capital_min = 100, '100%', format('{:g}-{:g}%', capital_min, capital_max)) AS capital_band,
    if(votes_min = 100, '100%', format('{:g}-{:g}%', votes_min, votes_max)) AS votes_band,
    nullif(votes_min, 50) > 50 AS has_majority
FROM bands
LEFT JOIN silver.companies AS owner ON owner.cvr = owner_cvr
