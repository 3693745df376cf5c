type: explore
display_name: Air Quality Index
description: Hours by the worse of PM10 and PM2.5. The bands are not an official index.
metrics_view: hourly_index_metrics
measures: '*'
dimensions: '*'
time_ranges: [P7D, P30D, P3M, P12M]
defaults:
  time_range: P30D
  measures: [station_hours, good_share, fair_share, moderate_share, poor_share, very_poor_share]
  dimensions: [category, dominant_pollutant, advice, station]
