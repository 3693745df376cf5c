"""Nitrogen leaching by NLES5. Most of its inputs are assumed, so only sums for municipalities are kept."""
