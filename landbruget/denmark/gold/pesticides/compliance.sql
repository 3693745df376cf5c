WITH products AS (
    SELECT
        product_id, name, other_names, use_deadline, approved_on, expires_on,
        status AS status_today,
        coalesce(lower(status) IN ('produkt godkendt', 'produktet er lovligt'), false) AS is_approved,
        make_date(plan_year, 8, 1) AS first_day,
        make_date(plan_year + 1, 7, 31) AS last_day
    FROM silver.pesticide_products, (SELECT max(plan_year) AS plan_year FROM gold.pesticide_use)
),
-- The names of the products that no deadline rules out for the whole year.
allowed AS (
    SELECT regexp_replace(lower(known_as), '[^\pL\pN]', '', 'g') AS plain_name, min(product_id) AS product_id
    FROM (
        SELECT product_id, unnest(list_append(string_split(other_names, ';'), name)) AS known_as
        FROM products
        WHERE use_deadline IS NULL OR use_deadline >= first_day
    )
    GROUP BY plain_name
    HAVING plain_name <> ''
),
-- A product keeps its name when it gets a new number, and the old number is easily picked.
namesakes AS (
    SELECT _source_row, min(allowed.product_id) AS possible_product_id
    FROM (
        SELECT file_id || ',' || row_id AS _source_row, unnest([name, product_name]) AS known_as
        FROM silver.spray_journals
        JOIN products USING (product_id)
        WHERE use_deadline < first_day
    )
    JOIN allowed ON plain_name = regexp_replace(lower(known_as), '[^\pL\pN]', '', 'g')
    GROUP BY _source_row
)
SELECT
    used.*, use_deadline, approved_on, status_today, possible_product_id,
    CASE
        WHEN NOT is_use THEN NULL
        WHEN products.product_id IS NULL THEN 'unknown_product'
        WHEN use_deadline < first_day THEN CASE
            WHEN doubt_reason IS NOT NULL THEN 'doubtful'
            WHEN no_pesticides OR NOT has_quantity OR quantity = 0 THEN 'use_not_certain'
            WHEN is_approved OR approved_on > use_deadline THEN 'register_contradicts_itself'
            WHEN possible_product_id IS NOT NULL THEN 'possible_wrong_number'
        END
        WHEN use_deadline < last_day THEN 'deadline_inside_year'
        WHEN use_deadline IS NULL AND NOT is_approved AND (expires_on >= last_day) IS NOT TRUE
            THEN 'withdrawn_without_date'
        WHEN approved_on > first_day THEN 'approved_later'
    END AS reason,
    CASE
        WHEN NOT is_use THEN 'no_use'
        WHEN reason IS NOT NULL THEN 'cannot_tell'
        WHEN use_deadline < first_day THEN 'after_deadline'
        ELSE 'no_breach_found'
    END AS outcome,
    NOT is_complete('silver.pesticide_products') AS register_is_extract
FROM gold.pesticide_use used
LEFT JOIN products USING (product_id)
LEFT JOIN namesakes USING (_source_row)
