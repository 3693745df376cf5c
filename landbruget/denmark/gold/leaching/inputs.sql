-- Percolation is taken as each month's rain less potential evaporation, if that is positive. A period needs every day.
CREATE TEMP TABLE percolation AS
WITH months AS (
    SELECT cell_id, date_trunc('month', day)::DATE AS month,
        greatest(sum(if(parameter = 'acc_precip', value, -value)::DECIMAL(18, 4)), 0) AS mm
    FROM silver.climate
    WHERE parameter IN ('acc_precip', 'pot_evaporation_makkink')
    GROUP BY ALL
    HAVING count(value) = 2 * day(last_day(min(day)))
),
periods AS (
    SELECT
        cell_id,
        year(month - INTERVAL 3 MONTH) AS year,
        CASE WHEN count(*) FILTER (is_summer) = 5 THEN sum(mm) FILTER (is_summer)::DOUBLE END AS aa_mm,
        CASE WHEN count(*) FILTER (NOT is_summer) = 7 THEN sum(mm) FILTER (NOT is_summer)::DOUBLE END AS ab_mm
    FROM (SELECT *, month(month) BETWEEN 4 AND 8 AS is_summer FROM months)
    GROUP BY ALL
)
FROM periods
JOIN (SELECT cell_id, year + 1 AS year, ab_mm AS ap_mm FROM periods) USING (cell_id, year)
WHERE aa_mm + ab_mm + ap_mm NOTNULL;

CREATE TEMP TABLE crops AS SELECT *, unnest(string_split(codes, ' '))::BIGINT AS crop_code FROM crop_classes;

CREATE TEMP TABLE caught AS
SELECT year, cvr, field_number, sum(area_ha::DECIMAL(18, 4)) AS caught_ha
FROM silver.catch_crops
WHERE kind ILIKE '%efterafgr%' AND area_ha BETWEEN 0 AND 1000
GROUP BY ALL;

CREATE TEMP MACRO jb_class(stated) AS try_cast(regexp_extract(stated, '^(?i:JB)? *0?([1-9]\d?)([.,]0)?$', 1) AS INTEGER);

-- The fields of the years with plans. `gap` names the first input that a field lacks.
CREATE TEMP TABLE planned AS
WITH plans AS (
    SELECT DISTINCT
        year, cvr, field_number,
        coalesce(jb_class(soil_type_changed), jb_class(soil_type)) AS jb,
        quota_kg_n / nullif(area_ha, 0) AS quota_per_ha,
        coalesce(undersown_crop NOT IN ('', '0'), false) AS is_undersown
    FROM silver.field_plans
    WHERE cvr_valid
),
listed AS (
    SELECT DISTINCT year, true AS has_catch_crops FROM caught
    WHERE field_number NOTNULL AND is_complete('silver.catch_crops', year)
),
firms AS (
    -- The account is shared among the fields by their quotas. Two thirds of manure's nitrogen count as mineral.
    SELECT
        year, cvr, applied_kg_n,
        if(applied_kg_n = 0, 0, applied_kg_n / nullif(planned_quota_kg_n, 0)) AS used_share,
        coalesce((coalesce(mineral_kg_n, 0) + coalesce(manure_kg_n, 0) * 2 / 3) / nullif(applied_kg_n, 0), 0)
            AS mineral_share,
        has_catch_crops AND NOT may_lack('silver.catch_crops', 'cvr', cvr, in_year := year) AS knows_catch_crops
    FROM gold.company_declarations LEFT JOIN listed USING (year)
)
SELECT
    year, field_id, cvr, jb, clay_pct, soil_n_t, class, kind, fixed_n,
    used_share * quota_per_ha * mineral_share AS spring_n,
    used_share * quota_per_ha * (1 - mineral_share) AS organic_n,
    is_undersown OR coalesce(caught_ha >= area_ha / 2, false) AS is_caught,
    CASE
        WHEN outline_is_doubtful THEN 'doubtful outline'
        WHEN wetland_m2 ISNULL THEN 'peat unknown'
        WHEN wetland_m2 > area_m2 / 2 OR jb = 11 THEN 'peat'
        WHEN class ISNULL THEN 'crop without a class'
        WHEN applied_kg_n ISNULL THEN 'no fertiliser account'
        WHEN spring_n ISNULL THEN 'no field plan'
        WHEN spring_n + organic_n NOT BETWEEN 0 AND 500 THEN 'account and plan disagree'
        WHEN clay_pct ISNULL THEN 'soil without a class'
        WHEN knows_catch_crops IS NOT TRUE THEN 'catch crops unknown'
    END AS gap,
    CASE WHEN gap ISNULL THEN ST_PointOnSurface(geometry) END AS spot
FROM (FROM silver.fields WHERE year IN (SELECT year FROM silver.field_plans))
JOIN (SELECT year, field_id, area_m2, wetland_m2, outline_is_doubtful FROM gold.field_environment) USING (year, field_id)
LEFT JOIN (FROM plans QUALIFY count(*) OVER (PARTITION BY year, cvr, field_number) = 1) USING (year, cvr, field_number)
LEFT JOIN caught USING (year, cvr, field_number)
LEFT JOIN firms USING (year, cvr)
LEFT JOIN crops USING (crop_code)
LEFT JOIN soils USING (jb);

