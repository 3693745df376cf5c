WITH crops AS (
    SELECT land_use, unnest(string_split(codes, ' '))::BIGINT AS crop_code FROM land_uses
),
fields AS (
    SELECT
        *,
        factor_year_of(year) AS factor_year,
        wetland_m2 / 10000 AS peat_ha,
        wetland_in_project_m2 / 10000 AS peat_in_project_ha,
        -- Soil of another class, or of none, may hold too little carbon for these factors.
        CASE WHEN wetland_other_m2 = 0 THEN peat_ha END AS classed_ha
    FROM gold.field_environment
    LEFT JOIN crops USING (crop_code)
)
SELECT
    *,
    if(peat_ha = 0, 0, round(classed_ha * co2_t_per_ha, 8)) AS peat_co2_t,
    if(peat_ha = 0, 0, round(classed_ha * ch4_co2e_t_per_ha / co2e(ch4 := 1), 8)) AS peat_ch4_t,
    CASE WHEN peat_ha = 0 THEN 0 WHEN classed_ha NOTNULL THEN round(as_n2o_t(
        (wetland_over_12_m2 * over_12_n2o_n_kg_per_ha + wetland_6_to_12_m2 * under_12_n2o_n_kg_per_ha) / 10000
    ), 8) END AS peat_n2o_t,
    round(peat_co2_t + co2e(ch4 := peat_ch4_t, n2o := peat_n2o_t), 8) AS peat_co2e_t
FROM fields
LEFT JOIN peat_factors USING (factor_year, land_use)
