version: 1
type: metrics_view
display_name: Anomalies
model: anomalies
timeseries: day
smallest_time_grain: day

dimensions:
  - {name: station, display_name: Station, column: station_name_en}
  - {name: region, display_name: Region, column: region}
  - {name: severity, display_name: Severity, column: severity}
  - {name: primary_pollutant, display_name: Primary pollutant, column: primary_pollutant}
  - {name: case_day, display_name: Day, column: day_text}

measures:
  - name: anomalous_days
    display_name: Anomalous station-days
    expression: count(*) FILTER (is_anomaly)
    format_preset: humanize
  - name: anomaly_rate
    display_name: Share of station-days that are anomalous
    expression: avg(is_anomaly::INT)
    format_preset: percentage
  - name: high_days
    display_name: Station-days of high severity
    expression: count(*) FILTER (severity = 'High')
    format_preset: humanize
  - name: moderate_days
    display_name: Station-days of moderate severity
    expression: count(*) FILTER (severity = 'Moderate')
    format_preset: humanize
  - name: top_z
    display_name: Largest z-score
    expression: max(largest_z)
    format_preset: humanize
