WITH counted AS (
    FROM stated
    UNION ALL SELECT 'silver.herds', year, cvr IS NOT NULL, herds FROM gold.herd_sizes WHERE basis = 'register'
    UNION ALL
    SELECT if(species_code = 15, 'silver.svineflytning', 'silver.cattle_stays'), year(moved_on), cvr IS NOT NULL, 1
    FROM gold.animal_movements
    UNION ALL
    SELECT 'silver.environmental_sites', NULL, cvr_valid OR kept.cvr IS NOT NULL, 1
    FROM silver.environmental_sites
    LEFT JOIN gold.livestock_sites AS kept USING (chr)
    UNION ALL SELECT 'silver.work_inspections', year, cvr_valid, 1 FROM decisions
)
SELECT
    source,
    year,
    coalesce(year::VARCHAR, 'undated') AS period,
    sum(weight) AS source_rows,
    sum(if(has_firm, 0, weight)) AS rows_without_cvr,
    round(rows_without_cvr / source_rows, 6) AS share_without_cvr
FROM counted
GROUP BY source, year
