WITH periods AS (FROM silver.chr_coverage WHERE subject = 'antibiotic_use'),
asked AS (SELECT *, lpad(number::VARCHAR, 6, '0') AS chr FROM covered(periods)),
used AS (
    SELECT
        year,
        chr,
        coalesce(species_code, -1) AS species_code,
        if(cvr_valid, cvr, NULL) AS cvr,
        whole_sum(if(is_doubtful, NULL, animal_doses)) AS animal_doses,
        whole_sum(if(is_doubtful, NULL, animal_days)) AS animal_days,
        coalesce(sum(if(is_doubtful, 0, animal_doses)::DECIMAL(18, 4)), 0) AS animal_doses_at_least,
        count_if(is_doubtful) AS doubtful_rows,
        coalesce(fsum(animal_doses) FILTER (is_doubtful), 0) AS doubtful_doses,
        bit_count(bit_or(1 << coalesce(month, 0))) AS months_with_use
    FROM checked
    WHERE chr IS NOT NULL AND year IS NOT NULL
    GROUP BY 1, 2, 3, 4
),
unused AS (
    -- No use at a site is no use for each firm that held animals there in that year.
    SELECT
        year, chr, species_code, cvr,
        0 AS animal_doses, 0 AS animal_doses_at_least, 0 AS doubtful_rows, 0 AS doubtful_doses, 0 AS months_with_use
    FROM asked
    ANTI JOIN used USING (year, chr, species_code)
    LEFT JOIN gold.herd_sizes USING (year, chr, species_code)
    WHERE days_covered >= 31
),
totals AS (
    SELECT * REPLACE (if(lacks_record, NULL, animal_doses) AS animal_doses, if(lacks_record, NULL, animal_days) AS animal_days)
    FROM (
        SELECT *, EXISTS (
            FROM lost.antibiotic_use AS gone
            WHERE NOT is_unanswered(reason) AND coalesce(gone.chr = site.chr, true) AND coalesce(gone.year = site.year, true)
        ) AS lacks_record
        FROM (FROM used UNION ALL BY NAME FROM unused) AS site
    )
)
SELECT
    *,
    coalesce(cvr, 'none') AS holder,
    dose_rate(animal_doses, animal_days) AS add_per_100_animal_days,
    is_whole_year IS NOT TRUE AS is_part_year
FROM totals
LEFT JOIN asked USING (year, chr, species_code)
