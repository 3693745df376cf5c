version: 1
type: metrics_view
display_name: Days
model: daily
timeseries: day
smallest_time_grain: day

dimensions:
  - {name: region, display_name: Region, column: region}
  - {name: station, display_name: Station, column: station_name_en}

measures:
  - name: mean_pm10
    display_name: Mean PM10 (µg/m³)
    expression: sum(pm10_mean * pm10_hours) / nullif(sum(pm10_hours), 0)
    format_preset: humanize
  - name: mean_pm25
    display_name: Mean PM2.5 (µg/m³)
    expression: sum(pm25_mean * pm25_hours) / nullif(sum(pm25_hours), 0)
    format_preset: humanize
  - name: mean_no2
    display_name: Mean NO₂ (µg/m³)
    expression: sum(no2_mean * no2_hours) / nullif(sum(no2_hours), 0)
    format_preset: humanize
  - name: mean_so2
    display_name: Mean SO₂ (µg/m³)
    expression: sum(so2_mean * so2_hours) / nullif(sum(so2_hours), 0)
    format_preset: humanize
  - name: mean_o3
    display_name: Mean O₃ (µg/m³)
    expression: sum(o3_mean * o3_hours) / nullif(sum(o3_hours), 0)
    format_preset: humanize
  - name: mean_co
    display_name: Mean CO (mg/m³)
    expression: sum(co_mean * co_hours) / nullif(sum(co_hours), 0)
    format_preset: humanize
  - name: lowest_pm10
    display_name: Lowest hour of PM10 (µg/m³)
    expression: min(pm10_min)
    format_preset: humanize
  - name: lowest_pm25
    display_name: Lowest hour of PM2.5 (µg/m³)
    expression: min(pm25_min)
    format_preset: humanize
  - name: lowest_no2
    display_name: Lowest hour of NO₂ (µg/m³)
    expression: min(no2_min)
    format_preset: humanize
  - name: lowest_so2
    display_name: Lowest hour of SO₂ (µg/m³)
    expression: min(so2_min)
    format_preset: humanize
  - name: lowest_o3
    display_name: Lowest hour of O₃ (µg/m³)
    expression: min(o3_min)
    format_preset: humanize
  - name: lowest_co
    display_name: Lowest hour of CO (mg/m³)
    expression: min(co_min)
    format_preset: humanize
  - name: highest_pm10
    display_name: Highest hour of PM10 (µg/m³)
    expression: max(pm10_max)
    format_preset: humanize
  - name: highest_pm25
    display_name: Highest hour of PM2.5 (µg/m³)
    expression: max(pm25_max)
    format_preset: humanize
  - name: highest_no2
    display_name: Highest hour of NO₂ (µg/m³)
    expression: max(no2_max)
    format_preset: humanize
  - name: highest_so2
    display_name: Highest hour of SO₂ (µg/m³)
    expression: max(so2_max)
    format_preset: humanize
  - name: highest_o3
    display_name: Highest hour of O₃ (µg/m³)
    expression: max(o3_max)
    format_preset: humanize
  - name: highest_co
    display_name: Highest hour of CO (mg/m³)
    expression: max(co_max)
    format_preset: humanize
  - name: completeness
    display_name: Share of expected hours measured
    expression: sum(hours) / sum(hours_expected)
    format_preset: percentage
  - name: incomplete_days
    display_name: Station-days with under 20 hours
    expression: count(*) FILTER (NOT is_complete)
    format_preset: humanize
