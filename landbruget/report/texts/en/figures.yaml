# The names of figures, sections and sources. English takes those that are declared in Python from there.
sections:
  Farmland: Farmland
  Largest crops: Largest crops
  Estimated spraying: Spraying (estimate)
  Estimate by others: Spraying (Landbruget.dk's estimate)
  Fields in zones: Organic land, wells and peat
caveats:
  Production: The area times the region's average yield. It is not the firm's actual harvest.
  Pesticides: >-
    The firm's own reports. Load (B) weighs the quantity by how harmful the product is. Rates are not adjusted for the
    crop.
  Estimated spraying: >-
    Only the use that could be placed on fields counts. So a difference between years or municipalities may show how
    much is known.
  Estimate by others: >-
    For years in which we have no spray journals. Only the use that could be placed on fields counts, and its share
    changes from year to year.
  Fields in zones: A field counts in the municipality that holds most of it.
figures:
  farmed_ha: Farmland
  farmed_percent: Farmland's share of the area
  companies: Firms that farm here
  estimated_load_per_ha: Estimated pesticide load per hectare
  estimated_active_ingredient_kg: Estimated use of active substances
  estimated_pfas_kg: Estimated use of PFAS substances
  estimated_glyphosate_kg: Estimated use of glyphosate
  known_use_percent: Share of the land whose spraying is known
  others_load_per_ha: Load per sprayed hectare (Landbruget.dk)
  others_sprayed_ha: Sprayed area (Landbruget.dk)
  others_placed_percent: Share of the country's reports that were placed
publishers:
  Styrelsen for Grøn Arealomlægning og Vandmiljø (formerly Landbrugsstyrelsen): Styrelsen for Grøn Arealomlægning og Vandmiljø
  The BBR register and GeoDanmark, through Datafordeler: BBR and GeoDanmark
  Geodatastyrelsen, through Datafordeler: Geodatastyrelsen
  Klimadatastyrelsen, through Datafordeler: Klimadatastyrelsen
  Fødevarestyrelsen, through CGI: Fødevarestyrelsen
  SPF-Sundhedsstyringen, an industry scheme: SPF-Sundhedsstyringen (an industry scheme)
  The agricultural agency, Miljøstyrelsen, Danmarks Miljøportal and Naturstyrelsen: Styrelsen for Grøn Arealomlægning og Vandmiljø, Miljøstyrelsen, Danmarks Miljøportal and Naturstyrelsen
licences:
  unknown: Not stated
  free reuse with attribution: Free reuse with attribution
