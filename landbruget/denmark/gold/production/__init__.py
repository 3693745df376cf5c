"""Estimates of each field's harvest, from its area and the average yield of its crop."""
