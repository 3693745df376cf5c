"""The store: bronze bytes, the DuckLake catalog, and the gates before it."""
