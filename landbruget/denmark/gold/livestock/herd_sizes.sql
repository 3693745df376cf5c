WITH fetched AS (
    SELECT year(unnest([valid_from, valid_to])) AS year FROM silver.herds
    UNION SELECT year(valid_from) FROM silver.herd_holders
    EXCEPT SELECT year FROM silver.livestock_snapshots
),
years_ends AS (
    SELECT herd_number, species_code, year, make_timestamp(year, 12, 31, 23, 59, 59.999999) AS moment
    FROM (SELECT DISTINCT herd_number, species_code FROM silver.herds), fetched
    WHERE year IS NOT NULL
),
counts AS (
    SELECT year, chr, species_code, cvr, species, 'register' AS basis, animals, usage_code::VARCHAR AS usage, herd_number
    FROM as_it_stood(years_ends)
    WHERE is_registered
    UNION ALL
    SELECT year, chr, coalesce(species_code, -1), if(cvr_valid, cvr, NULL), species_name, 'snapshot', animals, usage_code, NULL
    FROM silver.livestock_snapshots
),
numbers AS (
    SELECT year, chr, species_code, cvr, list_sort(list(herd_number)) AS _herds FROM counts WHERE basis = 'register' GROUP BY ALL
),
sizes AS (
    SELECT year, chr, species_code, cvr, basis, min(species) AS species, count(*) AS herds,
        whole_sum(if(is_doubtful, NULL, animals)) AS heads,
        coalesce(sum(animals) FILTER (NOT is_doubtful), 0) AS animals_at_least,
        try_cast(sum(animals) FILTER (is_doubtful) AS BIGINT) AS doubtful_animals
    FROM (SELECT *, is_impossible(animals, species_code) AS is_doubtful FROM counts)
    WHERE chr IS NOT NULL AND NOT keeps_none(animals, usage)
    GROUP BY year, chr, species_code, cvr, basis
)
SELECT
    sizes.*,
    coalesce(sizes.cvr, 'none') AS holder,
    CASE
        WHEN basis = 'snapshot' AND may_lack('silver.livestock_snapshots', 'chr', sizes.chr, in_year := sizes.year) THEN NULL
        -- A rejected state of a known herd leaves its last one standing.
        WHEN basis = 'register' AND sizes.chr IN (SELECT chr FROM lost.herds ANTI JOIN silver.herds USING (herd_number)) THEN NULL
        WHEN basis = 'register' AND sizes.species_code IN (FROM unlisted_species) THEN NULL
        ELSE heads
    END AS animals,
    _herds
FROM sizes
LEFT JOIN numbers ON numbers.year = sizes.year AND numbers.chr = sizes.chr
    AND numbers.species_code = sizes.species_code AND numbers.cvr IS NOT DISTINCT FROM sizes.cvr
