# The texts of single pages.
front:
  title: What happens on the fields around you?
  lead: See what is grown and sprayed near your home or your child's school, and who farms the land.
  open_map: Open the map
  country: The country in figures
  extract: The loaded extract in figures
  fields: Fields
  farmed: Farmland
  main_crop: Largest crop
  of_the_area: "{share} of the area in {year}"
  firms: Firms
  firms_note: named by the sources, in any year
  doors:
    map:
      title: The map
      text: Every field, with its crop, its spraying and the wells nearby.
    municipalities:
      title: Your municipality
      text: See the trend, and compare it with the rest of the country.
    companies:
      title: Firms
      text: Land, animals, support and owners, year by year.
    rankings:
      title: Rankings
      text: Who has most land, and who gets most support?
  about: About the figures
  about_text: >-
    The figures come from public registers and from farmers' own reports. We have joined them, so that they can be seen
    by place and by firm.

    No public register says what was sprayed on a single field. Those figures are estimates, and are marked so. Where we
    do not know, it says “unknown”, and never zero.

    Every table, chart and map can be downloaded, cited and embedded in an article.
  methods: Read how the figures are made
  fresh: How fresh are the figures?
  fresh_note: Some sources come out years after the year that they cover.
  newest: Newest period
  all_sources: See the state of every source
place:
  title: The fields near you
  lead: Choose a place, and see what is grown and sprayed around it.
  pick: Pick on the map
  private: The distances are worked out in your browser. We do not store the place that you choose.
  another: Choose another place
  chosen: The chosen place
  subject: "{name}, within {distance}"
  period: Fields of {year}, spraying from {period}
  within: Within
  found:
    one: In {year} there was {count} field within {distance}.
    other: In {year} there were {count} fields within {distance}.
  found_by_others:
    one: The estimate for {year} has {count} sprayed field within {distance}.
    other: The estimate for {year} has {count} sprayed fields within {distance}.
  none: The map of {year} has no fields within {distance}.
  farther: Choose a larger distance to see more.
  incomplete: The year's field map does not cover the whole country, so there may be more fields here.
  count:
    sprayed: Sprayed (estimate)
    unsprayed: Reported unsprayed
    unknown: Spraying unknown
  nearest: Nearest sprayed
  sketch: Around the place
  circle: The circle is {distance} from the place, and north is up.
  caveat: The spraying is an estimate from the firm's whole use on the crop. It does not say that anything reached the place.
  fields: The fields, nearest first
  field_on_map: See the field on the map
  on_map: See the large map
  products: Pesticides (estimate)
  products_note: The products that the firms reported for the fields' crops.
  product: Product
  on_fields: Fields
  nearest_m: Nearest (m)
map:
  colour_by: Colour the fields by
  zones: Show zones
  partial: an extract only
  incomplete: The year's field map does not cover the whole country. Empty land may still have fields.
  unknown: This is unknown for every field of {year}.
  firm:
    one: "In black: {count} field in {year} of"
    other: "In black: {count} fields in {year} of"
  clear: Clear
  near: See the fields around this place
  list: The fields at the map's centre, as a list
  no_fields: There are no fields at the map's centre. Search for a place, or move the map with the arrow keys.
  hint_far: Each square sums up its fields. Zoom in.
  hint_close: Choose a field or a place.
  tiles_failed: A part of the map could not be loaded, so fields or zones are missing.
  base_failed: The base map could not be loaded.
  needs_webgl: The map needs WebGL, which your browser has turned off. The page “Near you” works without it.
  canvas: Map of fields
  zoom_in: Zoom in
  zoom_out: Zoom out
  two_fingers: Move the map with two fingers
  ctrl_scroll: Hold Ctrl and scroll to zoom
  cmd_scroll: Hold ⌘ and scroll to zoom
