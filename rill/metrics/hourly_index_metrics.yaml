version: 1
type: metrics_view
display_name: Index
model: hourly_index
timeseries: local_time
smallest_time_grain: hour

dimensions:
  - {name: station, display_name: Station, column: station_name_en}
  - {name: region, display_name: Region, column: region}
  - {name: category, display_name: Category, column: category}
  - {name: dominant_pollutant, display_name: Dominant pollutant, column: dominant_pollutant}
  - {name: advice, display_name: Advice, column: advice}

measures:
  - name: station_hours
    display_name: Station-hours
    expression: count(*)
    format_preset: humanize
  - name: good_hours
    display_name: Station-hours rated Good
    expression: count(*) FILTER (level = 1)
    format_preset: humanize
  - name: good_share
    display_name: Share of hours rated Good
    expression: avg((level = 1)::INT)
    format_preset: percentage
  - name: fair_hours
    display_name: Station-hours rated Fair
    expression: count(*) FILTER (level = 2)
    format_preset: humanize
  - name: fair_share
    display_name: Share of hours rated Fair
    expression: avg((level = 2)::INT)
    format_preset: percentage
  - name: moderate_hours
    display_name: Station-hours rated Moderate
    expression: count(*) FILTER (level = 3)
    format_preset: humanize
  - name: moderate_share
    display_name: Share of hours rated Moderate
    expression: avg((level = 3)::INT)
    format_preset: percentage
  - name: poor_hours
    display_name: Station-hours rated Poor
    expression: count(*) FILTER (level = 4)
    format_preset: humanize
  - name: poor_share
    display_name: Share of hours rated Poor
    expression: avg((level = 4)::INT)
    format_preset: percentage
  - name: very_poor_hours
    display_name: Station-hours rated Very Poor
    expression: count(*) FILTER (level = 5)
    format_preset: humanize
  - name: very_poor_share
    display_name: Share of hours rated Very Poor
    expression: avg((level = 5)::INT)
    format_preset: percentage
