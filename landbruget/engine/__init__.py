"""The steps that a declaration drives: fetch, import, clean and enrich."""
