"""What the tasks share: retries, the current lake, artifacts and Dask."""