measures:
  crop:
    label: Crop
    title: What the fields grow
    note: The crop declared for area support, under the agency's Danish name.
  load:
    label: Spraying
    title: Pesticide load
    note: >-
      Load (B) weighs the quantity by how harmful the product is. Use is reported by crop, so each field's share is an
      estimate.
    zero: None
  bnbo:
    label: Wells
    title: Fields near drinking water wells
    note: >-
      The share of each field that lies in a well protection zone (BNBO), whether or not it requires action. The zones
      are the latest.
    zero: Outside the zones
  peat:
    label: Peat
    title: Fields on peat soil
    note: The share of each field that lies on carbon-rich lowland soil, by the latest map.
    zero: No peat
zones:
  bnbo: Well protection zones (BNBO)
  wetlands: Carbon-rich lowland soil
  water_projects: Water and lowland projects
municipalities:
  title: Farming in the municipalities
  lead: Compare the municipalities, or go to your own.
  none: The municipalities' borders are not loaded yet.
  not_found: No municipality has that code.
  go_to: Go to a municipality
  choose: Choose one
  compare: Compare
  map_of: "Map of the municipalities: {title}"
  all: All municipalities
  about: The figures are for the land in the municipality, wherever the firm that farms it is registered.
  where: Where {name} lies
  on_map: See the map
  no_figures: We have no figures for this municipality.
  firms: Who farms most land here
  land_here: Land here
  without_cvr: "{share} of the land has no valid CVR number."
  sites:
    title: Spraying near children (estimate)
    note: >-
      Fields within 500 m, measured from the edge of the grounds where that is known. A dash means that we know of no
      sprayed field so near.
    site: Site
    nearest: Nearest (m)
    sprayed: Sprayed
    unknown: Unknown
firm:
  title: Find a firm
  lead: Every firm that the sources name, with the largest farms first.
  groups: See also the groups.
  none: No firm is published yet.
  not_found: No source names a firm with that number.
  all: All firms
  ended: ended {day}
  status: "Status: {status}"
  registered: Registered in {name}
  withheld: The name and address are withheld, since they may be a person's.
  not_fetched: The company register's entry has not been fetched.
  protected: The firm is protected against advertising. Do not use this for marketing, and tell whoever you pass it on to.
  protection_unknown: It is unknown whether the firm is protected against advertising.
  on_map: See its fields
  group: Its group in {year}
  doubtful:
    one: "{count} row is left out because it cannot be true: {reasons}."
    other: "{count} rows are left out because they cannot be true: {reasons}."
  absent_is_unknown: A figure that is not shown is unknown, not zero.
  no_figures: No source has figures for this firm.
owners:
  title: Owners
  note: Legal owners of at least 5%. The register gives a share only as a band.
  persons:
    one: "{count} owner is a person, and is not named here."
    other: "{count} owners are persons, and are not named here."
  owner: Owner
  capital: Capital
  votes: Votes
  from: from {day}
  to: to {day}
support:
  title: Support by scheme
  note: Paid, net of what was claimed back. Support is not profit, and the recipient may have passed it on.
  scheme: Scheme
  granted: Granted (DKK)
  paid: Paid
  of_granted: granted {words}
  undated: Undated
  has_eu_list: The year's EU list is loaded
  lacks_eu_list: We lack the year's list of EU payments, so most support is missing.
  schemes:
    Other EU measures: Other EU measures
    Slaughter premium: Slaughter premium
    Other de minimis aid: Other de minimis aid
    Other project grants: Other project grants
groups:
  lead: Firms in which one company has most of the votes, added together.
  caveat: >-
    A group is derived from the register of owners, and may be larger than shown. Each firm counts in full, whatever
    share the group owns.
  none: We know of no group with land.
  not_found: We know of no group that is headed by that number.
  largest: The groups with most land
  all: All groups
  name: The group of {name}
  group: Group
  firms: Firms
  head: See the parent firm
  members: The group's firms
  on: Ownership on 1 June {year}
  parent: Owned by (CVR)
  owned_by: Owned by {name}
  is_head: The head of the group
