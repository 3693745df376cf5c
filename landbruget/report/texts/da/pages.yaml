# The texts of single pages.
front:
  title: Hvad sker der på markerne omkring dig?
  lead: Se, hvad der dyrkes og sprøjtes nær dit hjem eller dit barns skole, og hvem der driver jorden.
  open_map: Åbn kortet
  country: Landet i tal
  extract: Det indlæste udsnit i tal
  fields: Marker
  farmed: Landbrugsjord
  main_crop: Største afgrøde
  of_the_area: "{share} af arealet i {year}"
  firms: Virksomheder
  firms_note: nævnt i kilderne, alle år
  doors:
    map:
      title: Kortet
      text: Hver mark med afgrøde, sprøjtning og drikkevandsboringer.
    municipalities:
      title: Din kommune
      text: Se udviklingen, og sammenlign med resten af landet.
    companies:
      title: Virksomheder
      text: Jord, dyr, støtte og ejere, år for år.
    rankings:
      title: Toplister
      text: Hvem har mest jord, og hvem får mest støtte?
  about: Om tallene
  about_text: >-
    Tallene kommer fra offentlige registre og fra landmændenes egne indberetninger. Vi har samlet dem, så de kan ses pr.
    sted og pr. virksomhed.

    Ingen registrerer offentligt, hvad der er sprøjtet på den enkelte mark. De tal er derfor skøn, og de er mærket
    sådan. Hvor vi ikke ved noget, står der »ukendt«, aldrig nul.

    Alle tabeller, grafer og kort kan hentes, citeres og indlejres i en artikel.
  methods: Læs, hvordan tallene er lavet
  fresh: Hvor nye er tallene?
  fresh_note: Nogle kilder udkommer flere år efter det år, de handler om.
  newest: Nyeste periode
  all_sources: Se status for alle kilder
place:
  title: Markerne nær dig
  lead: Vælg et sted, og se, hvad der dyrkes og sprøjtes omkring det.
  pick: Vælg på kortet
  private: Afstandene regnes ud i din browser. Vi gemmer ikke det sted, du vælger.
  another: Vælg et andet sted
  chosen: Det valgte sted
  subject: "{name}, inden for {distance}"
  period: Marker i {year}, sprøjtning {period}
  within: Inden for
  found:
    one: I {year} lå der {count} mark inden for {distance}.
    other: I {year} lå der {count} marker inden for {distance}.
  found_by_others:
    one: Skønnet for {year} har {count} sprøjtet mark inden for {distance}.
    other: Skønnet for {year} har {count} sprøjtede marker inden for {distance}.
  none: Kortet for {year} har ingen marker inden for {distance}.
  farther: Vælg en større afstand for at se flere.
  incomplete: Årets markkort dækker ikke hele landet, så der kan ligge flere marker her.
  count:
    sprayed: Sprøjtet (skøn)
    unsprayed: Meldt usprøjtet
    unknown: Sprøjtning ukendt
  nearest: Nærmeste sprøjtede
  sketch: Omkring stedet
  circle: Cirklen ligger {distance} fra stedet, og nord er opad.
  caveat: >-
    Sprøjtningen er et skøn ud fra virksomhedens samlede forbrug på afgrøden. Det siger ikke, om noget er nået frem til
    stedet.
  fields: Markerne, nærmeste først
  field_on_map: Se marken på kortet
  on_map: Se på det store kort
  products: Sprøjtemidler (skøn)
  products_note: De midler, som virksomhederne har indberettet for markernes afgrøder.
  product: Middel
  on_fields: Marker
  nearest_m: Nærmeste (m)
