"""Prefect flows: one for each source, and the unified parent."""

FINISHED = "finished"
"""The last progress message of a source, of gold and of the upload."""
RUNNING = "prefect/running"
"""The home's folder with a file for each flow run that has not ended."""
