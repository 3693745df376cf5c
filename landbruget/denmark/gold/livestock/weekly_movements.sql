SELECT
    date_trunc('week', moved_on) AS week,
    coalesce(cvr, 'none') AS holder,
    species_code,
    destination,
    cvr,
    count(*) AS moves,
    whole_sum(animals) AS animals,
    sum(dead_animals) AS dead_animals
FROM gold.animal_movements
WHERE moved_on IS NOT NULL
GROUP BY 1, 2, 3, 4, 5
