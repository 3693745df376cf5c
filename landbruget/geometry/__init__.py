"""Repair and overlay of polygons in metres."""
