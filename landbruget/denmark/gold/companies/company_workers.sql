WITH latest AS (
    -- The yearly, quarterly and monthly series overlap, so one row stands for the year.
    SELECT cvr, year, unnest(arg_max(
        {period: period, number: number_in_year, employees: employees, band: employees_band, work: full_time_equivalents},
        (period = 'year', number_in_year * if(period = 'quarter', 3, 1), period)
    ))
    FROM silver.company_employees
    WHERE cvr_valid AND (employees IS NOT NULL OR employees_band IS NOT NULL)
    GROUP BY cvr, year
),
employed AS (
    SELECT
        cvr,
        year,
        coalesce(employees, try_cast(split_part(band, '_', 2) AS BIGINT)) AS employees_min,
        coalesce(employees, try_cast(split_part(band, '_', 3) AS BIGINT)) AS employees_max,
        CASE WHEN employees_min = employees_max THEN employees_min END AS employees,
        work AS full_time_equivalents,
        if(period = 'year', year::VARCHAR, format('{} {} of {}', period, number, year)) AS employees_period
    FROM latest
),
permitted AS (
    SELECT
        cvr,
        year,
        whole_sum(permits) AS work_permits,
        whole_sum(permits_min) AS work_permits_min,
        whole_sum(permits_max) AS work_permits_max
    FROM (
        SELECT cvr, year, permits, permits_min, permits_max FROM checked_permits
        WHERE cvr_valid AND pooled IS NOT TRUE AND doubt_reason IS NULL
        UNION ALL BY NAME SELECT cvr, year, 0 AS permits_min FROM checked_permits WHERE cvr_valid AND doubt_reason NOTNULL
        UNION ALL BY NAME SELECT cvr, year, 0 AS permits_min FROM lacking_work_permits
    )
    GROUP BY cvr, year
),
injured AS (
    SELECT cvr, year, whole_sum(COLUMNS('^injuries'))
    FROM (
        SELECT cvr, year, COLUMNS('^injuries') FROM silver.worker_injuries WHERE cvr_valid AND pooled IS NOT TRUE
        UNION ALL BY NAME SELECT cvr, year, 0 AS injuries_min FROM lacking_worker_injuries
    )
    GROUP BY cvr, year
),
decided AS (
    SELECT
        cvr,
        year,
        count(doubt_reason) > 0 AS has_doubtful_row,
        sum(if(doubt_reason IS NULL, decisions, 0)) AS work_decisions_at_least,
        sum(if(decision IN ('strakspåbud', 'strakspaabud') AND doubt_reason IS NULL, decisions, 0)) AS immediate_orders_at_least,
        whole_sum(appealed_decisions) AS appeals,
        greatest(make_date(year, 1, 1), (SELECT min(decided_on) FROM silver.work_inspections)) AS work_decisions_from,
        least(make_date(year, 12, 31), (SELECT max(decided_on) FROM silver.work_inspections)) AS work_decisions_to,
        list_sort(list(row_id)) AS _decisions,
        list_sort(list(DISTINCT p_number)) AS _units
    FROM attributed
    GROUP BY cvr, year
),
-- A rejected decision has no year, so it may be in any.
lacking_decisions AS (
    SELECT DISTINCT cvr, true AS lacks_decision
    FROM silver.production_unit_owners
    WHERE may_lack('silver.work_inspections', 'p_number', p_number) OR may_lack('silver.production_unit_owners', 'cvr', cvr)
)
SELECT
    *,
    if(lacks_decision OR has_doubtful_row, NULL, work_decisions_at_least) AS work_decisions,
    if(lacks_decision OR has_doubtful_row, NULL, immediate_orders_at_least) AS immediate_orders,
    if(lacks_decision OR has_doubtful_row, NULL, appeals) AS work_decisions_appealed
FROM employed
FULL JOIN permitted USING (cvr, year)
FULL JOIN injured USING (cvr, year)
FULL JOIN decided USING (cvr, year)
LEFT JOIN lacking_decisions USING (cvr)
WHERE year IS NOT NULL
