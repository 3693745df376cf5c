"""Prefect flows: one for each source, and the unified parent."""
