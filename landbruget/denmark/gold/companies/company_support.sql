SELECT
    cvr,
    source,
    period,
    year,
    scheme,
    whole_sum(if(may_lack_rows, NULL, granted)) AS granted_dkk,
    -- A rejected row may be of any scheme.
    if(bool_or(bool_or(may_lack_rows)) OVER (PARTITION BY cvr, source, period), NULL, whole_sum(paid)) AS paid_dkk,
    coalesce(sum(paid), 0) AS paid_dkk_at_least,
    coalesce(is_complete('silver.cap_payments', year), false) AS has_eu_list
FROM entries
WHERE cvr IS NOT NULL AND NOT is_in_eu_list
GROUP BY cvr, source, period, year, scheme
