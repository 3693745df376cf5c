"""The ten largest recipients of support. Without the year's EU list, the title names the schemes that are ranked."""

from landbruget.schema.stories import Story

FIRMS = """
    WITH kinds (source, kind, period) AS (VALUES
        ('silver.cap_payments', 'EU farm support', 'EU farm support paid from 16 October {0} to 15 October {1}'),
        ('silver.slaughter_premiums', 'slaughter premiums',
            'slaughter premiums paid from 16 October {0} to 15 October {1}'),
        ('silver.de_minimis', 'de minimis aid', 'de minimis aid for {1}, whenever it was paid'),
        ('silver.project_grants', 'project grants', 'project grants paid in {1}')
    ),
    payments AS (FROM gold.company_support JOIN kinds USING (source) WHERE year = getvariable('year')),
    firms AS (
        SELECT
            cvr,
            if(count(paid_dkk) = count(*), sum(paid_dkk::DECIMAL(18, 2)), NULL) AS paid,
            sum(paid_dkk_at_least) AS known,
            first(if(scheme ILIKE '%' || rtrim(kind, 's'), scheme, format('{} ({})', scheme, kind))
                ORDER BY paid_dkk DESC, scheme) AS main_scheme
        FROM payments GROUP BY cvr
    ),
    ranked AS (SELECT *, rank() OVER (ORDER BY paid DESC) AS place FROM firms WHERE paid > 0 QUALIFY place <= 10)"""

STORY = Story(
    "Who are the ten largest recipients of support?",
    reads=("gold.company_support", "gold.support_coverage", "gold.companies"),
    sources=("cap_payments", "slaughter_premiums", "de_minimis", "project_grants", "companies"),
    years="""
        SELECT year FROM gold.company_support WHERE year IS NOT NULL AND paid_dkk > 0
        GROUP BY year ORDER BY bool_or(has_eu_list) DESC, year DESC""",
    answer=f"""{FIRMS}
        SELECT
            place AS "Rank",
            cvr AS "CVR number",
            coalesce(name, if(in_register, '(withheld: it may be a person''s)', '(not looked up or not found)'))
                AS "Name",
            municipality AS "Registered in",
            round(paid)::DOUBLE AS "Paid (DKK)",
            main_scheme AS "Largest scheme",
            CASE advertising_protected WHEN true THEN 'yes' WHEN false THEN 'no' END AS "Protected against advertising"
        FROM ranked LEFT JOIN gold.companies USING (cvr) ORDER BY place, cvr""",
    about=f"""{FIRMS},
        loaded AS (
            SELECT
                getvariable('year') AS year,
                list(source) AS used,
                bool_or(source = 'silver.cap_payments') AS has_eu_list,
                regexp_replace(string_agg(kind, ', ' ORDER BY kind), ', ([^,]+)$', ' and \\1') AS names,
                string_agg(format(kinds.period, year - 1, year), '; ' ORDER BY kind) AS periods,
                sum(reported_dkk - in_eu_list_dkk) AS reported,
                sum(without_cvr_dkk) AS unnamed
            FROM gold.support_coverage JOIN kinds USING (source) WHERE year = getvariable('year')
        )
        SELECT
            format('The ten largest recipients of {{}}, {{}}', if(has_eu_list, 'farm support', names), year) AS title,
            periods || '.' AS period,
            concat(
                if(has_eu_list, '', 'This is no ranking of all support, since the year''s EU list is not loaded. '),
                format('The sources report {{:,.0f}} DKK, of which {{:,.0f}} went to recipients ', reported, unnamed),
                format('without a valid CVR number, who are not ranked. Firms compared: {{:,}}. ', compared),
                format('Left out because a part of their support is unknown: {{:,}}', unknown),
                if(unknown > 0, format(', of which the largest has {{:,.0f}} DKK that is known.', largest), '.')
            ) AS coverage,
            'Amounts are what was paid under each number, less what was claimed back. Firms of one group are not added '
                || 'up, a recipient may pass support on to others, and support is not profit. A firm that is protected '
                || 'against advertising must not be used for marketing.' AS note,
            (SELECT list(replace(source, 'silver.', '')) FROM kinds WHERE NOT list_contains(loaded.used, source))
                AS unused_sources
        FROM loaded, (
            SELECT count(paid) AS compared, count(*) - count(paid) AS unknown,
                max(known) FILTER (paid IS NULL) AS largest
            FROM firms
        )""",
)
