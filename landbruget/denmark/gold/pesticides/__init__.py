"""From spray journals to amounts, verdicts, and estimates for each field."""
