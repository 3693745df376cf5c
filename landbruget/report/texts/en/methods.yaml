# The methods page. It shows its parts in the order of the English file.
methods:
  title: How the figures are made
  lead: What the figures rest on, and what they cannot tell you.
  contents: Contents
  reading:
    heading: Reading the figures
    text: >-
      Unknown is not zero. We write 0 only when the sources show that there is none. “At least” means that we know only
      a part of the figure.

      An estimate is worked out by us, and not measured. An extract is data that does not cover the whole country.

      The sources cover different periods, so each figure states its own. Do not add figures from different periods.

      Registers have errors. Always ask a firm before you write about it.
  fields:
    heading: Fields and crops
    text: >-
      Farmers draw their fields each year when they apply for support. We measure the area of those outlines. Land that
      nobody declared is absent, and land that two declared counts twice.

      The firm is the one that farms the field, and need not own it. Maps before 2016 name no firms.

      When the map is zoomed out, each square shows the largest crop or the mean of its fields. It is hatched if we know
      less than half of its land.
  spraying:
    heading: Spraying
    text: >-
      A spray journal gives a year's total use by crop and product, from 1 August to 31 July. It names no field and no
      date. A firm's figures are what it reported.

      Figures for fields, places and municipalities are estimates. If the reported area fits the firm's fields of the
      crop, we spread the use evenly over them. We do not know that it was spread evenly. Use that does not fit is not
      placed, so sums are lower bounds.

      Load (B) is the Environmental Protection Agency's measure of a product's burden on health, nature and groundwater,
      times the quantity. The list of PFAS substances is not exhaustive.

      A use after a deadline is a lead, and no proof of an offence. The register omits emergency permits, and a journal
      may hold a wrong number.

      For years without journals we show Landbruget.dk's estimate, if it is loaded. The two estimates are never added.
  near:
    heading: Distance to a place
    text: >-
      The page “Near you” measures from one point to the field's nearest edge, to within a couple of metres. A town's
      point is where the homes of its postcode lie closest together.

      A municipality's list of children's sites measures from the edge of the grounds where that is known,
      so its distances may be shorter. The building register has no names, so they are named after the nearest town.

      That a field is near does not show that anyone was exposed. We know nothing of wind, hedges, nozzles or buffer
      strips.
  zones:
    heading: Wells, peat and organic land
    text: >-
      We lay the fields over the authorities' zones, and measure the overlap. The zones are the latest, also for older
      fields.

      A well protection zone (BNBO) requires action only if the municipality has found so. That a field lies in a zone
      does not mean that anyone has done wrong.

      A field is organic if over half of it was converted or in conversion for the whole year.
  water:
    heading: Findings in groundwater
    text: >-
      We count the intakes of wells where a year's mean of one pesticide or breakdown product is above the limit of 0.1
      µg/l. Contaminated sites are left out. A year without figures is a year without samples.

      A finding shows no cause. Groundwater may be decades old, many of the substances are long banned, and some were
      also used on roads, in gardens and in paint.
  gases:
    heading: Greenhouse gases
    text: >-
      We multiply peat, livestock and fertiliser by national averages, mostly from the climate ministry's status report
      of 2025. Years after 2023 use the factors of 2023. The figures are no measurement, footprint or tax base, and no
      firm is ranked by them.

      All peat is taken to be drained, and the soil map is the same in every year. Poultry, mink, fuel and bought feed
      are left out. A municipality's figures are lower bounds.
  leaching:
    heading: Nitrogen leaching
    text: >-
      We apply Aarhus University's model NLES5 to each field, and show only sums for municipalities. Fields that lack an
      input are left out, so do not scale a sum up. It is withheld if it covers fewer than five firms, or if one farms
      over half the land.

      The model's inputs are mostly assumptions. Fertiliser is shared by the fields' quotas and taken to be spread in
      spring, the soil is typical of its class, and percolation is rain less evaporation. The register lacks some catch
      crops, so the figures may be too high.
  firms:
    heading: Firms and rankings
    text: >-
      We join the sources by CVR number. Rows without a valid number count for no firm, and their share stands beside
      the figure. A financial year and a spray year count in the year in which they end.

      A row that cannot be true, such as an area 20 times the firm's land, is left out. The slip may be the firm's or
      the agency's. We do not catch smaller slips.

      Rankings hold only firms with a known figure above zero, and equal values share a rank. Lists by hectare or in per
      cent have a minimum size. Each list says how many firms were left out, and why.
  support:
    heading: Support
    text: >-
      Amounts are what was paid, less what was claimed back. Granted is never added to paid.

      Most support is in the EU's list of recipients, whose year runs from 16 October to 15 October. If a year's list is
      absent, the total is unknown. The list does not name the smallest recipients.
  owners:
    heading: Owners and groups
    text: >-
      The company register names those who directly own at least 5% of a company, and gives only a band. We name only
      owners that are companies themselves.

      The groups are our own derivation. A firm belongs with the company that surely has over half of its votes on 1
      June. Firms that share only a person are not joined, and a chain ends at a foreign owner.
  animals:
    heading: Animals
    text: >-
      A herd belongs to its keeper, or else its owner. Its size is that of 1 June, or of the year's last fetch. Species
      are never added.

      Antibiotics per 100 animals cover only the months with use, so the rate is higher than one over the whole year.
  production:
    heading: Harvest
    text: >-
      The harvest is a field's area times Statistics Denmark's average yield for its crop, year and region. Soil,
      organic farming and the farmer make no difference to it.
  privacy:
    heading: Privacy
    text: >-
      A personally owned firm is shown by its CVR number only, since its name and address may be a person's.

      The site holds no figure about a private home, and sets no cookies. Distances are worked out in your browser. The
      server can see only which parts of the map you load. A link that you share holds the place that you chose.
  asks:
    none: The site loads nothing from other servers.
    base_map: The base map comes from {host}, which can see where you look.
    addresses: What you type in the search box is sent to {host}, to find addresses.
  sources:
    heading: Sources and licences
    text: >-
      Where no licence is stated, ask the publisher before you pass the data on. The map is drawn by MapLibre, and the
      charts by Chart.js. The Danish text was written by a language model.
