WITH RECURSIVE days AS (
    SELECT year, make_date(year, 6, 1) AS day
    FROM (SELECT year FROM gold.company_profiles UNION SELECT year FROM gold.company_support)
    -- The register of owners began at the end of 2014.
    WHERE year >= 2015
),
-- Two owners cannot both have a majority, so then neither counts.
parents AS (
    SELECT year, cvr, min(owner_cvr) AS parent_cvr
    FROM gold.company_owners
    JOIN days ON day BETWEEN coalesce(owned_from, day) AND coalesce(owned_to, day)
    WHERE has_majority
    GROUP BY year, cvr
    HAVING count(DISTINCT owner_cvr) = 1
),
-- Each firm has one parent, so a walk down from the heads ends, and never enters a ring of firms that own each other.
members (year, cvr, group_cvr, parent_cvr, level) AS (
    SELECT year, cvr, cvr, NULL::VARCHAR, 0
    FROM (SELECT year, parent_cvr AS cvr FROM parents EXCEPT SELECT year, cvr FROM parents)
    UNION ALL
    SELECT parents.year, parents.cvr, group_cvr, parents.parent_cvr, level + 1
    FROM members JOIN parents ON parents.year = members.year AND parents.parent_cvr = members.cvr
)
FROM members ORDER BY cvr
