CREATE MACRO is_foreign(country) AS coalesce(upper(country) NOT IN ('DK', '208'), false);

-- A row for each move of a head of cattle. A stay that ends with no destination is a death, not a move.
CREATE TEMP TABLE cattle_moved AS
WITH departures AS (
    SELECT
        animal_id, herd_number AS sender, to_herd_number AS receiver, left_on AS moved_on,
        is_foreign(to_country) AS is_export, herd_number || '/' || row_id AS stay
    FROM silver.cattle_stays
    WHERE left_on IS NOT NULL AND (to_herd_number IS NOT NULL OR is_foreign(to_country))
),
arrivals AS (
    SELECT animal_id, from_herd_number, herd_number, entered_on, false, herd_number || '/' || row_id
    FROM silver.cattle_stays AS stay
    -- The two ends may state days a little apart, and the sender's word stands. With abs() this join is quadratic.
    ANTI JOIN departures AS sent ON sent.animal_id = stay.animal_id AND sender = from_herd_number
        AND moved_on >= entered_on - 7 AND moved_on <= entered_on + 7
    WHERE entered_on IS NOT NULL AND from_herd_number <> herd_number AND NOT is_foreign(from_country)
)
FROM departures UNION ALL FROM arrivals;

CREATE TEMP TABLE premises AS
SELECT herd_number, species_code, arg_max(chr, valid_from) AS chr, arg_max(usage_code, valid_from) AS usage_code
FROM silver.herds
WHERE species_code IN (12, 15)
GROUP BY ALL;

-- A lorry holds about 1,000 piglets.
CREATE TEMP VIEW pig_transports AS
SELECT
    *,
    CASE
        WHEN greatest(animals, dead_sows, dead_finishers) >= 20000 THEN greatest(animals, dead_sows, dead_finishers)
        WHEN least(animals, dead_sows, dead_finishers) < 0 THEN least(animals, dead_sows, dead_finishers)
    END AS doubtful_animals
FROM silver.svineflytning;

CREATE TEMP TABLE moves AS
SELECT
    'pigs/' || origin || '/' || movement_id AS move_id,
    15 AS species_code,
    moved_on,
    CASE WHEN NOT is_foreign(sender_country) THEN try_cast(sender_herd_number AS BIGINT) END AS herd_number,
    CASE WHEN NOT is_foreign(receiver_country) THEN try_cast(receiver_herd_number AS BIGINT) END AS receiver,
    sender_chr,
    receiver_chr,
    is_foreign(receiver_country) AS is_export,
    if(doubtful_animals IS NULL, coalesce(dead_sows, 0) + coalesce(dead_finishers, 0), 0) AS dead,
    -- The total is taken to include the dead. A collection of carcasses alone may state none.
    CASE WHEN doubtful_animals IS NULL AND (animals IS NOT NULL OR greatest(dead, containers_190_l, containers_240_l) > 0)
        THEN greatest(animals, dead) END AS heads,
    NULL::VARCHAR[] AS _stays,
    doubtful_animals
FROM pig_transports;

INSERT INTO moves
SELECT
    concat_ws('/', 'cattle', sender, if(is_export, 'abroad', herd::VARCHAR), moved_on),
    12, moved_on, sender, herd, sending.chr, receiving.chr, is_export, 0, heads, stays, NULL
FROM (
    SELECT sender, if(is_export, NULL, receiver) AS herd, moved_on, is_export, count(*) AS heads, list_sort(list(stay)) AS stays
    FROM cattle_moved
    GROUP BY ALL
)
LEFT JOIN premises AS sending ON sending.herd_number = sender AND sending.species_code = 12
LEFT JOIN premises AS receiving ON receiving.herd_number = herd AND receiving.species_code = 12;

-- Who was seen to hold each species at a site in a month. The register's word comes first.
CREATE TEMP TABLE sightings AS
WITH changes AS (
    SELECT herd_number, species_code, valid_from AS moment FROM silver.herd_holders WHERE species_code IN (12, 15)
    UNION SELECT herd_number, species_code, min(valid_from) FROM silver.herds WHERE species_code IN (12, 15) GROUP BY ALL
),
seen AS (
    SELECT chr, species_code, date_trunc('month', moment)::DATE AS month, 1 AS rank, cvr
    FROM as_it_stood(changes)
    UNION SELECT chr, species_code, make_date(year, 6, 1), 2, if(cvr_valid, cvr, NULL) FROM silver.livestock_snapshots
    UNION SELECT chr, species_code, try(make_date(year, month, 1)), 3, if(cvr_valid, cvr, NULL) FROM silver.antibiotic_use
)
SELECT chr, species_code, month, string_agg(coalesce(cvr, 'none')) AS holders
FROM (
    FROM seen
    SEMI JOIN moves ON sender_chr = chr AND moves.species_code = seen.species_code
    WHERE month IS NOT NULL
    QUALIFY rank = min(rank) OVER (PARTITION BY chr, species_code, month)
)
GROUP BY ALL;

-- A month between two sightings is a firm's if it, and no other holder, is in both.
CREATE TEMP TABLE bracketed AS
WITH asked AS (SELECT DISTINCT sender_chr AS chr, species_code, date_trunc('month', moved_on)::DATE AS month FROM moves),
between_them AS (
    SELECT
        asked.*,
        earlier.month AS _seen_before,
        later.month AS _seen_after,
        list_intersect(string_split(earlier.holders, ','), string_split(later.holders, ',')) AS holders
    FROM asked
    ASOF JOIN sightings AS earlier
        ON earlier.chr = asked.chr AND earlier.species_code = asked.species_code AND asked.month >= earlier.month
    ASOF JOIN sightings AS later
        ON later.chr = asked.chr AND later.species_code = asked.species_code AND asked.month <= later.month
)
SELECT * EXCLUDE (holders), holders[1] AS cvr FROM between_them WHERE len(holders) = 1 AND holders[1] <> 'none'
