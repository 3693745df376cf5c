"""Read-only answers from a lake: SQL, status, changes, traces and company profiles."""
