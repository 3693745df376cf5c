"""What every layer shares: errors, the home folder, DuckDB, locks, progress."""
