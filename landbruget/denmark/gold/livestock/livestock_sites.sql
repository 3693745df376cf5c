WITH active AS (
    SELECT herd_number, species_code, TIMESTAMP '9999-01-01' AS moment FROM silver.herds WHERE valid_to IS NULL
),
sites AS (
    SELECT
        chr,
        CASE WHEN count(cvr) = count(*) AND min(cvr) = max(cvr) THEN min(cvr) END AS cvr,
        CASE WHEN count(cvr) > 0 OR is_complete('silver.herd_holders') THEN count(DISTINCT cvr) END AS firms,
        count(*) AS herds,
        string_agg(DISTINCT species, '; ' ORDER BY species) AS species,
        list_sort(list(DISTINCT herd_number)) AS _herds
    FROM as_it_stood(active)
    WHERE chr IS NOT NULL
    GROUP BY chr
)
FROM sites LEFT JOIN (FROM silver.livestock_sites WHERE valid_to IS NULL) USING (chr)
