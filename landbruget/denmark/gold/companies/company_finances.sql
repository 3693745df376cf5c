WITH accounts AS (
    SELECT
        cvr, year(period_end) AS year, period_start AS accounts_from, period_end AS accounts_to,
        currency, revenue, gross_profit, profit, equity, assets
    FROM silver.annual_reports
    WHERE cvr_valid
    QUALIFY period_end = max(period_end) OVER (PARTITION BY cvr, year(period_end))
),
areas AS (
    -- An empty cell is a field outside the scheme.
    SELECT cvr, year, sum(grundbet_eligible_ha::DECIMAL(18, 6)) AS basic_payment_ha
    FROM silver.area_subsidies
    WHERE cvr_valid
    GROUP BY cvr, year
),
premiums AS (
    SELECT cvr, year, whole_sum(amount_dkk) AS slaughter_premium_dkk
    FROM silver.slaughter_premiums
    WHERE cvr_valid
    GROUP BY cvr, year
),
aid AS (
    SELECT
        cvr,
        year,
        whole_sum(CASE WHEN lower(entry_type) <> 'betalingsudligning' THEN 0 WHEN entry_type NOTNULL THEN amount_dkk END)
            AS de_minimis_paid_dkk,
        whole_sum(amount_dkk) AS de_minimis_net_dkk
    FROM silver.de_minimis
    WHERE cvr_valid
    GROUP BY cvr, year
),
grants AS (
    SELECT cvr, year, sum(amount_dkk::DECIMAL(18, 4)) AS project_grants_dkk
    FROM silver.project_grants
    WHERE cvr_valid
    GROUP BY cvr, year
)
FROM accounts
FULL JOIN areas USING (cvr, year)
FULL JOIN premiums USING (cvr, year)
FULL JOIN aid USING (cvr, year)
FULL JOIN grants USING (cvr, year)
WHERE year IS NOT NULL
