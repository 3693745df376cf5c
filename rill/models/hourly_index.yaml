type: model
connector: duckdb
timeout: 30m
pre_exec: >-
  ATTACH OR REPLACE 'ducklake:{{ .env.public_url }}/ducklake/metadata.ducklake' AS lake_hourly_index
  (DATA_PATH '{{ .env.public_url }}/ducklake/data/', OVERRIDE_DATA_PATH true, READ_ONLY)
sql: SELECT * FROM lake_hourly_index.gold.hourly_index WHERE level IS NOT NULL
post_exec: DETACH DATABASE IF EXISTS lake_hourly_index
