type: model
connector: duckdb
timeout: 30m
pre_exec: >-
  ATTACH OR REPLACE 'ducklake:{{ .env.public_url }}/ducklake/metadata.ducklake' AS lake_monthly
  (DATA_PATH '{{ .env.public_url }}/ducklake/data/', OVERRIDE_DATA_PATH true, READ_ONLY)
sql: SELECT *, month(month) AS month_of_year FROM lake_monthly.gold.monthly
post_exec: DETACH DATABASE IF EXISTS lake_monthly