map:
  colour_by: Farv markerne efter
  zones: Vis zoner
  partial: kun et udsnit
  incomplete: Årets markkort dækker ikke hele landet. Tomme områder kan godt have marker.
  unknown: Dette er ukendt for alle marker i {year}.
  firm:
    one: "Med sort: {count} mark i {year} hos"
    other: "Med sort: {count} marker i {year} hos"
  clear: Fjern
  near: Se markerne omkring stedet
  list: Markerne midt på kortet som liste
  no_fields: Der er ingen marker midt på kortet. Søg efter et sted, eller flyt kortet med piletasterne.
  hint_far: Hver firkant samler flere marker. Zoom ind.
  hint_close: Vælg en mark eller et sted.
  tiles_failed: En del af kortet kunne ikke hentes, så der mangler marker eller zoner.
  base_failed: Baggrundskortet kunne ikke hentes.
  needs_webgl: Kortet kræver WebGL, som er slået fra i din browser. Siden »Nær dig« virker uden.
  canvas: Kort over marker
  zoom_in: Zoom ind
  zoom_out: Zoom ud
  two_fingers: Flyt kortet med to fingre
  ctrl_scroll: Hold Ctrl nede, og rul for at zoome
  cmd_scroll: Hold ⌘ nede, og rul for at zoome
measures:
  crop:
    label: Afgrøde
    title: Det dyrkes på markerne
    note: Den afgrøde, der er oplyst i ansøgningen om landbrugsstøtte.
  load:
    label: Sprøjtning
    title: Belastning fra sprøjtemidler
    note: >-
      Belastning (B) vejer mængden efter, hvor skadeligt midlet er. Forbruget indberettes pr. afgrøde, så markens andel
      er et skøn.
    zero: Ingen
  bnbo:
    label: Boringer
    title: Marker ved drikkevandsboringer
    note: >-
      Den del af marken, der ligger i et boringsnært beskyttelsesområde (BNBO), uanset om det kræver indsats. Zonerne er
      de nyeste.
    zero: Uden for BNBO
  peat:
    label: Lavbund
    title: Marker på lavbundsjord
    note: Den del af marken, der ligger på kulstofrig lavbundsjord, ifølge det nyeste kort.
    zero: Ingen lavbundsjord
zones:
  bnbo: Beskyttelse af boringer (BNBO)
  wetlands: Kulstofrig lavbundsjord
  water_projects: Vand- og lavbundsprojekter
municipalities:
  title: Landbruget i kommunerne
  lead: Sammenlign kommunerne, eller gå til din egen.
  none: Kommunegrænserne er endnu ikke indlæst.
  not_found: Der er ingen kommune med den kode.
  go_to: Gå til kommune
  choose: Vælg kommune
  compare: Sammenlign
  map_of: "Kort over kommunerne: {title}"
  all: Alle kommuner
  about: Tallene gælder jorden i kommunen, uanset hvor virksomheden bag har adresse.
  where: Her ligger {name}
  on_map: Se på kortet
  no_figures: Vi har ingen tal for denne kommune.
  firms: De driver mest jord her
  land_here: Areal i kommunen
  without_cvr: "{share} af arealet har intet gyldigt CVR-nummer."
  sites:
    title: Sprøjtning nær børn (skøn)
    note: >-
      Marker inden for 500 m, målt fra grundens kant, hvor den kendes. En streg betyder, at vi ikke kender nogen
      sprøjtet mark så tæt på.
    site: Sted
    nearest: Nærmeste (m)
    sprayed: Sprøjtet
    unknown: Ukendt
