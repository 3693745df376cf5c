version: 1
type: metrics_view
display_name: Hourly values
model: measurements
timeseries: date
smallest_time_grain: hour

dimensions:
  - {name: station, display_name: Station, column: station_name_en}

measures:
  - name: latest_pm10
    display_name: Latest PM10 (µg/m³)
    expression: arg_max(pm10, date) FILTER (pm10 >= 0)
    format_preset: humanize
  - name: latest_pm25
    display_name: Latest PM2.5 (µg/m³)
    expression: arg_max(pm25, date) FILTER (pm25 >= 0)
    format_preset: humanize
  - name: latest_no2
    display_name: Latest NO₂ (µg/m³)
    expression: arg_max(no2, date) FILTER (no2 >= 0)
    format_preset: humanize
  - name: latest_so2
    display_name: Latest SO₂ (µg/m³)
    expression: arg_max(so2, date) FILTER (so2 >= 0)
    format_preset: humanize
  - name: latest_o3
    display_name: Latest O₃ (µg/m³)
    expression: arg_max(o3, date) FILTER (o3 >= 0)
    format_preset: humanize
  - name: latest_co
    display_name: Latest CO (mg/m³)
    expression: arg_max(co, date) FILTER (co >= 0)
    format_preset: humanize
  - name: mean_pm10
    display_name: Mean PM10 over the range (µg/m³)
    expression: avg(pm10) FILTER (pm10 >= 0)
    format_preset: humanize
  - name: mean_pm25
    display_name: Mean PM2.5 over the range (µg/m³)
    expression: avg(pm25) FILTER (pm25 >= 0)
    format_preset: humanize
  - name: mean_no2
    display_name: Mean NO₂ over the range (µg/m³)
    expression: avg(no2) FILTER (no2 >= 0)
    format_preset: humanize
  - name: mean_so2
    display_name: Mean SO₂ over the range (µg/m³)
    expression: avg(so2) FILTER (so2 >= 0)
    format_preset: humanize
  - name: mean_o3
    display_name: Mean O₃ over the range (µg/m³)
    expression: avg(o3) FILTER (o3 >= 0)
    format_preset: humanize
  - name: mean_co
    display_name: Mean CO over the range (mg/m³)
    expression: avg(co) FILTER (co >= 0)
    format_preset: humanize
