WITH days AS (
    SELECT DISTINCT herd_number, species_code, moved_on, moved_on + TIME '23:59:59' AS moment
    FROM moves
    WHERE moved_on >= (SELECT min(valid_from)::DATE FROM silver.herds) AND herd_number IS NOT NULL
),
registered AS (SELECT herd_number, species_code, moved_on, cvr, is_registered FROM as_it_stood(days) WHERE is_registered),
periods AS (
    SELECT number, species_code, first_day, last_day FROM silver.chr_coverage WHERE subject = 'cattle_stays'
    UNION ALL SELECT 0, 15, first_day, last_day FROM silver.svineflytning_windows
)
SELECT
    move_id,
    moves.species_code,
    moves.moved_on,
    sender_chr,
    receiver_chr,
    if(is_registered, registered.cvr, bracketed.cvr) AS cvr,
    CASE WHEN registered.cvr IS NOT NULL THEN 'register' WHEN bracketed.cvr IS NOT NULL THEN 'before and after' END
        AS holder_basis,
    CASE
        WHEN is_export THEN 'abroad'
        WHEN usage_code = 68 THEN 'slaughterhouse'
        WHEN usage_code IN (88, 89, 90, 91, 93, 94) THEN 'carcass plant'
        WHEN usage_code IN (61, 63, 64, 65, 66, 69, 71, 73) THEN 'market or collection centre'
        WHEN usage_code IS NOT NULL THEN 'herd'
        ELSE 'unknown'
    END AS destination,
    if(destination = 'carcass plant', coalesce(heads, 0), dead) AS dead_animals,
    if(destination = 'carcass plant', 0, heads - dead) AS animals,
    doubtful_animals,
    is_whole_year IS NOT TRUE AS is_part_year,
    [moves.herd_number, receiver] AS _herds,
    _stays,
    _seen_before,
    _seen_after
FROM moves
LEFT JOIN registered ON registered.herd_number = moves.herd_number AND registered.species_code = moves.species_code
    AND registered.moved_on = moves.moved_on
LEFT JOIN bracketed ON bracketed.chr = if(is_registered, NULL, sender_chr) AND bracketed.species_code = moves.species_code
    AND bracketed.month = date_trunc('month', moves.moved_on)::DATE
LEFT JOIN premises ON premises.herd_number = receiver AND premises.species_code = moves.species_code
LEFT JOIN covered(periods) AS fetched ON fetched.number = if(moves.species_code = 15, 0, moves.herd_number)
    AND fetched.species_code = moves.species_code AND fetched.year = year(moves.moved_on)
