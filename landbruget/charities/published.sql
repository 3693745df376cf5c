-- One extraction, since each would hold its own parsed copy of every document.
SELECT
    ein,
    state AS status,
    said[1] AS name,
    said[2] AS tier,
    said[3] AS score,
    said[4] AS impact,
    said[5] AS alignment,
    said[6] AS risk,
    said[7] AS data_confidence,
    said[8] AS wallet_tag,
    said[9] AS cause,
    said[10] AS revenue_usd,
    said[11] AS period_end,
    said[12] AS program_ratio,
    said[13] AS is_hidden,
    said[14] AS headline,
    said[15] AS written_by,
    said[16] AS rubric_version,
    said[17] AS as_of,
    said[18] AS score_low,
    said[19] AS score_high,
    document
FROM (
    SELECT ein, state, document, json_extract_string(document, [
        '$.name',
        '$.tier',
        '$.amalScore',
        '$.pillarScores.impact',
        '$.pillarScores.alignment',
        '$.amalEvaluation.score_details.risk_deduction',
        '$.pillarScores.dataConfidence',
        '$.walletTag',
        '$.causeArea',
        '$.totalRevenue',
        '$.financials.periodEnd',
        '$.programExpenseRatio',
        '$.hideFromCurated',
        '$.headline',
        '$.amalEvaluation.baseline_narrative.generated_by',
        '$.amalEvaluation.rubric_version',
        '$.lastUpdated',
        '$.scoreRange.low',
        '$.scoreRange.high'
    ]) AS said
    FROM silver.evaluations
    WHERE document IS NOT NULL
)
