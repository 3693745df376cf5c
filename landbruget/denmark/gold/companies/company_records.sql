WITH sites AS (
    SELECT site_url, chr, coalesce(cvr_valid, false) AS names_firm, if(cvr_valid, site.cvr, kept.cvr) AS cvr
    FROM silver.environmental_sites AS site
    LEFT JOIN gold.livestock_sites AS kept USING (chr)
),
-- A record may be from before the firm took over, so it is the firm's only if its own page or the site's says so.
records AS (
    SELECT site_url, kind, CASE WHEN page.cvr_valid THEN page.cvr = sites.cvr WHEN names_firm THEN true END AS is_its
    FROM silver.environmental_records
    JOIN sites USING (site_url)
    LEFT JOIN silver.environmental_record_pages AS page USING (record_url)
),
listed AS (
    SELECT
        site_url,
        count(*) FILTER (kind = 'inspection' AND is_its) AS environmental_inspections,
        count(*) FILTER (kind = 'enforcement' AND is_its) AS environmental_enforcements,
        count(*) FILTER (kind = 'decision' AND is_its) AS environmental_decisions,
        -- A rejected record does not say which site it is from.
        count(kind) = count(is_its)
            AND NOT EXISTS (FROM lost.environmental_records WHERE NOT is_unanswered(reason)) AS is_settled
    FROM silver.environmental_site_pages
    LEFT JOIN records USING (site_url)
    GROUP BY site_url
),
supervised AS (
    SELECT
        cvr,
        count(*) AS supervised_sites_at_least,
        if(lacks_site, NULL, count(*)) AS supervised_sites,
        whole_sum(if(is_settled AND NOT lacks_site, COLUMNS('^environmental_'), NULL)),
        sum(COLUMNS('^(environmental_.*)')) AS '\1_at_least',
        list_sort(list(site_url)) AS _sites,
        list_sort(list(chr) FILTER (NOT names_firm)) AS _chr
    FROM (SELECT *, may_lack('silver.environmental_sites', 'cvr', cvr) AS lacks_site FROM sites)
    LEFT JOIN listed USING (site_url)
    GROUP BY cvr, lacks_site
),
projects AS (
    -- One project can be in several layers, and in several pieces.
    SELECT
        cvr,
        count(DISTINCT coalesce(journal_number, title, layer || project_id)) AS water_projects_at_least,
        if(may_lack('silver.water_projects', 'cvr', cvr), NULL, water_projects_at_least) AS water_projects
    FROM silver.water_projects
    WHERE cvr_valid
    GROUP BY cvr
)
FROM supervised
FULL JOIN projects USING (cvr)
FULL JOIN (SELECT * EXCLUDE (year) FROM grants) USING (cvr)
FULL JOIN (SELECT * EXCLUDE (year) FROM aid) USING (cvr)
WHERE cvr IS NOT NULL
