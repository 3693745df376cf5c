-- A rejected move has no week, so it may be in any.
WITH lacking AS (
    SELECT DISTINCT coalesce(cvr, 'none') AS holder, species_code, true AS lacks_move
    FROM gold.animal_movements
    WHERE species_code = 15 AND may_lack('silver.svineflytning', 'sender_chr', sender_chr)
        OR species_code = 12 AND _herds[1]::VARCHAR IN (SELECT herd_number FROM lost.cattle_stays WHERE NOT is_unanswered(reason))
)
SELECT
    date_trunc('week', moved_on) AS week,
    holder,
    species_code,
    destination,
    cvr,
    count(*) AS moves,
    if(lacks_move, NULL, whole_sum(animals)) AS animals,
    coalesce(sum(animals), 0) AS animals_at_least,
    if(lacks_move OR count(doubtful_animals) > 0, NULL, sum(dead_animals)) AS dead_animals
FROM (SELECT *, coalesce(cvr, 'none') AS holder FROM gold.animal_movements)
LEFT JOIN lacking USING (holder, species_code)
WHERE moved_on IS NOT NULL
GROUP BY 1, 2, 3, 4, 5, lacks_move