firm:
  title: Find en virksomhed
  lead: Alle virksomheder, som kilderne nævner, med de største landbrug først.
  groups: Se også koncernerne.
  none: Der er endnu ikke offentliggjort virksomheder.
  not_found: Ingen af kilderne nævner en virksomhed med det nummer.
  all: Alle virksomheder
  ended: ophørt {day}
  status: "Status: {status}"
  registered: "Hjemkommune: {name}"
  withheld: Navn og adresse vises ikke, fordi de kan være en privatpersons.
  not_fetched: Virksomhedens oplysninger i CVR er ikke hentet.
  protected: >-
    Virksomheden er reklamebeskyttet. Oplysningerne må ikke bruges til markedsføring, og det skal du fortælle dem, du
    giver dem videre til.
  protection_unknown: Vi ved ikke, om virksomheden er reklamebeskyttet.
  on_map: Se markerne
  group: Koncern i {year}
  doubtful:
    one: "{count} indberetning er udeladt, fordi den ikke kan passe: {reasons}."
    other: "{count} indberetninger er udeladt, fordi de ikke kan passe: {reasons}."
  absent_is_unknown: Et tal, der ikke står her, er ukendt og ikke nul.
  no_figures: Ingen af kilderne har tal for virksomheden.
owners:
  title: Ejere
  note: "Legale ejere af mindst 5\u00a0%. CVR oplyser kun andelen som et interval."
  persons:
    one: "{count} ejer er en person og nævnes ikke her."
    other: "{count} ejere er personer og nævnes ikke her."
  owner: Ejer
  capital: Kapital
  votes: Stemmer
  from: fra {day}
  to: til {day}
support:
  title: Støtte pr. ordning
  note: Udbetalt efter fradrag af tilbagebetalinger. Støtte er ikke overskud, og modtageren kan have givet den videre.
  scheme: Ordning
  granted: Bevilget (kr.)
  paid: Udbetalt
  of_granted: bevilget {words}
  undated: Uden årstal
  has_eu_list: Årets EU-liste er med
  lacks_eu_list: Vi har ikke listen over EU-støtte for dette år, så det meste af støtten mangler.
  schemes:
    Other EU measures: Andre EU-ordninger
    Slaughter premium: Slagtepræmie
    Other de minimis aid: Anden de minimis-støtte
    Other project grants: Andre projekttilskud
groups:
  lead: Virksomheder, som samme selskab har flertallet af stemmerne i, lagt sammen.
  caveat: Koncernen er udledt af ejerregistret og kan være større end vist. Hver virksomhed tæller fuldt med, uanset ejerandelen.
  none: Vi kender ingen koncerner med jord.
  not_found: Vi kender ingen koncern med det CVR-nummer øverst.
  largest: Koncerner med mest jord
  all: Alle koncerner
  name: Koncernen {name}
  group: Koncern
  firms: Firmaer
  head: Se moderselskabet
  members: Virksomheder i koncernen
  on: Ejerforhold 1. juni {year}
  parent: Ejes af (CVR)
  owned_by: Ejes af {name}
  is_head: Øverst i koncernen
rankings:
  title: Toplister
  lead: Virksomhederne med de højeste tal. Et højt tal viser ofte bare, at virksomheden er stor.
  none: Der er endnu ikke offentliggjort toplister.
  by: Liste
  in: Hjemkommune
  country: Hele landet
  loaded: Det indlæste udsnit
  extract: Listen bygger på et udsnit, så placeringerne gælder ikke for hele landet.
  none_here: Ingen virksomheder her. Ingen på listen har hjemme i denne kommune.
  none_above_zero: Ingen virksomhed har et tal over nul, som kan sammenlignes.
  no_data: Vi har ikke dette tal for nogen virksomhed i {year}.
  shown: Listen viser {count} af {all}.
  ranked:
    one: I alt er {count} virksomhed rangeret.
    other: I alt er {count} virksomheder rangeret.
  registered: Kommunen er den, hvor virksomheden har adresse nu. Jorden kan ligge andre steder.
  unplaced:
    one: "{count} virksomhed har ukendt kommune."
    other: "{count} virksomheder har ukendt kommune."
  left_out:
    list: "Udeladt: {reasons}."
    none: Ingen er udeladt.
    at_most_zero: "{count} med nul eller derunder"
    too_small: "{count} under mindstestørrelsen"
    doubtful: "{count} med en indberetning, der ikke kan passe"
    unknown: "{count} med helt eller delvist ukendt tal"
    in_range: "{count} med kun et interval"
    other_currency: "{count} med regnskab i anden valuta"
