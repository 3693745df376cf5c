"""Field blocks, zones for new forest, and the weather, by municipality."""
