# The texts that several pages share.
brand:
  denmark: Landbruget
  air_quality: Luftkvalitet
  charities: Velgørenhed
about:
  denmark: viser myndighedernes tal om dansk landbrug, mark for mark og virksomhed for virksomhed.
  air_quality: viser målingerne fra Nordmakedoniens målestationer.
  charities: viser vurderinger af amerikanske velgørende organisationer.
pages:
  front: Forside
  place: Nær dig
  map: Kort
  municipalities: Kommuner
  companies: Firmaer
  rankings: Toplister
  groups: Koncerner
  methods: Metode og kilder
  downloads: Hent data
  health: Status for data
  air: Målinger
  charities: Vurderinger
frame:
  skip: Gå til indholdet
  menu: Hovedmenu
  more: Flere sider
  other_language: English
  synthetic: Opdigtede data
  invented: Tallene må ikke citeres.
  limited: Nogle kort er kun hentet for {areas}. Summer og placeringer dækker derfor kun det område.
  needs_script: Siden kræver JavaScript.
  built: Opdateret {day} (dataversion {snapshot}).
state:
  loading: Henter …
  failed_title: Noget gik galt
  failed: Nogle data kunne ikke hentes.
  retry: Prøv igen
  close: Luk
  show_all: Vis alle {count}
  nothing: Der er endnu ikke offentliggjort data.
  no_fields: Der er endnu ikke offentliggjort et markkort.
value:
  unknown: ukendt
  estimate: Skøn
  yes: ja
  no: nej
  percent: "{words}\u00a0%"
  at_least: mindst {least}
  range: "{least} til {most}"
  about: ca. {words}
legend:
  under: Under {high}
  over: "{low} eller mere"
  unknown: Ukendt
  lower_bounds: Farverne viser mindstetal.
  other_crops: Andre afgrøder
card:
  source: "Kilde: {publishers}, hentet {day}."
  calculated: Beregnet af {site} {day}.
  method: Metode
  contents: Gå til afsnit
  more: Se mere på {site}
  take: Hent og citér
  download: Hent som regneark (CSV)
  citation: Kildehenvisning
  link: Link
  embed: Kode til at indlejre i en artikel
  copy: Kopiér
  copied: Kopieret
  selected: Markeret
  no_marketing: Nogle virksomheder kan være reklamebeskyttede og må ikke bruges til markedsføring. Det står på deres side.
  empty_is_unknown: En tom celle betyder ukendt, ikke nul.
columns:
  figure: Opgørelse
  year: År
  period: Periode
  value: Værdi
  at_least: Mindst
  at_most: Højst
  unit: Enhed
  extract: Bygger på et udsnit
  source: Kilde
  fetched: Hentet
  licence: Licens
  code: Kommunekode
  municipality: Kommune
  cvr: CVR
  firm: Virksomhed
  area: Areal (ha)
  rank: Nr.
  part_year: Kun en del af året
  protected: Reklamebeskyttet
  field: Mark
  distance: Afstand (m)
  crop: Afgrøde
  spraying: Sprøjtning (skøn)
  load: Skønnet belastning (B/ha)
  load_at_least: Skønnet belastning, mindst (B/ha)
  products: Skønnede midler
kinds:
  municipality: Kommune
  town: By
  school: Skole
  day_care: Daginstitution
  playground: Legeplads
  firm: Virksomhed
  address: Adresse
  street: Vej
  point: Koordinater
search:
  all: By, skole, kommune eller firma
  all_and_addresses: Adresse, by, skole eller firma
  places: By, postnummer eller skole
  places_and_addresses: Adresse, by eller skole
  firms: Navn eller CVR-nummer
  unnamed: "{kind} ved {where}"
  searching: Søger …
  hits:
    one: "{count} resultat"
    other: "{count} resultater"
  more: Vis flere
  nothing: Ingen resultater. Personligt ejede virksomheder kan kun findes på CVR-nummer.
  no_places: Ingen resultater. Prøv den nærmeste by, eller vælg stedet på kortet.
  addresses_failed: Adressesøgningen svarer ikke.
  locate: Brug min position
  locating: Finder din position …
  not_located: Din position kunne ikke findes. Søg i stedet, eller vælg stedet på kortet.
facts:
  year: År
  newest: Nyeste tal
  from: "Data: {sources}."
  over_time: År for år
  part_year: kun en del af året
  extract: udsnit, kan være for lavt
  extract_long: Tallene bygger på ufuldstændige data og kan være for lave.
  pale_bars: Lyse søjler er mindstetal
  rank: nr. {place} af {firms}
  joint_rank: delt nr. {place} af {firms}
  none_in_year: Ingen tal for {year}.
  without_cvr: "{share} af kildens rækker har intet gyldigt CVR-nummer og tæller ikke med hos nogen virksomhed."
field:
  title: "{crop}, {year}"
  year: "{year}"
  year_without: "{year} (uden sprøjtedata)"
  year_by_others: "{year} (Landbruget.dk's skøn)"
  by_others: >-
    Dette år er Landbruget.dk's skøn. Det omfatter kun sprøjtede marker og nævner ingen virksomheder. En mark, der
    mangler, kan godt være sprøjtet.
  placed: "{share} af årets indberetninger kunne fordeles på marker."
  no_crop: Ukendt afgrøde
  crop_code: Afgrøde {code}
  product: Middel nr. {product}
  no_product: Ukendt middel
  firm: Dyrkes af
  area: Areal
  organic: Økologisk
  organic_caveat: Skønnet viser ikke, at denne økologiske mark er sprøjtet.
  spraying: Sprøjtning
  load: Belastning
  products: Antal midler
  zones: Andel af marken
  use:
    sprayed: Sprøjtet (skøn)
    unsprayed: Meldt usprøjtet
    unknown: Ukendt
  status:
    allocated: Virksomheden indberetter sit forbrug pr. afgrøde, ikke pr. mark. Dette er markens andel.
    partly_allocated: Dette er markens andel af det forbrug på afgrøden, som kunne fordeles. Det kan have været mere.
    reported_unsprayed: Virksomheden har indberettet, at den ikke brugte sprøjtemidler.
    not_allocated: Virksomhedens indberetning kunne ikke fordeles på denne mark.
    crop_not_reported: Virksomheden har kun indberettet forbrug på andre afgrøder.
    no_report: Vi har ingen indberetning for marken. Det betyder ikke, at den er usprøjtet.
    no_journals: Vi har ingen sprøjtejournaler for dette år, så sprøjtningen er ukendt.
    dataset: Landbruget.dk har fordelt virksomhedens forbrug pr. afgrøde på dens marker.
  share:
    bnbo: Ved drikkevandsboring (BNBO)
    bnbo_action: I BNBO, der kræver indsats
    bnbo_unreviewed: I BNBO, der ikke er gennemgået
    peat: På lavbundsjord
    projects: I vand- eller lavbundsprojekt
    groundwater: I indsatsområde for grundvand
