WITH kinds (species, pattern) AS (
    -- A commodity is known by its customs heading, its genus or its common name.
    VALUES
        ('horses', '0101|equus|heste?\b|horse'),
        ('cattle', '0102|bos\b|kvæg|bovine|cattle'),
        ('pigs', '0103|sus\b|svin|gris|swine|pigs?\b'),
        ('sheep and goats', '0104|ovis|capra|får\b|geder|sheep|goat'),
        ('poultry', '0105|gallus|fjerkræ|poultry')
),
named AS (
    SELECT commodity, min(species) AS species
    FROM (SELECT DISTINCT commodity FROM silver.animal_exports)
    JOIN kinds ON regexp_matches(commodity, '(?i)\b(' || pattern || ')')
    GROUP BY commodity
    HAVING count(*) = 1
),
sent AS (
    SELECT
        file_id || ',' || row_id AS id,
        coalesce(reference, id) AS certificate,
        coalesce(departed_at::DATE, arrives_on) AS day,
        coalesce(species, 'other') AS species,
        if(regexp_full_match(destination_country_code, '[A-Za-z]{2}'), upper(destination_country_code), 'unknown')
            AS country_code,
        CASE WHEN quantity BETWEEN 0 AND 1e9 THEN quantity::DECIMAL(18, 3) END AS heads,
        CASE WHEN journey_hours > 0 THEN journey_hours END AS hours
    FROM silver.animal_exports
    LEFT JOIN named USING (commodity)
)
SELECT
    coalesce(year(day), -1) AS year, species, country_code,
    count(DISTINCT certificate) AS consignments,
    CASE WHEN count(heads) = count(*) AND NOT EXISTS (FROM lost.animal_exports) THEN sum(heads) END AS animals,
    sum(heads) AS animals_at_least,
    sum(heads * (hours > 8)::INTEGER) AS animals_over_8_hours,
    sum(heads * (hours > 24)::INTEGER) AS animals_over_24_hours,
    sum(heads * (hours IS NULL)::INTEGER) AS animals_without_hours,
    min(day) AS first_on,
    max(day) AS last_on,
    list_sort(list(id)) AS _rows
FROM sent
GROUP BY 1, 2, 3
