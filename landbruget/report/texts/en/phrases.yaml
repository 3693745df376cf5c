# Units, and wordings from gold. A key has # for each date or number, and the text has {0}, {1} and so on.
units:
  DKK: DKK
  t: t
  ADD: doses
  ADD per 100 animals a day: per 100 animals a day
  t CO2e: t CO₂e
  t N: t N
  intakes: ""
  tablets: tablets
  unknown currency: (unknown currency)
  decisions: ""
  fields: ""
  firms: ""
  full-time jobs: ""
  head: ""
  injuries: ""
  journal rows: ""
  municipalities: ""
  permits: ""
  persons: ""
  projects: ""
  properties: ""
  records: ""
  sites: ""
subjects:
  "Crop #": Crop {0}
  "Species #": Species {0}
periods:
  "#": "{0}"
  "# to #": "{0} to {1}"
  "to #": to {0}
  "# fields, latest zones": fields of {0}, latest zones
  "# fields, latest cadastre": fields of {0}, latest cadastre
  "#, estimated from average yields": "{0}, estimated from average yields"
  "#; EU payments from # to #": "{0} (EU payments from {1} to {2})"
  "#; the period differs by firm": "{0}, and the period differs by firm"
  "the account of #": the account of {0}
  "the plan for #": the plan for {0}
  "aid for #": aid for {0}
  all that is listed: all that is listed
  entries without a year: entries without a year
  over the life of its projects: over the life of its projects
  "as last fetched in #": as last fetched in {0}
  "quarter # of #": quarter {0} of {1}
rules:
  accounts in DKK: accounts in DKK
  "farms over # ha": farms over {0} ha
  "at least # ha treated": at least {0} ha treated
  "accounts for at least # ha": accounts for at least {0} ha
doubts:
  area_far_above_fields: the area is 20 times or more what the firm declared
  area_far_above_other_rows: the area is 20 times or more that of the firm's other rows for the crop
  area_above_any_farm: the area of one crop is over 10,000 ha
  dose_far_above_usual: the dose is 20 times or more the usual one
  dose_high_and_unconfirmed: the dose is 100 kg or litres a hectare or more
  dose_far_below_usual: the dose is far too low
  area_above_any_field: one field is over 1,000 ha
  negative_area: the area is below zero
  area_far_above_field: the area that counts is 20 times or more the field's
  nitrogen_far_above_usual: it is 4,000 kg of nitrogen a hectare or more
  second_account: the firm has another account for the year
  amount_far_above_usual: the premium is 20,000 DKK an animal or more
  animals_above_any_farm: it is for over 100,000 animals
  amount_far_above_ceiling: the amount is 20 times or more the ceiling
  amount_above_any_grant: one grant is 500 million DKK or more
  doses_far_above_animals: the doses would treat every animal twice a day
  permits_above_any_farm: it is 1,000 permits or more for one nationality
  decisions_far_above_usual: it is 100 decisions or more on one problem in one day
  outline_far_above_declared: a field's outline is 20 times or more its declared area
  impossible_herd: a herd is impossibly large, or below zero
  impossible_transport: one transport is of 20,000 pigs or more, or below zero
