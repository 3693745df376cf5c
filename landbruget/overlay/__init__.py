"""The overlay of any two polygon files, which needs no lake."""
