WITH kept AS (
    SELECT
        cvr,
        year,
        species_code,
        min(species) AS species,
        if(min(basis) = 'snapshot', year || '-06-01', 'as last fetched in ' || year) AS animals_period,
        whole_sum(animals) AS head_count,
        coalesce(sum(coalesce(animals, animals_at_least)), 0) AS animals_at_least
    FROM gold.herd_sizes
    GROUP BY cvr, year, species_code
),
treated AS (
    SELECT
        cvr,
        year,
        species_code,
        count(*) AS antibiotic_sites,
        whole_sum(animal_doses) AS doses,
        sum(coalesce(animal_doses, animal_doses_at_least)::DECIMAL(18, 4)) AS animal_doses_at_least,
        sum(doubtful_rows) AS doubtful_rows,
        whole_sum(if(months_with_use = 0, 0, animal_days)) AS days,
        bool_or(is_part_year) AS antibiotics_part_year
    FROM gold.antibiotics
    GROUP BY cvr, year, species_code
),
by_site AS (
    SELECT
        cvr,
        year(moved_on) AS year,
        species_code,
        sender_chr AS chr,
        if(species_code = 15 AND may_lack('silver.svineflytning', 'sender_chr', sender_chr), NULL, whole_sum(animals)) AS heads,
        sum(animals) AS known_heads,
        -- A move from the same site that no firm is known for may have been this one's.
        bool_or(is_part_year) OR bool_or(cvr IS NULL) OVER (PARTITION BY sender_chr, species_code, year(moved_on))
            AS is_part_year
    FROM gold.animal_movements
    GROUP BY cvr, year(moved_on), species_code, sender_chr
),
sent AS (
    SELECT
        cvr,
        year,
        species_code,
        whole_sum(heads) AS heads,
        sum(known_heads) AS animals_sent_at_least,
        bool_or(is_part_year) AS sent_part_year
    FROM by_site
    GROUP BY cvr, year, species_code
),
use_known AS (
    SELECT year, chr, species_code, bool_and(cvr IS NOT NULL OR months_with_use = 0) AS has_use
    FROM gold.antibiotics
    GROUP BY ALL
),
senders AS (SELECT year, chr, species_code, count(cvr) = 0 AS has_no_sender FROM by_site GROUP BY ALL),
-- Pigs are fetched for the whole country, but cattle herd by herd.
cattle_fetched AS (
    SELECT year, chr, 12 AS species_code, bool_and(number IS NOT NULL AND gone.herd_number IS NULL) AS has_stays
    FROM (SELECT DISTINCT year FROM kept)
    JOIN silver.herds ON species_code = 12 AND year(coalesce(valid_to, DATE '9999-01-01')) >= year
    LEFT JOIN (
        SELECT DISTINCT number, unnest(generate_series(year(first_day), year(last_day))) AS asked_year
        FROM silver.chr_coverage
        WHERE subject = 'cattle_stays'
    ) ON number = herd_number AND asked_year = year
    LEFT JOIN (SELECT DISTINCT herd_number FROM lost.cattle_stays WHERE NOT is_unanswered(reason)) AS gone
        ON gone.herd_number = herds.herd_number::VARCHAR
    GROUP BY year, chr
),
gaps AS (
    SELECT
        cvr,
        year,
        species_code,
        bool_or(has_use IS NOT TRUE OR species_code IN (FROM unlisted_species)) AS lacks_use,
        bool_or(has_no_sender IS TRUE OR species_code = 12 AND has_stays IS NOT TRUE
            OR basis = 'register' AND species_code IN (FROM unlisted_species)
            OR species_code = 15 AND may_lack('silver.svineflytning', 'sender_chr', chr)) AS lacks_moves
    FROM gold.herd_sizes
    LEFT JOIN use_known USING (year, chr, species_code)
    LEFT JOIN senders USING (year, chr, species_code)
    LEFT JOIN cattle_fetched USING (year, chr, species_code)
    GROUP BY cvr, year, species_code
)
SELECT
    *,
    if(may_lack('silver.livestock_snapshots', 'cvr', cvr, in_year := year), NULL, head_count) AS animals,
    if(lacks_use, NULL, doses) AS animal_doses,
    if(lacks_use, NULL, days) AS animal_days,
    dose_rate(animal_doses, animal_days) AS add_per_100_animal_days,
    if(lacks_moves, NULL, heads) AS animals_sent
FROM kept
FULL JOIN treated USING (cvr, year, species_code)
FULL JOIN sent USING (cvr, year, species_code)
LEFT JOIN gaps USING (cvr, year, species_code)
WHERE cvr IS NOT NULL
