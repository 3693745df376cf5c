"""The gold models. All are built a year at a time, from hourly values alone."""

from landbruget.air_quality.gold import anomalies, daily, index, monthly

MODELS = (daily.MODEL, monthly.MODEL, index.MODEL, anomalies.MODEL)
