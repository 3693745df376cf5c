"""Readers turn the bytes of a response or file into rows of text and WKB."""
