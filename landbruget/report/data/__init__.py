"""Writes the files under `data/` that several pages load."""
