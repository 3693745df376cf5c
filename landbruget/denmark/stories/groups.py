"""The ten largest groups by land. Each is also placed among the firms that are in no group."""

from landbruget.schema.stories import Story

LAND = """
    WITH grouped AS (FROM gold.group_profiles WHERE year = getvariable('year') AND area_ha_at_least > 0),
    farms AS (
        SELECT cvr, group_cvr, area_ha_at_least AS ha, field_map_is_extract, legal_owners
        FROM gold.company_profiles LEFT JOIN gold.company_groups USING (cvr, year) LEFT JOIN gold.companies USING (cvr)
        WHERE year = getvariable('year') AND area_ha_at_least > 0
    )"""

STORY = Story(
    "Which groups of companies farm the most land?",
    reads=("gold.group_profiles", "gold.company_groups", "gold.company_profiles", "gold.companies"),
    sources=("fields", "companies"),
    years="SELECT DISTINCT year FROM gold.group_profiles WHERE area_ha_at_least > 0 ORDER BY year DESC",
    answer=f"""{LAND},
        ranked AS (SELECT *, rank() OVER (ORDER BY area_ha_at_least DESC) AS place FROM grouped QUALIFY place <= 10)
        SELECT
            place AS "Rank",
            group_cvr AS "CVR number of the head",
            coalesce(name, '(withheld, or not looked up)') AS "Name",
            round(area_ha_at_least, 1) AS "Farmed area (ha)",
            if(area_ha IS NULL OR field_map_is_extract, 'at least', 'whole') AS "The area is",
            firms_with_land AS "Firms with land",
            place + (SELECT count(*) FROM farms WHERE farms.group_cvr IS NULL AND ha > area_ha_at_least)
                AS "Rank with single firms included",
            CASE advertising_protected WHEN true THEN 'yes' WHEN false THEN 'no' END AS "Protected against advertising"
        FROM ranked ORDER BY place, group_cvr""",
    about=f"""{LAND}
        SELECT
            format('The largest groups of companies by farmed land, {{}}', getvariable('year')) AS title,
            format('The fields declared for {{0}}, and ownership on 1 June {{0}}.', getvariable('year')) AS period,
            concat(
                if(bool_or(field_map_is_extract), 'The field map is an extract, so this is no national ranking. ', ''),
                format('Groups compared: {{:,}}. ', count(DISTINCT group_cvr)),
                format('They farm {{:,.0f}} ha of the {{:,.0f}} ha ', sum(ha) FILTER (group_cvr NOTNULL), sum(ha)),
                format('that is declared under a valid CVR number. Firms whose owners are unknown farm {{:,.0f}} ha.',
                    coalesce(sum(ha) FILTER (legal_owners IS NULL), 0))
            ) AS coverage,
            'A group is a firm and those in which it surely has most of the votes, directly or through others. Firms '
                || 'that a person owns side by side are not joined, nor is a firm whose owner has 50-66.66% of the '
                || 'votes, so a group may be larger than shown. The land is farmed, and may be rented. A firm that is '
                || 'protected against advertising must not be used for marketing.' AS note
        FROM farms""",
)
