-- Adds the herd's entry and holder to rows that have `herd_number`, `species_code` and `moment`.
CREATE MACRO as_it_stood(questions) AS TABLE
WITH holders AS (FROM silver.herd_holders WHERE cvr_valid)
SELECT
    asked.*,
    herd.chr,
    herd.species,
    herd.usage_code,
    herd.animals,
    herd.valid_from IS NOT NULL AND moment < coalesce(herd.valid_to, 'infinity') AS is_registered,
    CASE
        WHEN keeper.cvr IS NOT NULL AND moment < coalesce(keeper.valid_to, 'infinity') THEN keeper.cvr
        WHEN moment < coalesce(owner.valid_to, 'infinity') THEN owner.cvr
    END AS cvr
FROM query_table(questions) AS asked
ASOF LEFT JOIN silver.herds AS herd
    ON herd.herd_number = asked.herd_number AND herd.species_code = asked.species_code AND moment >= herd.valid_from
ASOF LEFT JOIN (FROM holders WHERE role = 'keeper') AS keeper
    ON keeper.herd_number = asked.herd_number AND keeper.species_code = asked.species_code AND moment >= keeper.valid_from
ASOF LEFT JOIN (FROM holders WHERE role = 'owner') AS owner
    ON owner.herd_number = asked.herd_number AND owner.species_code = asked.species_code AND moment >= owner.valid_from
