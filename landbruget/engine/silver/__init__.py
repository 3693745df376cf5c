"""Turns one bronze run into one gated silver partition: read, type, stage, merge and load."""
