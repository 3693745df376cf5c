version: 1
type: metrics_view
display_name: Months
model: monthly
timeseries: month
smallest_time_grain: month

dimensions:
  - {name: calendar_year, display_name: Year, column: year}
  - {name: month_of_year, display_name: Month of the year, column: month_of_year}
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
  - name: spread_pm10
    display_name: Mean standard deviation of PM10 within a month (µg/m³)
    expression: avg(pm10_stddev)
    format_preset: humanize
  - name: spread_pm25
    display_name: Mean standard deviation of PM2.5 within a month (µg/m³)
    expression: avg(pm25_stddev)
    format_preset: humanize
  - name: spread_no2
    display_name: Mean standard deviation of NO₂ within a month (µg/m³)
    expression: avg(no2_stddev)
    format_preset: humanize
  - name: spread_so2
    display_name: Mean standard deviation of SO₂ within a month (µg/m³)
    expression: avg(so2_stddev)
    format_preset: humanize
  - name: spread_o3
    display_name: Mean standard deviation of O₃ within a month (µg/m³)
    expression: avg(o3_stddev)
    format_preset: humanize
  - name: spread_co
    display_name: Mean standard deviation of CO within a month (mg/m³)
    expression: avg(co_stddev)
    format_preset: humanize
  - name: completeness
    display_name: Share of expected hours with PM10
    expression: sum(pm10_hours) / sum(hours_expected)
    format_preset: percentage
