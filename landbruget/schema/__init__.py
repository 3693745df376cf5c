"""Declarations: what a source, a table and a model are."""
