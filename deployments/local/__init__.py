"""The embedded Prefect server, its worker and the folder watcher."""
