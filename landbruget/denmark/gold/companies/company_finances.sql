WITH accounts AS (
    SELECT
        cvr, year(period_end) AS year, period_start AS accounts_from, period_end AS accounts_to,
        currency, revenue, gross_profit, profit, equity, assets
    FROM silver.annual_reports
    WHERE cvr_valid
    QUALIFY period_end = max(period_end) OVER (PARTITION BY cvr, year(period_end))
)
FROM accounts
FULL JOIN areas USING (cvr, year)
FULL JOIN premiums USING (cvr, year)
FULL JOIN aid USING (cvr, year)
FULL JOIN grants USING (cvr, year)
WHERE year IS NOT NULL