downloads:
  title: Hent data
  lead: >-
    Hele tabeller med forklaring af hver kolonne, på engelsk. De største er Parquet-filer, som kan åbnes med fx R,
    Python eller DuckDB.
  rows:
    one: "{count} række"
    other: "{count} rækker"
  terms: Nævn kilderne, når du bruger tallene. Oplysninger om reklamebeskyttede virksomheder må ikke bruges til markedsføring.
  licences: Se kilder og licenser.
  tables:
    land_by_municipality:
      title: Kommuner
      text: Landbrugsjord, afgrøder og skønnet sprøjtning pr. år.
    companies:
      title: Virksomheder
      text: CVR-nummer, navn, branche og hjemkommune.
    company_profiles:
      title: Virksomhedernes tal
      text: Jord, dyr, sprøjtning, gødning og regnskab pr. virksomhed og år.
    company_support:
      title: Støtte
      text: Bevilget og udbetalt pr. virksomhed, år og ordning.
    company_owners:
      title: Ejere
      text: De selskaber, der ejer eller har ejet en virksomhed.
    group_profiles:
      title: Koncerner
      text: Jord, dyr, støtte og sprøjtning pr. koncern og år.
    rankings:
      title: Toplister
      text: Alle placeringer på alle lister.
    pesticide_coverage:
      title: Sprøjteskønnets dækning
      text: Hvor meget af det indberettede forbrug der kunne fordeles på marker.
    emissions_by_municipality:
      title: Drivhusgasser
      text: Skøn for lavbundsjord, husdyr og gødning pr. kommune og år.
    leaching_by_municipality:
      title: Udvaskning af kvælstof
      text: Modelskøn pr. kommune og år, med dækning og antagelser.
    groundwater_findings:
      title: Fund i grundvand
      text: Pesticider over grænseværdien pr. kommune og år.
    waterworks_findings:
      title: Fund hos vandværker
      text: Den seneste analyse pr. kommune og stof.
    surface_water_findings:
      title: Fund i vandløb og søer
      text: Målinger pr. kommune, år og stof.
    childrens_site_drift:
      title: Sprøjtning nær børn
      text: Skøn for markerne omkring skoler, daginstitutioner og legepladser.
health:
  lead: >-
    Hvor gammel hver tabel er, hvad der er sorteret fra, og hvad der er ændret den seneste uge. Tabellernes navne er på
    engelsk.
  current: Opdaterede kildetabeller
  of: "{count} af {all}"
  absent: "{count} er aldrig hentet"
  source_rows: Rækker fra kilderne
  rejected: Afviste rækker
  failures: Fejl i seneste kørsel
  failed: "Fejlede: {names}. De seneste gode data vises stadig."
  files:
    one: "{count} fil, der ikke blev indlæst"
    other: "{count} filer, der ikke blev indlæst"
  sources: Fra kilderne
  analyses: Beregnet ud fra dem
  table: Tabel
  state: Status
  rows: Rækker
  fetched: Hentet
  oldest_input: Ældste input
  changes: Ændringer den seneste uge
  added: Nye
  removed: Fjernet
  changed: Ændret
  unchanged: Ingen tabeller er ændret.
  new:
    one: "{count} tabel er ny i denne uge, så alle dens rækker tæller som nye."
    other: "{count} tabeller er nye i denne uge, så alle deres rækker tæller som nye."
  no_rejects: Ingen rækker er afvist.
  over_time: Rækker over tid
  all_tables: Alle kildetabeller
  coverage:
    complete: komplet
    mixed: delvist komplet
    extract: udsnit
  states:
    fresh: opdateret
    built: beregnet
    static: fast
    due: skal opdateres
    held: sat på pause
    waiting: venter
    absent: ikke hentet
    failed: fejlet
