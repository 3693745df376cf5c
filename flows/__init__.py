"""Prefect flows: one for each source, and the unified parent."""

FINISHED = "finished"
"""The last progress message of a source, of gold and of the upload."""
