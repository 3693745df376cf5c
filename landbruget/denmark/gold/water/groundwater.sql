WITH means AS NOT MATERIALIZED (
    SELECT
        year, municipality_code, municipality_name, borehole_id, intake_id, site_type, substance_code, substance,
        coalesce(is_depot, false) AS at_depot,
        -- Null where the limit does not apply. TFA, which is substance 2251, has a far higher one.
        CASE WHEN is_sum IS NOT TRUE AND substance_code IS DISTINCT FROM 2251 THEN mean_ug_l > 0.1 END AS is_above
    FROM placed
    WHERE layer = 'pesticides'
),
by_intake AS (
    SELECT
        year, municipality_code, municipality_name, borehole_id, intake_id,
        bool_or(at_depot) AS at_depot,
        bool_or(site_type = 'VF') AND NOT bool_or(at_depot) AS is_supply,
        bool_or(is_above) AS is_above,
        count(is_above) AS compared,
        count(*) AS stated
    FROM means
    GROUP BY ALL
),
by_substance AS (
    SELECT
        year, municipality_code, substance_code,
        min(substance) AS substance,
        count(DISTINCT (borehole_id, intake_id)) FILTER (is_above) AS above
    FROM means
    WHERE is_above IS NOT NULL AND NOT at_depot
    GROUP BY ALL
),
substances AS (
    SELECT
        year, municipality_code,
        count(*) AS substances,
        first(substance ORDER BY above DESC, substance) FILTER (above > 0) AS main_substance
    FROM by_substance
    GROUP BY ALL
),
totals AS (
    SELECT
        year, municipality_code, municipality_name,
        count(is_above) FILTER (NOT at_depot) AS intakes,
        sum(is_above::INTEGER) FILTER (NOT at_depot) AS intakes_above_limit,
        count(is_above) FILTER (is_supply) AS supply_intakes,
        sum(is_above::INTEGER) FILTER (is_supply) AS supply_intakes_above_limit,
        count(is_above) FILTER (at_depot) AS depot_intakes,
        sum(is_above::INTEGER) FILTER (at_depot) AS depot_intakes_above_limit,
        sum(compared) AS means,
        sum(stated - compared) AS means_left_out,
        list_sort(list(DISTINCT borehole_id)) AS _boreholes
    FROM by_intake
    GROUP BY ALL
)
SELECT
    * REPLACE (coalesce(substances, 0) AS substances),
    round(intakes_above_limit / intakes, 6) AS share_above_limit,
    NOT is_complete('silver.groundwater_pesticides', 'pesticides') AS is_extract
FROM totals
LEFT JOIN substances USING (year, municipality_code)
