FROM catch_crops
FULL JOIN accounts USING (cvr, year)
FULL JOIN plans USING (cvr, year)
FULL JOIN organic_commitments USING (cvr, year)
FULL JOIN grassland_commitments USING (cvr, year)
FULL JOIN environmental_commitments USING (cvr, year)
FULL JOIN small_biotopes USING (cvr, year)
