"""The `landbruget` command: it parses, calls and prints."""
