WITH latest AS (
    SELECT
        * REPLACE (coalesce(municipality_name, 'unknown') AS municipality_name),
        CASE lower(finding)
            WHEN 'aktuelt over kravværdi' THEN 'above'
            WHEN 'aktuelt fund under kravværdi' THEN 'below'
            WHEN 'aktuelt fund - tidl. over kravværdi' THEN 'below'
            WHEN 'tidligere fund' THEN 'earlier'
            WHEN 'intet nu og intet tidligere' THEN 'never'
        END AS class
    FROM silver.waterworks_analyses
    QUALIFY row_number() OVER (PARTITION BY waterworks_id, substance_code ORDER BY sampled_on DESC, row_id) = 1
)
SELECT
    municipality_name, substance_code,
    min(substance_name) AS substance_name,
    count(*) AS waterworks,
    count(*) FILTER (class = 'above') AS above_limit,
    count(*) FILTER (class = 'below') AS found_below_limit,
    count(*) FILTER (class = 'earlier') AS found_earlier,
    count(*) FILTER (class = 'never') AS never_found,
    count(*) FILTER (class IS NULL) AS unclassed,
    min(sampled_on) AS oldest_sample_on,
    max(sampled_on) AS newest_sample_on,
    max(sampled_on) FILTER (class = 'above') AS newest_above_limit_on,
    NOT is_complete('silver.waterworks_analyses') AS is_extract,
    list_sort(list(row_id)) AS _rows
FROM latest
GROUP BY municipality_name, substance_code
