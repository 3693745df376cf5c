# The methods page. It shows its parts in the order of the English file.
methods:
  title: Sådan er tallene lavet
  lead: Hvad tallene bygger på, og hvad de ikke kan bruges til.
  contents: Indhold
  reading:
    heading: Sådan læser du tallene
    text: >-
      Ukendt er ikke nul. Vi skriver kun 0, når kilderne viser, at der intet er. »Mindst« betyder, at vi kun kender en
      del af tallet.

      Et skøn er regnet ud af os og er ikke målt. Et udsnit er data, som ikke dækker hele landet.

      Kilderne dækker forskellige perioder, så hvert tal står med sin egen. Læg ikke tal fra forskellige perioder
      sammen.

      Registre har fejl. Kontakt altid en virksomhed, før du omtaler den.
  fields:
    heading: Marker og afgrøder
    text: >-
      Landmænd indtegner hvert år deres marker, når de søger landbrugsstøtte. Vi måler arealet på de tegninger. Jord,
      som ingen har anmeldt, er ikke med, og jord, som to har anmeldt, tæller to gange.

      Virksomheden er den, der dyrker marken. Den ejer den ikke nødvendigvis. Kort fra før 2016 nævner ingen
      virksomheder.

      Når kortet er zoomet ud, viser hver firkant den største afgrøde eller gennemsnittet for sine marker. Den er
      skraveret, hvis vi kender mindre end halvdelen af dens jord.
  spraying:
    heading: Sprøjtning
    text: >-
      En sprøjtejournal oplyser årets samlede forbrug pr. afgrøde og middel, fra 1. august til 31. juli. Den nævner
      hverken mark eller dato. En virksomheds tal er det, den selv har indberettet.

      Tal for marker, steder og kommuner er skøn. Hvis det indberettede areal passer med virksomhedens marker med
      afgrøden, fordeler vi forbruget jævnt på dem. Vi ved ikke, om der faktisk er sprøjtet jævnt. Forbrug, der ikke
      passer, bliver ikke fordelt, så summerne er mindstetal.

      Belastning (B) er Miljøstyrelsens mål for, hvor meget et middel belaster sundhed, natur og grundvand, ganget med
      mængden. Listen over PFAS-stoffer er ikke udtømmende.

      En anvendelse efter en frist er et spor og ikke et bevis på en overtrædelse. Registret viser ikke dispensationer,
      og journalen kan have et forkert nummer.

      For år uden journaler viser vi Landbruget.dk's skøn, hvis det er indlæst. De to skøn lægges aldrig sammen.
  near:
    heading: Afstand til et sted
    text: >-
      Siden »Nær dig« måler fra ét punkt til markens nærmeste kant, med et par meters nøjagtighed. En bys punkt er der,
      hvor boligerne ligger tættest i postnummeret.

      Kommunens liste over børnenes steder måler fra grundens kant, hvor den kendes, og kan derfor vise
      kortere afstande. Bygningsregistret har ingen navne, så de er opkaldt efter nærmeste by.

      At en mark ligger tæt på, viser ikke, at nogen har været udsat for sprøjtemidler. Vi kender ikke vind, læhegn,
      dyser eller sprøjtefri kanter.
  zones:
    heading: Drikkevand, lavbund og økologi
    text: >-
      Vi lægger markerne oven på myndighedernes zoner og måler overlappet. Zonerne er de nyeste, også for ældre marker.

      Et boringsnært beskyttelsesområde (BNBO) kræver kun indsats, hvis kommunen har vurderet det. At en mark ligger i
      en zone, betyder ikke, at nogen har gjort noget forkert.

      En mark er økologisk, hvis over halvdelen var omlagt eller under omlægning hele året.
  water:
    heading: Fund i grundvandet
    text: >-
      Vi tæller de indtag i boringer, hvor årets gennemsnit for ét pesticid eller nedbrydningsprodukt er over
      grænseværdien på 0,1 µg/l. Forurenede grunde er ikke med. Et år uden tal er et år uden prøver.

      Et fund viser ingen årsag. Grundvand kan være årtier gammelt, mange af stofferne er for længst forbudt, og nogle
      er også brugt på veje, i haver og i maling.
  gases:
    heading: Drivhusgasser
    text: >-
      Vi ganger lavbundsjord, husdyr og gødning med landsgennemsnit, mest fra Klimastatus og -fremskrivning 2025. År
      efter 2023 bruger faktorerne for 2023. Tallene er hverken en måling, et klimaaftryk eller et afgiftsgrundlag, og
      ingen virksomheder rangeres efter dem.

      Al lavbundsjord regnes som drænet, og jordkortet er det samme alle år. Fjerkræ, mink, brændstof og indkøbt foder
      er ikke med. Kommunernes tal er mindstetal.
  leaching:
    heading: Udvaskning af kvælstof
    text: >-
      Vi bruger Aarhus Universitets model NLES5 på hver mark og viser kun summer for kommuner. Marker, der mangler en
      oplysning, er udeladt, så summen må ikke ganges op. Den vises ikke, hvis den dækker under fem virksomheder, eller
      hvis én driver over halvdelen af jorden.

      Modellens input er mest antagelser. Gødningen fordeles efter markernes kvoter og regnes som spredt om foråret,
      jorden er typisk for sin klasse, og afstrømningen er nedbør minus fordampning. Registret mangler nogle
      efterafgrøder, så tallene kan være for høje.
  firms:
    heading: Virksomheder og toplister
    text: >-
      Vi samler kilderne på CVR-nummer. Rækker uden gyldigt nummer tæller ikke hos nogen, og deres andel står ved
      tallet. Et regnskabsår og et sprøjteår hører til det år, de slutter i.

      En indberetning, der ikke kan passe, fx et areal 20 gange større end virksomhedens jord, er udeladt. Fejlen kan
      være virksomhedens eller myndighedens. Mindre fejl opdager vi ikke.

      Toplisterne har kun virksomheder med et kendt tal over nul, og ens tal deler placering. Lister pr. hektar eller i
      procent har en mindstestørrelse. Under hver liste står, hvor mange der er udeladt og hvorfor.
  support:
    heading: Støtte
    text: >-
      Beløbene er det udbetalte, fratrukket det, der er krævet tilbage. Bevilget og udbetalt lægges aldrig sammen.

      Det meste står på listen over modtagere af EU-støtte, hvis år går fra 16. oktober til 15. oktober. Mangler listen
      for et år, er den samlede støtte ukendt. De mindste modtagere står ikke med navn på listen.
  owners:
    heading: Ejere og koncerner
    text: >-
      CVR oplyser, hvem der direkte ejer mindst 5 % af et selskab, og kun som et interval. Vi nævner kun ejere, der selv
      er selskaber.

      Koncernerne er vores egen udledning. En virksomhed hører til hos det selskab, der med sikkerhed har over halvdelen
      af stemmerne 1. juni. Virksomheder, som kun har en person til fælles, samles ikke, og kæden stopper ved en
      udenlandsk ejer.
  animals:
    heading: Dyr
    text: >-
      En besætning hører til den, der passer den, og ellers til ejeren. Antallet er fra 1. juni eller fra årets seneste
      hentning. Dyrearter lægges aldrig sammen.

      Antibiotika pr. 100 dyr er kun opgjort for måneder med forbrug og er derfor højere end et årsgennemsnit.
  production:
    heading: Høst
    text: >-
      Høsten er markens areal gange Danmarks Statistiks gennemsnitlige udbytte for afgrøden, året og landsdelen.
      Jordtype, økologi og landmandens evner indgår ikke.
  privacy:
    heading: Privatliv
    text: >-
      Personligt ejede virksomheder vises kun med CVR-nummer, fordi navn og adresse kan være en privatpersons.

      Siden har ingen tal om private boliger og sætter ingen cookies. Afstande regnes ud i din browser. Serveren kan kun
      se, hvilke udsnit af kortet du henter. Et link, du deler, indeholder det sted, du har valgt.
  asks:
    none: Siden henter intet fra andre servere.
    base_map: Baggrundskortet hentes fra {host}, som kan se, hvor på kortet du kigger.
    addresses: Det, du skriver i søgefeltet, sendes til {host} for at finde adresser.
  sources:
    heading: Kilder og licenser
    text: >-
      Hvor licensen ikke er oplyst, bør du spørge udgiveren, før du giver data videre. Kortet er tegnet med MapLibre og
      graferne med Chart.js. Den danske tekst er skrevet af en sprogmodel.
