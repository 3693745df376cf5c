WITH listed AS (
    SELECT
        site_url,
        count(*) FILTER (kind = 'inspection') AS environmental_inspections,
        count(*) FILTER (kind = 'enforcement') AS environmental_enforcements,
        count(*) FILTER (kind = 'decision') AS environmental_decisions
    FROM silver.environmental_site_pages
    LEFT JOIN silver.environmental_records USING (site_url)
    GROUP BY site_url
),
supervised AS (
    SELECT
        if(cvr_valid, site.cvr, kept.cvr) AS cvr,
        count(*) AS supervised_sites,
        whole_sum(COLUMNS('^environmental_')),
        list_sort(list(site_url)) AS _sites,
        list_sort(list(chr) FILTER (cvr_valid IS NOT TRUE)) AS _chr
    FROM silver.environmental_sites AS site
    LEFT JOIN gold.livestock_sites AS kept USING (chr)
    LEFT JOIN listed USING (site_url)
    GROUP BY 1
),
granted AS (
    SELECT cvr, sum(amount_dkk::DECIMAL(18, 4)) AS project_grants_so_far_dkk
    FROM silver.project_grants
    WHERE cvr_valid AND year IS NULL
    GROUP BY cvr
)
FROM supervised FULL JOIN granted USING (cvr) WHERE cvr IS NOT NULL
