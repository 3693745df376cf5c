-- A row for each kind of animal in a herd. One without a factor or a sound count has null emissions.
CREATE TEMP TABLE herd_emissions AS
WITH herds AS (
    SELECT *, factor_year_of(year) AS factor_year, is_impossible(animals, species_code) AS is_doubtful
    FROM silver.livestock_snapshots
    WHERE factor_year NOTNULL AND NOT keeps_none(animals, usage_code)
),
-- The groups divide a herd of cattle (12) or pigs (15). The real labels are cut short, so only their start is read.
groups AS (
    SELECT *, unnest([
        {label: lower(group_1_name), heads: group_1_animals},
        {label: lower(group_2_name), heads: group_2_animals},
        {label: lower(group_4_name), heads: group_4_animals}
    ], recursive := true)
    FROM herds
    WHERE species_code IN (12, 15) AND animals NOTNULL
),
divided AS (
    FROM groups WHERE heads <> 0 AND NOT contains(coalesce(label, ''), 'i alt')
),
kinds AS (
    SELECT
        year, factor_year, row_id, if(cvr_valid, cvr, NULL) AS cvr, municipality, species_code,
        CASE WHEN NOT is_doubtful AND heads >= 0 THEN heads END AS heads,
        CASE
            WHEN species_code = 12 AND label ^@ 'køer' AND usage_code NOTNULL
                THEN if(try_cast(usage_code AS INTEGER) IN (14, 16), 'dairy cows', 'other cattle')
            WHEN species_code = 12 AND regexp_matches(label, '^(handyr|kvier|tyre)') THEN 'other cattle'
            WHEN species_code = 15 AND label ^@ 'søer' THEN 'sows'
            WHEN species_code = 15 AND label ^@ 'smågrise' THEN 'weaners'
            WHEN species_code = 15 AND regexp_matches(label, '^(svin o|slagtesvin)') THEN 'finishers'
            ELSE MAP {11: 'horses', 13: 'sheep', 14: 'goats'}[species_code]
        END AS kind
    FROM (FROM divided UNION ALL BY NAME SELECT *, animals AS heads FROM herds ANTI JOIN divided USING (year, row_id))
),
-- The inventory counts the pigs produced in a year, and the register those present. So the nation's emission is shared
-- by head, which takes the whole register: half the inventory's sows at least, and at most 1% of the herds unknown.
pig_years AS (
    SELECT year FROM (
        SELECT
            year,
            factor_year,
            sum(heads) FILTER (kind = 'sows') AS sows,
            count(DISTINCT row_id) FILTER (heads ISNULL OR kind ISNULL AND heads > 0) / count(DISTINCT row_id) AS unknown
        FROM kinds WHERE species_code = 15 GROUP BY year, factor_year
    ) AS register
    JOIN (FROM national_livestock WHERE kind = 'sows') USING (factor_year)
    WHERE is_complete('silver.livestock_snapshots', year) AND sows >= national_animals / 2 AND unknown <= 0.01
        AND (SELECT count(*) FROM lost.livestock_snapshots AS gone WHERE coalesce(gone.year = register.year, true))
            <= 0.01 * (SELECT count(*) FROM herds WHERE herds.year = register.year)
),
shares AS (
    SELECT *, heads / CASE
        WHEN species_code <> 15 THEN national_animals
        WHEN year IN (FROM pig_years) THEN sum(heads) OVER (PARTITION BY year, kind)
    END AS share
    FROM kinds LEFT JOIN national_livestock USING (factor_year, kind)
)
SELECT
    year, row_id, cvr, municipality,
    CASE WHEN heads = 0 OR species_code <> 12 OR kind = 'other cattle' THEN 0 WHEN kind NOTNULL THEN heads END
        AS dairy_cows,
    if(heads = 0, 0, 1000 * enteric_ch4_kt * share) AS enteric_ch4_t,
    if(heads = 0, 0, 1000 * manure_ch4_kt * share) AS manure_ch4_t,
    if(heads = 0, 0, 1000 * manure_n2o_kt * share) AS manure_n2o_t,
    co2e(ch4 := enteric_ch4_t + manure_ch4_t, n2o := manure_n2o_t) AS livestock_co2e_t
FROM shares;

CREATE TEMP VIEW account_emissions AS
SELECT
    year, cvr, applied_kg_n,
    n2o_t_from_spreading(applied_kg_n) AS fertiliser_n2o_t,
    co2e(n2o := fertiliser_n2o_t) AS fertiliser_co2e_t
FROM gold.company_declarations
WHERE applied_kg_n NOTNULL AND factor_year_of(year) NOTNULL;

-- The firms whose fields of a year are all in the lake, and all sound.
CREATE TEMP VIEW whole_farms AS
SELECT year, cvr FROM (
    SELECT year, cvr FROM gold.field_emissions WHERE cvr_valid GROUP BY ALL HAVING bool_and(outline_is_doubtful IS NOT TRUE)
)
WHERE NOT may_lack('silver.fields', 'cvr', cvr, in_year := year) AND (
    is_complete('silver.fields', year)
    OR year IN (SELECT year FROM fetched_areas WHERE source = 'silver.fields')
        AND NOT may_lie_beyond_area('silver.fields', cvr)
);
