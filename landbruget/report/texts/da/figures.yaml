# The names of figures, sections and sources. English takes those that are declared in Python from there.
sections:
  Land: Jord
  Land use: Afgrøder
  Production: Skønnet høst
  Environment: Miljø
  Fertiliser: Gødning
  Pesticides: Sprøjtemidler
  Animals: Dyr
  Subsidies: Støtte
  Accounts: Regnskab
  Workers: Ansatte og arbejdsmiljø
  Farmland: Landbrugsjord
  Largest crops: De største afgrøder
  Estimated spraying: Sprøjtning (skøn)
  Estimate by others: Sprøjtning (Landbruget.dk's skøn)
  Fields in zones: Økologi, drikkevand og lavbund
  Groundwater: Pesticider i grundvandet
  Greenhouse gases: Drivhusgasser (skøn)
  Leaching: Udvaskning af kvælstof (skøn)
caveats:
  Production: Areal gange egnens gennemsnitlige udbytte. Det er ikke virksomhedens faktiske høst.
  Pesticides: >-
    Virksomhedens egne indberetninger. Belastning (B) vejer mængden efter, hvor skadeligt midlet er. Der er ikke taget
    højde for afgrøden.
  Estimated spraying: >-
    Kun det forbrug, der kunne fordeles på marker, tæller med. Forskelle mellem år og kommuner kan derfor skyldes, hvor
    meget vi kender.
  Estimate by others: >-
    For år, hvor vi ikke selv har sprøjtejournaler. Kun det forbrug, der kunne fordeles på marker, tæller med, og
    andelen skifter fra år til år.
  Fields in zones: En mark tæller med i den kommune, hvor det meste af den ligger.
  Largest crops: De afgrøder, der i mindst ét år har været blandt kommunens otte største.
  Groundwater: >-
    Boringerne er ikke et tilfældigt udvalg, og få prøver giver store udsving. Et fund viser ikke, hvor stoffet stammer
    fra, eller hvad der er i drikkevandet.
  Greenhouse gases: >-
    Landsgennemsnit ganget med areal, dyr og gødning. Tallene er ikke målt og viser ikke, hvor godt et landbrug drives.
  Leaching: >-
    Et modelskøn for det, der forlader rodzonen, og ikke for det, der når vandløb og boringer. Det bygger på mange
    antagelser, kan være for højt og dækker kun en del af jorden.
figures:
  area_ha: Dyrket areal
  fields: Marker
  municipalities: Kommuner, den har jord i
  properties: Ejendomme, den dyrker
  organic_ha: Økologisk areal
  organic_percent: Økologisk andel
  crop_area_ha: areal
  estimated_area_ha: Areal med et skøn
  cereals_t: Korn i alt
  production_t: høst
  straw_t: halm
  bnbo_ha: Ved drikkevandsboringer (BNBO)
  bnbo_action_required_ha: I BNBO, der kræver indsats
  bnbo_not_reviewed_ha: I BNBO, der ikke er gennemgået
  bnbo_unknown_status_ha: I BNBO med ukendt status
  bnbo_completed_ha: I BNBO med gennemført indsats
  wetland_ha: På lavbundsjord
  wetland_in_project_ha: På lavbundsjord i et vandprojekt
  wetland_outside_project_ha: På lavbundsjord uden for vandprojekter
  groundwater_action_ha: I indsatsområder for grundvand
  groundwater_catchment_ha: I vandværkers indvindingsoplande
  supervised_sites: Steder under miljøtilsyn
  environmental_inspections: Miljøtilsyn
  environmental_enforcements: Håndhævelser
  environmental_decisions: Tilladelser og andre afgørelser
  water_projects: Vandprojekter og forundersøgelser, der nævner den
  small_biotope_ha: Anmeldte småbiotoper
  nitrogen_used_kg_n: Forbrug af kvælstof
  nitrogen_quota_kg_n: Kvælstofkvote
  manure_kg_n: Kvælstof i brugt husdyrgødning
  mineral_kg_n: Kvælstof i handelsgødning
  account_area_ha: Areal i gødningsregnskabet
  nitrogen_kg_n_per_ha: Forbrug af kvælstof pr. hektar
  planned_area_ha: Areal i gødningsplanen
  planned_quota_kg_n: Markernes kvælstofkvote
  catch_crop_declared_ha: Areal i indberetningen af efterafgrøder
  catch_crop_ha: Anmeldt som efterafgrøder
  catch_crop_converted_ha: Det hele omregnet til efterafgrøder
  pesticide_treated_area_ha: Behandlet areal
  pesticide_product_kg: Brugte midler, opgjort i vægt
  pesticide_product_l: Brugte midler, opgjort i rumfang
  pesticide_doubtful_rows: Tvivlsomme indberetninger, udeladt
  pesticide_active_ingredient_kg: Aktivstoffer
  pesticide_pfas_kg: Aktivstoffer på PFAS-listen
  pesticide_glyphosate_kg: Glyphosat
  pesticide_diquat_kg: Diquat
  pesticide_load: Pesticidbelastning
  pesticide_load_per_ha: Pesticidbelastning pr. behandlet hektar
  pesticide_pfas_load_per_ha: Belastning fra PFAS-midler pr. behandlet hektar
  pesticide_glyphosate_load_per_ha: Belastning fra glyphosatmidler pr. behandlet hektar
  pesticide_diquat_load_per_ha: Belastning fra diquatmidler pr. behandlet hektar
  pesticide_rows_after_deadline: Anvendelser indberettet efter en frist (ikke efterprøvet)
  pesticide_rows_cannot_tell: Anvendelser, som registrets datoer ikke kan afgøre
  livestock_sites: Steder med husdyr
  animals: antal dyr
  pig_animals: Grise
  pig_animal_doses: "Grise: doser antibiotika"
  pig_add_per_100_animal_days: "Grise: antibiotika i måneder med forbrug"
  pig_antibiotic_sites: "Grise: steder med kendt forbrug"
  pig_animals_sent: Grise sendt levende, også til egne steder
  cattle_animals: Kvæg
  cattle_animal_doses: "Kvæg: doser antibiotika"
  cattle_add_per_100_animal_days: "Kvæg: antibiotika i måneder med forbrug"
  cattle_antibiotic_sites: "Kvæg: steder med kendt forbrug"
  cattle_animals_sent: Kvæg sendt levende, også til egne steder
  support_dkk: Udbetalt støtte i alt
  basic_payment_ha: Berettiget til grundbetaling
  biovp_eligible_ha: Berettiget til varieret planteproduktion
  biobob_eligible_ha: Berettiget til biodiversitet og bæredygtighed
  bioema_eligible_ha: Berettiget til ekstensivering med slæt
  bioems_eligible_ha: Berettiget til miljø- og klimavenligt græs
  biooeabasis_eligible_ha: Berettiget til økologisk arealstøtte
  biooeafb_eligible_ha: Berettiget til økologitillæg for frugt og bær
  biooeaom_eligible_ha: Berettiget til økologitillæg for omlægning
  biooeareduk_eligible_ha: Berettiget til økologitillæg for mindre kvælstof
  oestoette_eligible_ha: Berettiget til ø-støtte
  stivekartof_eligible_ha: Berettiget til støtte til stivelseskartofler
  organic_commitment_ha: Tilsagn om økologisk drift
  grassland_commitment_ha: Tilsagn om afgræsning eller slæt
  environmental_commitment_ha: Tilsagn under andre ordninger
  slaughter_premium_dkk: Udbetalte slagtepræmier
  slaughter_premium_animals: Dyr med slagtepræmie
  de_minimis_paid_dkk: Udbetalt de minimis-støtte, fratrukket krav
  de_minimis_net_dkk: Saldo for de minimis-posteringer
  de_minimis_undated_dkk: Saldo for andre de minimis-posteringer
  project_grants_granted_dkk: Bevilgede projekttilskud
  project_grants_lapsed_dkk: Bortfaldne projekttilskud
  project_grants_dkk: Udbetalte projekttilskud
  project_grants_granted_so_far_dkk: Andre bevilgede projekttilskud
  project_grants_lapsed_so_far_dkk: Andre bortfaldne projekttilskud
  project_grants_so_far_dkk: Andre udbetalte projekttilskud
  revenue: Omsætning
  gross_profit: Bruttofortjeneste
  profit: Årets resultat
  equity: Egenkapital
  assets: Aktiver
  employees: Ansatte
  full_time_equivalents: Årsværk
  work_permits: Arbejdstilladelser
  injuries: Anmeldte arbejdsulykker
  work_decisions: Afgørelser fra Arbejdstilsynet
  immediate_orders: Strakspåbud
  work_decisions_appealed: Påklagede afgørelser
  farmed_ha: Landbrugsjord
  farmed_percent: Landbrugets andel af arealet
  companies: Virksomheder med jord her
  estimated_load_per_ha: Skønnet pesticidbelastning pr. hektar
  estimated_active_ingredient_kg: Skønnet forbrug af aktivstoffer
  estimated_pfas_kg: Skønnet forbrug af PFAS-aktivstoffer
  estimated_glyphosate_kg: Skønnet forbrug af glyphosat
  known_use_percent: Andel af jorden med kendt sprøjtning
  forest_wanted_ha: Hvor kommunen ønsker ny skov
  intakes_above_percent: Andel af undersøgte indtag over grænseværdien
  intakes: Undersøgte indtag i boringer
  intakes_above_limit: Indtag over 0,1 µg/l
  supply_intakes: Undersøgte indtag hos vandforsyninger
  supply_intakes_above_limit: Vandforsyningers indtag over 0,1 µg/l
  peat_co2e_t: Drivhusgasser fra lavbundsjord
  livestock_co2e_t: Drivhusgasser fra husdyr
  fertiliser_co2e_t: Drivhusgasser fra gødning
  leached_kg_n_per_ha: Skønnet udvaskning pr. hektar
  leached_t_n: Udvaskning fra den jord, skønnet dækker
  leaching_covered_percent: Andel af jorden, som skønnet dækker
  others_load_per_ha: Belastning pr. sprøjtet hektar (Landbruget.dk)
  others_sprayed_ha: Sprøjtet areal (Landbruget.dk)
  others_placed_percent: Andel af landets indberetninger, der er fordelt
sources:
  afforestation: Skovrejsningsområder i kommuneplanerne
  animal_exports: Eksport af levende dyr
  area_subsidies: Arealstøtte pr. mark
  bnbo: Boringsnære beskyttelsesområder (BNBO)
  boreholes: Boringer og deres seneste analyser (Jupiter)
  buildings: Bygninger (BBR og GeoDanmark)
  cadastre: Matriklen
  cap_payments: Modtagere af EU's landbrugsstøtte
  catch_crops: Efterafgrøder
  chr: Husdyrregistret (CHR) og VetStat
  climate: Daglige klimadata
  companies: CVR og årsrapporter
  dagi: Administrative grænser (DAGI)
  de_minimis: De minimis-støtte
  environmental_permits: Miljøgodkendelser og tilsyn (DMA)
  farm_analyses: Jordbrugsanalyser
  fertiliser_accounts: Gødningsregnskaber
  field_blocks: Markblokke
  field_plans: Markplaner med gødningsdata
  fields: Markkort
  groundwater_pesticides: Pesticider og PFAS i grundvand (doi:10.22008/FK2/IHVDXL)
  groundwater_zones: Indsatsområder og indvindingsoplande (GRUKOS)
  organic_areas: Økologiske arealer
  pesticide_dataset: Pesticides on 2.7 Million Danish Fields (et skøn, https://zenodo.org/records/21072130)
  pesticide_products: Bekæmpelsesmiddeldatabasen (BMD)
  playgrounds: Legepladser og andre friluftsfaciliteter (GeoFA)
  project_grants: Projekttilskud
  slaughter_premiums: Slagtepræmier
  small_biotopes: Småbiotoper
  soil_types: Jordbundstyper
  spf_health: Sundhedsstatus for grisebesætninger (SPF)
  spray_journals: Sprøjtejournaler
  statistics: Høststatistik (Statistikbanken)
  subsidy_commitments: Tilsagn om økologi, pleje af græs og miljø
  surface_water_chemistry: Vandkemi i vandløb og søer (Kemidata)
  svineflytning: Flytninger af grise
  tail_docking: Kontrol af halekupering
  water_projects: Vand- og lavbundsprojekter
  water_typology: Søer, kystvande og vandløb i vandområdeplanerne (VP3)
  welfare_focus_areas: Indsatsområder for dyrevelfærd
  wetlands: Kulstofrige lavbundsjorder (Kulstof 2022)
  work_inspections: Arbejdstilsynets afgørelser
  work_permits: Arbejdstilladelser i landbruget
  worker_injuries: Arbejdsulykker
publishers:
  Styrelsen for Grøn Arealomlægning og Vandmiljø (formerly Landbrugsstyrelsen): Styrelsen for Grøn Arealomlægning og Vandmiljø
  The BBR register and GeoDanmark, through Datafordeler: BBR og GeoDanmark
  Geodatastyrelsen, through Datafordeler: Geodatastyrelsen
  Klimadatastyrelsen, through Datafordeler: Klimadatastyrelsen
  Fødevarestyrelsen, through CGI: Fødevarestyrelsen
  SPF-Sundhedsstyringen, an industry scheme: SPF-Sundhedsstyringen (en brancheordning)
  The agricultural agency, Miljøstyrelsen, Danmarks Miljøportal and Naturstyrelsen: >-
    Styrelsen for Grøn Arealomlægning og Vandmiljø, Miljøstyrelsen, Danmarks Miljøportal og Naturstyrelsen
licences:
  unknown: Ikke oplyst
  free reuse with attribution: Fri brug med kildeangivelse
