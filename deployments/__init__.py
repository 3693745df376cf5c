"""Schedules, the embedded Prefect server and its worker."""
