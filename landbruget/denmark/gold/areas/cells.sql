SELECT *, cell_m2 / 10000 AS cell_ha FROM sums JOIN centres ON cell = place