rankings:
  title: Rankings
  lead: The firms with the highest figures. A high figure often shows only that a firm is large.
  none: No ranking is published yet.
  by: Ranked by
  in: Registered in
  country: The whole country
  loaded: The loaded extract
  extract: The list rests on an extract, so its ranks are not national.
  none_here: No firms here. None on this list is registered in the municipality.
  none_above_zero: No firm has a value above zero that can be compared.
  no_data: We have this figure for no firm in {year}.
  shown: The list shows {count} of {all}.
  ranked:
    one: In all, {count} firm is ranked.
    other: In all, {count} firms are ranked.
  registered: The municipality is where the firm is registered now. Its land may lie elsewhere.
  unplaced:
    one: "{count} firm has no known municipality."
    other: "{count} firms have no known municipality."
  left_out:
    list: "Left out: {reasons}."
    none: None is left out.
    at_most_zero: "{count} at zero or less"
    too_small: "{count} below the minimum size"
    doubtful: "{count} with a row that cannot be true"
    unknown: "{count} whose figure is wholly or partly unknown"
    in_range: "{count} with only a range"
    other_currency: "{count} with accounts in another currency"
downloads:
  title: Download the data
  lead: Whole tables, with each column explained. The largest are Parquet files, which R, Python and DuckDB can open.
  rows:
    one: "{count} row"
    other: "{count} rows"
  terms: Name the sources when you use the figures. Firms that are protected against advertising must not be used for marketing.
  licences: See the sources and licences.
  tables:
    land_by_municipality:
      title: Municipalities
      text: Farmland, crops and estimated spraying by year.
    companies:
      title: Firms
      text: CVR number, name, industry and municipality.
    company_profiles:
      title: The firms' figures
      text: Land, animals, spraying, fertiliser and accounts by firm and year.
    company_support:
      title: Support
      text: Granted and paid, by firm, year and scheme.
    company_owners:
      title: Owners
      text: The companies that own a firm, or have owned it.
    group_profiles:
      title: Groups
      text: Land, animals, support and spraying by group and year.
    rankings:
      title: Rankings
      text: Every rank in every list.
    pesticide_coverage:
      title: Coverage of the spraying estimate
      text: How much of the reported use could be placed on fields.
    emissions_by_municipality:
      title: Greenhouse gases
      text: Estimates for peat, livestock and fertiliser, by municipality and year.
    leaching_by_municipality:
      title: Nitrogen leaching
      text: Model estimates by municipality and year, with their coverage and assumptions.
    groundwater_findings:
      title: Findings in groundwater
      text: Pesticides above the limit, by municipality and year.
    waterworks_findings:
      title: Findings at waterworks
      text: The latest analysis, by municipality and substance.
    surface_water_findings:
      title: Findings in streams and lakes
      text: Results by municipality, year and substance.
    childrens_site_drift:
      title: Spraying near children
      text: Estimates for the fields around schools, day care centres and playgrounds.
health:
  lead: How old each table is, what was left out of it, and what has changed in the last week.
  current: Source tables up to date
  of: "{count} of {all}"
  absent: "{count} never fetched"
  source_rows: Rows from the sources
  rejected: Rejected rows
  failures: Failures in the latest runs
  failed: "Failed: {names}. The last good data still stands."
  files:
    one: "{count} file that was not loaded"
    other: "{count} files that were not loaded"
  sources: From the sources
  analyses: Built from them
  table: Table
  state: State
  rows: Rows
  fetched: Fetched
  oldest_input: Oldest input
  changes: Changes in the last week
  added: Added
  removed: Removed
  changed: Changed
  unchanged: No table has changed.
  new:
    one: "{count} table is new this week, so all its rows count as added."
    other: "{count} tables are new this week, so all their rows count as added."
  no_rejects: No row was rejected.
  over_time: Rows over time
  all_tables: All source tables
  coverage:
    complete: complete
    mixed: partly complete
    extract: extract
  states:
    fresh: fresh
    built: built
    static: static
    due: due
    held: held
    waiting: waiting
    absent: not fetched
    failed: failed
