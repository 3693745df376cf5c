type: explore
display_name: Overview
description: The latest and the mean value of each pollutant, by station. Times are local, although Rill calls them UTC.
metrics_view: measurements_metrics
measures: '*'
dimensions: '*'
time_ranges: [PT24H, P7D, P30D, P12M]
defaults:
  time_range: P7D
  measures: [latest_pm10, latest_pm25, mean_pm10, mean_pm25, mean_no2, mean_so2, mean_o3, mean_co]
  dimensions: [station]
