# The names of figures, sections and sources. English takes those that are declared in Python from there.
sections:
  Farmland: Farmland
  Largest crops: Largest crops
  Estimated spraying: Spraying (estimate)
  Estimate by others: Spraying (Landbruget.dk's estimate)
  Fields in zones: Organic land, wells and peat
  Groundwater: Pesticides in groundwater
  Greenhouse gases: Greenhouse gases (estimate)
  Leaching: Nitrogen leaching (estimate)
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
  Largest crops: The crops that were among the municipality's eight largest in any year.
  Groundwater: >-
    The wells are no random sample, and few samples give large swings. A finding does not show where a substance came
    from, or what is in the drinking water.
  Greenhouse gases: >-
    National averages times land, animals and fertiliser. They are not measured, and do not show how well a farm is run.
  Leaching: >-
    A model estimate of what leaves the root zone, and not of what reaches streams and wells. It rests on many
    assumptions, may be too high, and covers only a part of the land.
figures:
  farmed_ha: Farmland
  farmed_percent: Farmland's share of the area
  companies: Firms that farm here
  estimated_load_per_ha: Estimated pesticide load per hectare
  estimated_active_ingredient_kg: Estimated use of active substances
  estimated_pfas_kg: Estimated use of PFAS substances
  estimated_glyphosate_kg: Estimated use of glyphosate
  known_use_percent: Share of the land whose spraying is known
  forest_wanted_ha: Where the municipality wants new forest
  intakes_above_percent: Share of sampled intakes above the limit
  intakes: Well intakes sampled
  intakes_above_limit: Intakes above 0.1 µg/l
  supply_intakes: Intakes of water supplies sampled
  supply_intakes_above_limit: Intakes of water supplies above 0.1 µg/l
  peat_co2e_t: Greenhouse gases from peat
  livestock_co2e_t: Greenhouse gases from livestock
  fertiliser_co2e_t: Greenhouse gases from fertiliser
  leached_kg_n_per_ha: Estimated leaching per hectare
  leached_t_n: Leaching from the land that is covered
  leaching_covered_percent: Share of the land that is covered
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