-- Field numbers change between years, so another year's crop is that of the field which covers this one's middle.
-- The years are compared afterwards, since a join on place alone gets an R-tree.
CREATE TEMP TABLE same_place AS
SELECT here.year, here.field_id, other.year - here.year AS years_later, other.crop_code, other.area_ha,
    other.field_id AS other_id, other.cvr, other.field_number
FROM (SELECT year, field_id, spot FROM planned WHERE gap ISNULL) AS here
JOIN (
    FROM silver.fields
    WHERE year IN (SELECT unnest([year - 2, year - 1, year, year + 1]) FROM (SELECT DISTINCT year FROM planned WHERE gap ISNULL))
) AS other ON ST_Intersects(other.geometry, here.spot);

CREATE TEMP TABLE field_inputs AS
WITH others AS (
    SELECT place.year, field_id, years_later, kind, fixed_n, coalesce(caught_ha >= area_ha / 2, false) AS is_caught
    FROM same_place AS place
    LEFT JOIN crops USING (crop_code)
    LEFT JOIN caught
        ON (caught.year, caught.cvr, caught.field_number) = (place.year + years_later, place.cvr, place.field_number)
    WHERE years_later IN (-2, -1, 1)
    QUALIFY row_number() OVER (PARTITION BY place.year, field_id, years_later ORDER BY area_ha, other_id) = 1
),
sequences AS (
    SELECT
        planned.*,
        '10km_' || floor(ST_Y(spot) / 10000)::INTEGER || '_' || floor(ST_X(spot) / 10000)::INTEGER AS cell_id,
        next.kind AS kind_next, last.kind AS kind_1, earlier.kind AS kind_2, last.is_caught AS was_caught,
        last.fixed_n AS fixed_n_1, coalesce(earlier.fixed_n, last.fixed_n) AS fixed_n_2,
        ['grass', 'seed grass', 'set-aside'] AS grasses
    FROM planned
    LEFT JOIN (FROM others WHERE years_later = 1) AS next USING (year, field_id)
    LEFT JOIN (FROM others WHERE years_later = -1) AS last USING (year, field_id)
    LEFT JOIN (FROM others WHERE years_later = -2) AS earlier USING (year, field_id)
)
SELECT
    year, field_id, cvr, jb, clay_pct, soil_n_t, aa_mm, ab_mm, ap_mm,
    spring_n, 0 AS autumn_n, 0 AS grazing_n, organic_n, fixed_n, fixed_n_1, fixed_n_2,
    spring_n AS mineral_n_1, spring_n AS mineral_n_2, organic_n AS organic_n_1, organic_n AS organic_n_2,
    kind_2 ISNULL AS is_history_assumed,
    coalesce(
        sequences.gap,
        CASE WHEN kind_1 ISNULL THEN 'earlier crop unknown' WHEN kind_next ISNULL THEN 'next crop unknown' END,
        CASE WHEN aa_mm ISNULL THEN 'weather unknown' END
    ) AS gap,
    -- The classes of the main crop, the winter after it, the crop before it and the winter before it.
    CASE
        WHEN kind_1 IN grasses AND kind = 'winter cereal' THEN 'M10'
        WHEN kind_1 IN grasses AND kind = 'maize' THEN 'M11'
        WHEN kind_1 IN grasses AND class = 'M2' THEN 'M12'
        ELSE class
    END AS m,
    CASE
        WHEN kind_next = 'winter cereal' THEN if(kind IN grasses, 'W7', 'W1')
        WHEN kind_next = 'winter rape' THEN 'W6'
        WHEN is_caught OR kind = 'set-aside' THEN 'W4'
        WHEN kind IN grasses AND kind_next NOT IN grasses THEN 'W8'
        WHEN kind IN grasses OR kind = 'beet' THEN 'W6'
        WHEN class = 'M8' THEN 'W3'
        ELSE 'W5'
    END AS w,
    CASE WHEN kind_1 IN grasses THEN 'MP3' WHEN kind_2 IN grasses THEN 'MP4' WHEN kind_1 = 'winter cereal' THEN 'MP1' ELSE 'MP2' END
        AS mp,
    CASE
        WHEN kind = 'winter rape' THEN 'WP8'
        WHEN kind = 'winter cereal' THEN if(kind_1 = 'grass', 'WP10', 'WP1')
        WHEN kind_1 IN ('seed grass', 'set-aside') THEN 'WP5'
        WHEN kind_1 = 'grass' THEN if(kind = 'grass', 'WP3', 'WP9')
        WHEN was_caught THEN 'WP4'
        WHEN kind_1 IN ('beet', 'hemp') THEN 'WP6'
        WHEN kind_1 IN ('maize', 'potato') THEN 'WP7'
        ELSE 'WP2'
    END AS wp,
    if(w IN ('W4', 'W6', 'W7', 'W8'), 'WC1', 'WC2') AS wc
FROM sequences
LEFT JOIN percolation USING (cell_id, year);

CREATE TEMP VIEW complete_inputs AS FROM field_inputs WHERE gap ISNULL;
