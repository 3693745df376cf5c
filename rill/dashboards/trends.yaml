type: explore
display_name: Trends
description: Monthly means, maxima and spread. The stations that measure change over the years.
metrics_view: monthly_metrics
measures: '*'
dimensions: '*'
time_ranges: [P12M, P5Y, P10Y, inf]
defaults:
  time_range: P5Y
  measures: [mean_pm10, mean_pm25, highest_pm10, spread_pm10, completeness]
  dimensions: [calendar_year, month_of_year, station]
