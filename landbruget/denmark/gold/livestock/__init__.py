"""Livestock sites, herd sizes, antibiotic use, movements and veterinary events."""
