"""Loads files from the operator's folder: finds what is new, and which source it belongs to."""
