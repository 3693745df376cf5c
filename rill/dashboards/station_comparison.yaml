type: explore
display_name: Station Comparison
description: Means, extremes and completeness, by region and station.
metrics_view: daily_metrics
measures: '*'
dimensions: '*'
time_ranges: [P30D, P3M, P12M]
defaults:
  time_range: P3M
  measures: [mean_pm10, lowest_pm10, highest_pm10, mean_pm25, mean_no2, completeness]
  dimensions: [region, station]
