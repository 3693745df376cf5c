"""Pesticide findings in groundwater. It lists and does not rank, since municipalities sample different wells."""

from landbruget.schema.stories import Story

ROWS = "FROM gold.groundwater_findings WHERE year = getvariable('year')"

STORY = Story(
    "Where were pesticides found above the limit in groundwater?",
    reads=("gold.groundwater_findings",),
    sources=("groundwater_pesticides", "dagi"),
    # The newest year of the source may have only its first samples.
    years="""
        SELECT year FROM gold.groundwater_findings GROUP BY year HAVING sum(intakes) > 0
        ORDER BY sum(intakes) >= max(sum(intakes)) OVER () / 2 DESC, year DESC""",
    answer=f"""
        SELECT
            coalesce(municipality_name, '(place unknown)') AS "Municipality",
            intakes AS "Intakes sampled",
            intakes_above_limit AS "Intakes above 0.1 µg/l",
            round(100 * share_above_limit, 1) AS "Share above (%)",
            supply_intakes AS "Water supply intakes sampled",
            supply_intakes_above_limit AS "Water supply intakes above",
            substances AS "Substances looked for",
            main_substance AS "Substance most often above"
        {ROWS} AND intakes > 0
        ORDER BY municipality_name""",
    about=f"""
        SELECT
            format('Pesticides above the limit in groundwater, by municipality, {{}}', getvariable('year')) AS title,
            format('Samples from {{}}, as the year''s mean for each intake of a well.', getvariable('year')) AS period,
            concat(
                if(bool_or(is_extract), 'The source is an extract, so there may be more. ', ''),
                format('Intakes sampled: {{:,}}, of which {{:,}} had a pesticide or its residue above the limit. ',
                    sum(intakes)::BIGINT, sum(intakes_above_limit)::BIGINT),
                format('Intakes left out because they are at contaminated sites: {{:,}}. ', sum(depot_intakes)::BIGINT),
                'TFA, PFAS and the limit for the sum of pesticides are not counted. ',
                'A municipality that is not listed had no sample to count.'
            ) AS coverage,
            'This is groundwater, and not tap water. The wells are no random sample, and they are tested for different '
                || 'substances, so a share of a few intakes says little. The water may be decades old, and a finding '
                || 'does not show who used the substance, or that it was used in farming. The source does not mark '
                || 'results below the detection limit, so a very coarse analysis may count as above.' AS note
        {ROWS}""",
)
