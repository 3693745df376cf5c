WITH pieces AS (
    SELECT
        year, municipality_code, field_id, inputs.cvr, is_history_assumed,
        (area_m2 / 10000)::DECIMAL(18, 8) AS ha,
        unfloored_kg_n_per_ha AS rate,
        coalesce(gap, CASE WHEN rate ISNULL THEN 'outside the model''s range' END) AS reason
    FROM gold.field_municipalities
    JOIN field_inputs AS inputs USING (year, field_id)
    LEFT JOIN (SELECT year, field_id, unfloored_kg_n_per_ha FROM nles5(complete_inputs)) USING (year, field_id)
),
land AS (
    SELECT year, municipality_code, sum(ha) AS farmed_ha, list_sort(list(field_id)) AS _fields FROM pieces GROUP BY ALL
),
firms AS (
    SELECT
        year, municipality_code, cvr,
        sum(ha) AS firm_ha,
        sum((greatest(rate, 0) * ha)::DECIMAL(18, 6)) AS kg_n,
        sum(if(rate < 0, ha, 0)) AS floored_ha,
        sum(if(is_history_assumed, ha, 0)) AS assumed_ha
    FROM pieces WHERE reason ISNULL AND ha > 0 GROUP BY ALL
),
covered AS (
    SELECT
        year, municipality_code,
        sum(firm_ha) AS known_ha,
        -- A sum over few firms, or mostly over one, would be a figure about a firm.
        count(*) < 5 OR max(firm_ha) > known_ha / 2 AS is_withheld,
        CASE WHEN NOT is_withheld THEN sum(kg_n) END AS leached_kg_n,
        round(sum(floored_ha) / known_ha, 6) AS floored_share,
        round(sum(assumed_ha) / known_ha, 6) AS history_assumed_share
    FROM firms GROUP BY year, municipality_code
),
gaps AS (
    SELECT year, municipality_code, sum(reason_ha) AS left_out, min((-reason_ha, reason))[2] AS main_gap
    FROM (SELECT year, municipality_code, reason, sum(ha) AS reason_ha FROM pieces WHERE reason NOTNULL GROUP BY ALL)
    GROUP BY year, municipality_code
)
SELECT
    *,
    coalesce(known_ha, 0) AS covered_ha,
    coalesce(left_out, 0) AS left_out_ha,
    round(covered_ha / nullif(farmed_ha, 0), 6) AS covered_share,
    round(leached_kg_n / 1000, 3) AS leached_t_n,
    round(leached_kg_n / known_ha, 2) AS leached_kg_n_per_ha,
    assumptions() AS assumptions
FROM land
LEFT JOIN covered USING (year, municipality_code)
LEFT JOIN gaps USING (year, municipality_code)
JOIN (
    SELECT year, municipality_code, municipality_name, field_map_is_extract, may_lack_fields FROM gold.land_by_municipality
) USING (year, municipality_code)
