WITH kept AS (
    SELECT
        cvr,
        year,
        species_code,
        min(species) AS species,
        if(min(basis) = 'snapshot', year || '-06-01', 'as last fetched in ' || year) AS animals_period,
        whole_sum(animals) AS animals
    FROM gold.herd_sizes
    GROUP BY cvr, year, species_code
),
treated AS (
    SELECT
        cvr,
        year,
        species_code,
        count(*) AS antibiotic_sites,
        whole_sum(animal_doses) AS animal_doses,
        whole_sum(if(months_with_use = 0, 0, animal_days)) AS animal_days,
        bool_or(is_part_year) AS antibiotics_part_year
    FROM gold.antibiotics
    GROUP BY cvr, year, species_code
),
by_site AS (
    SELECT
        cvr,
        year(moved_on) AS year,
        species_code,
        whole_sum(animals) AS animals,
        -- A move from the same site that no firm is known for may have been this one's.
        bool_or(is_part_year) OR bool_or(cvr IS NULL) OVER (PARTITION BY sender_chr, species_code, year(moved_on))
            AS is_part_year
    FROM gold.animal_movements
    GROUP BY cvr, year(moved_on), species_code, sender_chr
),
sent AS (
    SELECT cvr, year, species_code, whole_sum(animals) AS animals_sent, bool_or(is_part_year) AS sent_part_year
    FROM by_site
    GROUP BY cvr, year, species_code
)
SELECT
    *,
    dose_rate(animal_doses, animal_days) AS add_per_100_animal_days
FROM kept
FULL JOIN treated USING (cvr, year, species_code)
FULL JOIN sent USING (cvr, year, species_code)
WHERE cvr IS NOT NULL
