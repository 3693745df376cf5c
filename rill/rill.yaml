# Start with: rill start rill --env public_url=https://pub-ID.r2.dev
display_name: Air quality in North Macedonia
olap_connector: duckdb

# Each refresh copies the whole table, so that backfills and corrections arrive too.
models:
  materialize: true
  refresh:
    cron: "30 3 * * *"
    run_in_dev: true
