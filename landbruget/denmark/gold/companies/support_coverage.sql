WITH reported AS (
    SELECT
        source,
        period,
        year,
        coalesce(sum(stated), 0) AS reported_dkk,
        coalesce(sum(stated) FILTER (is_in_eu_list), 0) AS in_eu_list_dkk,
        coalesce(sum(stated) FILTER (cvr IS NULL AND NOT is_in_eu_list), 0) AS without_cvr_dkk,
        coalesce(sum(stated) FILTER (cvr IS NOT NULL AND NOT is_in_eu_list AND paid IS NULL), 0) AS left_out_dkk
    FROM entries
    GROUP BY ALL
),
attributed AS (SELECT source, period, sum(paid_dkk_at_least::DECIMAL(18, 4)) AS paid FROM gold.company_support GROUP BY ALL)
SELECT *, coalesce(paid, 0) AS attributed_dkk FROM reported LEFT JOIN attributed USING (source, period)
