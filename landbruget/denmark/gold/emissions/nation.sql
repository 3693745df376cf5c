WITH sums AS (
    SELECT year, factor_year, sum(COLUMNS('(.*)_at_least$')::DECIMAL(18, 6))::DOUBLE AS "\1",
        exact_sum(peat_without_factor_ha) AS left_out_ha
    FROM gold.emissions_by_municipality
    GROUP BY year, factor_year
),
ours (year, factor_year, source, co2e_t_at_least, activity_at_least, unit) AS (
    SELECT year, factor_year, 'peat', peat_co2_t + co2e(ch4 := peat_ch4_t), peat_ha - left_out_ha, 'ha' FROM sums
    UNION ALL SELECT year, factor_year, 'livestock', livestock_co2e_t, dairy_cows, 'dairy cows' FROM sums
    UNION ALL SELECT year, factor_year, 'fertiliser', fertiliser_co2e_t, applied_kg_n, 'kg N' FROM sums
),
inventory (factor_year, source, inventory_co2e_t, inventory_activity) AS (
    SELECT factor_year, 'peat', exact_sum(national_ha * (co2_t_per_ha + ch4_co2e_t_per_ha)), sum(national_ha)
    FROM peat_factors GROUP BY factor_year
    UNION ALL
    SELECT factor_year, 'livestock', exact_sum(1000 * co2e(ch4 := enteric_ch4_kt + manure_ch4_kt, n2o := manure_n2o_kt)),
        sum(national_animals) FILTER (kind = 'dairy cows')
    FROM national_livestock GROUP BY factor_year
    UNION ALL
    SELECT factor_year, 'fertiliser', co2e(n2o := n2o_t_from_spreading(kg_n)), kg_n
    FROM (SELECT factor_year, round(1e6 * (mineral_kt_n + manure_kt_n + other_organic_kt_n)) AS kg_n FROM national_nitrogen)
)
SELECT
    *,
    round(co2e_t_at_least / inventory_co2e_t, 6) AS share_of_inventory,
    abs(activity_at_least / inventory_activity - 1) > 0.1 AS activity_differs
FROM ours
JOIN inventory USING (factor_year, source)
WHERE co2e_t_at_least NOTNULL
