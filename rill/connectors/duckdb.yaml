type: connector
driver: duckdb
managed: true
