type: canvas
display_name: Anomaly Monitoring
time_ranges: [P7D, P30D, P3M, P12M]
defaults:
  time_range: P30D
rows:
  - height: 80px
    items:
      - width: 12
        markdown:
          content: A day is anomalous when a pollutant's mean lies over two standard deviations from that station's month.
  - height: 160px
    items:
      - width: 12
        kpi_grid:
          metrics_view: anomalies_metrics
          measures: [anomalous_days, anomaly_rate, high_days, moderate_days]
  - height: 320px
    items:
      - width: 12
        stacked_bar:
          title: Anomalies a day, by severity
          metrics_view: anomalies_metrics
          x: {field: day, type: temporal}
          y: {field: anomalous_days, type: quantitative}
          color: {field: severity, type: nominal}
  - height: 320px
    items:
      - width: 7
        bar_chart:
          title: The ten stations with the most
          metrics_view: anomalies_metrics
          x: {field: station, type: nominal, limit: 10, sort: -y}
          y: {field: anomalous_days, type: quantitative}
      - width: 5
        donut_chart:
          title: By pollutant
          metrics_view: anomalies_metrics
          color: {field: primary_pollutant, type: nominal}
          measure: {field: anomalous_days, type: quantitative}
  - height: 400px
    items:
      - width: 12
        table:
          title: Cases
          metrics_view: anomalies_metrics
          dimension_filters: severity IN ('High', 'Moderate')
          columns: [case_day, station, primary_pollutant, severity, top_z]
