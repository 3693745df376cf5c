"""A static site about the lakes, which needs nothing but its own files."""
