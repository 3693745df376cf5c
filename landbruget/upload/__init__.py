"""Uploads the public tables to Supabase, directly or through its API."""
