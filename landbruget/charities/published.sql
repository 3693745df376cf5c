SELECT
    ein,
    document ->> '$.name' AS name,
    state AS status,
    document ->> '$.tier' AS tier,
    document ->> '$.amalScore' AS score,
    document ->> '$.pillarScores.impact' AS impact,
    document ->> '$.pillarScores.alignment' AS alignment,
    document ->> '$.amalEvaluation.score_details.risk_deduction' AS risk,
    document ->> '$.pillarScores.dataConfidence' AS data_confidence,
    document ->> '$.walletTag' AS wallet_tag,
    document ->> '$.causeArea' AS cause,
    document ->> '$.totalRevenue' AS revenue_usd,
    document ->> '$.financials.periodEnd' AS period_end,
    document ->> '$.programExpenseRatio' AS program_ratio,
    document ->> '$.hideFromCurated' AS is_hidden,
    document ->> '$.headline' AS headline,
    document ->> '$.amalEvaluation.baseline_narrative.generated_by' AS written_by,
    document ->> '$.amalEvaluation.rubric_version' AS rubric_version,
    document ->> '$.lastUpdated' AS as_of,
    document
FROM silver.evaluations
WHERE document IS NOT NULL
