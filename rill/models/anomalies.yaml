type: model
connector: duckdb
timeout: 30m
pre_exec: >-
  ATTACH OR REPLACE 'ducklake:{{ .env.public_url }}/ducklake/metadata.ducklake' AS lake_anomalies
  (DATA_PATH '{{ .env.public_url }}/ducklake/data/', OVERRIDE_DATA_PATH true, READ_ONLY)
sql: SELECT *, day::VARCHAR AS day_text FROM lake_anomalies.gold.anomalies
post_exec: DETACH DATABASE IF EXISTS lake_anomalies
