# Units, and wordings from gold. A key has # for each date or number, and the text has {0}, {1} and so on.
units:
  DKK: kr.
  t: ton
  ADD: doser
  ADD per 100 animals a day: pr. 100 dyr om dagen
  t CO2e: ton CO₂e
  t N: ton N
  intakes: ""
  tablets: stk.
  unknown currency: (ukendt valuta)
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
  "Crop #": Afgrøde {0}
  "Species #": Dyreart {0}
periods:
  "#": "{0}"
  "# to #": "{0} til {1}"
  "to #": til {0}
  "# fields, latest zones": marker i {0}, nyeste zoner
  "# fields, latest cadastre": marker i {0}, nyeste matrikel
  "#, estimated from average yields": "{0}, skønnet ud fra gennemsnit"
  "#; EU payments from # to #": "{0} (EU-støtte {1} til {2})"
  "#; the period differs by firm": "{0}, perioden afhænger af virksomheden"
  "the account of #": gødningsregnskab {0}
  "the plan for #": gødningsplan {0}
  "aid for #": støtte for {0}
  all that is listed: alt, der er registreret
  entries without a year: posteringer uden årstal
  over the life of its projects: hele projekternes løbetid
  "as last fetched in #": som senest hentet i {0}
  "quarter # of #": "{0}. kvartal {1}"
rules:
  accounts in DKK: regnskaber i kroner
  "farms over # ha": landbrug over {0} ha
  "at least # ha treated": mindst {0} ha behandlet
  "accounts for at least # ha": gødningsregnskaber for mindst {0} ha
doubts:
  area_far_above_fields: arealet er mindst 20 gange det, virksomheden har anmeldt
  area_far_above_other_rows: arealet er mindst 20 gange virksomhedens øvrige for afgrøden
  area_above_any_farm: arealet med én afgrøde er over 10.000 ha
  dose_far_above_usual: dosen er mindst 20 gange den sædvanlige
  dose_high_and_unconfirmed: dosen er mindst 100 kg eller liter pr. hektar
  dose_far_below_usual: dosen er urimeligt lav
  area_above_any_field: én mark er over 1.000 ha
  negative_area: arealet er negativt
  area_far_above_field: det medregnede areal er mindst 20 gange markens
  nitrogen_far_above_usual: der er mindst 4.000 kg kvælstof pr. hektar
  second_account: virksomheden har et andet regnskab for samme år
  amount_far_above_usual: præmien er mindst 20.000 kr. pr. dyr
  animals_above_any_farm: den gælder over 100.000 dyr
  amount_far_above_ceiling: beløbet er mindst 20 gange loftet
  amount_above_any_grant: ét tilskud er på mindst 500 mio. kr.
  doses_far_above_animals: doserne rækker til at behandle hvert dyr to gange om dagen
  permits_above_any_farm: der er mindst 1.000 tilladelser til én nationalitet
  decisions_far_above_usual: der er mindst 100 afgørelser om ét problem på én dag
  outline_far_above_declared: en mark er tegnet mindst 20 gange større end anmeldt
  impossible_herd: en besætning er umuligt stor eller negativ
  impossible_transport: én transport er på mindst 20.000 grise eller negativ
