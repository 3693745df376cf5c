"""The public tables as files, for people who use other tools."""
