"""A package, so that the `serve` which its tests share ends with them."""
