type: model
connector: duckdb
timeout: 30m
pre_exec: >-
  ATTACH OR REPLACE 'ducklake:{{ .env.public_url }}/ducklake/metadata.ducklake' AS lake_daily
  (DATA_PATH '{{ .env.public_url }}/ducklake/data/', OVERRIDE_DATA_PATH true, READ_ONLY)
sql: SELECT * FROM lake_daily.gold.daily
post_exec: DETACH DATABASE IF EXISTS lake_daily
