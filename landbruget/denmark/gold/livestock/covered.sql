-- The days of each year that periods cover. They have `number`, `species_code`, `first_day` and `last_day`, and may overlap.
CREATE MACRO covered(periods) AS TABLE
WITH split AS (
    SELECT
        number,
        species_code,
        unnest(generate_series(year(first_day), year(last_day))) AS year,
        first_day,
        last_day
    FROM query_table(periods)
),
apart AS (
    SELECT
        number,
        species_code,
        year,
        least(last_day, make_date(year, 12, 31)) + 1
            - greatest(first_day, make_date(year, 1, 1), max(last_day) OVER earlier + 1) AS days
    FROM split
    WINDOW earlier AS (
        PARTITION BY number, species_code, year ORDER BY first_day, last_day
        ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    )
)
SELECT
    number,
    species_code,
    year,
    sum(greatest(days, 0)) AS days_covered,
    days_covered = dayofyear(make_date(year, 12, 31)) AS is_whole_year
FROM apart
GROUP BY number, species_code, year
