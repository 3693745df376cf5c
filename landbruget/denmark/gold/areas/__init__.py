"""Farmland and pesticides by H3 cell and by municipality: fields are cut into pieces, which are then summed."""
