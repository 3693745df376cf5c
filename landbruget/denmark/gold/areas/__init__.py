"""Farmland and pesticides by H3 cell and by municipality. The pieces are geometry alone; the sums add the rest."""
