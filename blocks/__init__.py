"""Typed Prefect blocks for credentials."""
