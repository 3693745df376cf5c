"""Prefect tasks: retries, logging and artifacts around the core's plain functions."""
