# The texts that several pages share.
brand:
  denmark: Landbruget
  air_quality: Air quality
  charities: Charities
about:
  denmark: shows the authorities' figures on Danish farming, field by field and firm by firm.
  air_quality: shows what North Macedonia's stations have measured.
  charities: shows evaluations of US charities, with the source of each fact.
pages:
  front: Home
  place: Near you
  map: Map
  municipalities: Municipalities
  companies: Firms
  rankings: Rankings
  groups: Groups
  methods: Methods and sources
  downloads: Downloads
  health: Data health
  air: Measurements
  charities: Evaluations
frame:
  skip: Skip to the content
  menu: Main menu
  more: More pages
  other_language: Dansk
  synthetic: Synthetic data
  invented: Do not quote the figures.
  limited: Some maps were fetched only for {areas}, so totals and ranks cover only that area.
  needs_script: This page needs JavaScript.
  built: Updated {day} (data version {snapshot}).
state:
  loading: Loading …
  failed_title: Something went wrong
  failed: Some data could not be loaded.
  retry: Try again
  close: Close
  show_all: Show all {count}
  nothing: Nothing is published yet.
  no_fields: No field map is published yet.
value:
  unknown: unknown
  estimate: Estimate
  yes: yes
  no: no
  percent: "{words}%"
  at_least: at least {least}
  range: "{least} to {most}"
  about: about {words}
legend:
  under: Under {high}
  over: "{low} or more"
  unknown: Unknown
  lower_bounds: The colours show lower bounds.
  other_crops: Other crops
card:
  source: "Source: {publishers}, fetched {day}."
  calculated: Calculated by {site} on {day}.
  method: Method
  contents: Go to a section
  more: More at {site}
  take: Download and cite
  download: Download a spreadsheet (CSV)
  citation: Citation
  link: Link
  embed: Code to embed in an article
  copy: Copy
  copied: Copied
  selected: Selected
  no_marketing: Some firms may be protected against advertising, and must not be used for marketing. Their pages say so.
  empty_is_unknown: An empty cell is unknown, not zero.
columns:
  figure: Figure
  year: Year
  period: Period
  value: Value
  at_least: At least
  at_most: At most
  unit: Unit
  extract: Built on an extract
  source: Source
  fetched: Fetched
  licence: Licence
  code: Code
  municipality: Municipality
  cvr: CVR
  firm: Firm
  area: Area (ha)
  rank: No.
  part_year: Part of the year only
  protected: Protected against advertising
  field: Field
  distance: Distance (m)
  crop: Crop
  spraying: Spraying (estimate)
  load: Estimated load (B/ha)
  load_at_least: Estimated load, at least (B/ha)
  products: Estimated products
kinds:
  municipality: Municipality
  town: Town
  school: School
  day_care: Day care centre
  playground: Playground
  firm: Firm
  address: Address
  street: Street
  point: Coordinates
search:
  all: Town, school, municipality or firm
  all_and_addresses: Address, town, school or firm
  places: Town, postcode or school
  places_and_addresses: Address, town or school
  firms: Name or CVR number
  unnamed: "{kind} near {where}"
  searching: Searching …
  hits:
    one: "{count} result"
    other: "{count} results"
  more: Show more
  nothing: No results. A personally owned firm can be found only by its CVR number.
  no_places: No results. Try the nearest town, or pick the place on the map.
  addresses_failed: The address service does not answer.
  locate: Use my location
  locating: Finding your location …
  not_located: Your location could not be found. Search instead, or pick the place on the map.
facts:
  year: Year
  newest: Newest figures
  from: "Data: {sources}."
  over_time: Year by year
  part_year: part of the year only
  extract: an extract, so it may be too low
  extract_long: The figures rest on incomplete data, and may be too low.
  pale_bars: Pale bars are lower bounds
  rank: no. {place} of {firms}
  joint_rank: joint no. {place} of {firms}
  none_in_year: No figures for {year}.
  without_cvr: "{share} of the source's rows have no valid CVR number, and count for no firm."
field:
  title: "{crop}, {year}"
  year: "{year}"
  year_without: "{year} (no spraying data)"
  year_by_others: "{year} (Landbruget.dk's estimate)"
  by_others: >-
    This year is Landbruget.dk's estimate. It has only sprayed fields, and names no firms. A field that is absent may
    still have been sprayed.
  placed: "{share} of the year's reports could be placed on fields."
  no_crop: Unknown crop
  crop_code: Crop {code}
  product: Product no. {product}
  no_product: Unknown product
  firm: Farmed by
  area: Area
  organic: Organic
  organic_caveat: The estimate is no evidence that this organic field was sprayed.
  spraying: Spraying
  load: Load
  products: Products
  zones: Share of the field
  use:
    sprayed: Sprayed (est.)
    unsprayed: Reported none
    unknown: Unknown
  status:
    allocated: The firm reports its use by crop, and not by field. This is the field's share.
    partly_allocated: This is the field's share of the use on the crop that could be placed. There may have been more.
    reported_unsprayed: The firm reported that it used no pesticides.
    not_allocated: The firm's report could not be placed on this field.
    crop_not_reported: The firm reported use on other crops only.
    no_report: We have no report for the field. That does not mean that it was unsprayed.
    no_journals: We have no spray journals for this year, so the spraying is unknown.
    dataset: Landbruget.dk has spread the firm's use by crop over its fields.
  share:
    bnbo: Near a drinking water well (BNBO)
    bnbo_action: In BNBO that requires action
    bnbo_unreviewed: In BNBO not yet reviewed
    peat: On carbon-rich soil
    projects: In a water project
    groundwater: In a groundwater action area
