"""The central livestock register: herds, the sites that they stand on, and who owns and keeps them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from landbruget.demo import chr_answers as answers
from landbruget.demo import livestock
from landbruget.demo.farms import CPR_SHAPED
from landbruget.demo.fvst import Operation, Soap, served
from landbruget.demo.land import land
from landbruget.demo.service import Layer
from landbruget.demo.values import apportion, draw, runs, some, text
from landbruget.demo.world import World

NATIONAL_HERDS = 50_000
KINDS = (
    (15, "Svin", 11, "Kød, generelt", 22),
    (12, "Kvæg", 14, "Mælk, konsum", 18),
    (13, "Får", 53, "Hobbydyr", 15),
    (12, "Kvæg", 13, "Kød, økologisk", 10),
    (11, "Heste", 51, "Sport", 30),
    (31, "Høns af æglægningstype", 23, "Skrabeæg", 4),
    (15, "Svin", 68, "Slagteri", 1),
)
"""Species, usage and how common the pair is."""
SLAUGHTERHOUSE = 68


def build(world: World) -> pa.Table:
    """Return the herds. Most sites have one, numbered like the site. A number may be used for two species."""
    random = world.random("chr")
    # A herd costs several signed calls, so a small world has fewer than its share.
    count = world.scaled(NATIONAL_HERDS, 12) if world.fields > 20_000 else max(12, world.fields // 100)
    sites = count * 5 // 6
    site, place = runs(apportion(count, random.exponential(size=sites)))
    numbers = random.choice(np.arange(10_021, 100_000), sites, replace=False)
    numbers[some(random, np.ones(sites, bool), 0.05)] += 100_000
    kind = draw(random, [kind[-1] for kind in KINDS], count)
    species, species_name, usage, usage_name, _ = (np.array(column)[kind] for column in zip(*KINDS, strict=True))
    shares = (place == 0) | ((place == 1) & (species != np.roll(species, 1)))
    shares &= ~some(random, place == 0, 0.03)
    farm = random.integers(len(world.farms), size=sites)[site]
    spots = world.once(land).spots(random, sites)[site].round()
    return pa.table(
        {
            "chr": numbers[site],
            "herd_number": np.where(shares, numbers[site], 200_000 + np.arange(count)),
            "species_code": species,
            "species": species_name,
            "usage_code": usage,
            "usage": usage_name,
            "farm": farm,
            "keeper_farm": (farm + some(random, np.ones(count, bool), 0.1)) % len(world.farms),
            "animals": pa.array(random.lognormal(5, 1, count).astype(np.int64) + 3, mask=usage == SLAUGHTERHOUSE),
            "easting": spots[:, 0],
            "northing": spots[:, 1],
        }
    )


def species(world: World) -> pa.Table:
    """Return the served pairs of species and usage. The last has no herds, and its species code is 0."""
    pairs = [*(kind[:4] for kind in KINDS), (0, "Dyr", 66, "Dyrskue")]
    return pa.table(list(zip(*pairs, strict=True)), ["DyreArtKode", "DyreArtTekst", "BrugsArtKode", "BrugsArtTekst"])


def herds(world: World) -> pa.Table:
    truth = world.layer("chr")
    holders: dict[str, object] = {}
    for role, column in (("Ejer", "farm"), ("Bruger", "keeper_farm")):
        farms = world.farms.take(truth[column])
        holders |= {
            f"{role}/CvrNummer": farms["stated_cvr"],
            f"{role}/CprNummer": CPR_SHAPED,
            f"{role}/Navn": farms["name"],
            f"{role}/Adressebeskyttelse": "N",
        }
    return served(
        {
            "BesaetningsNummer": truth["herd_number"],
            "ChrNummer": truth["chr"],
            "DyreArtKode": truth["species_code"],
            "DyreArtTekst": truth["species"],
            "BrugsArtKode": truth["usage_code"],
            "BrugsArtTekst": truth["usage"],
            "VirksomhedsArtTekst": "Demobesætning",
            "Oekologisk": pc.if_else(pc.match_substring(truth["usage"], "økologisk"), "Ja", "Nej"),
            "DatoOpret": "2001-03-01+01:00",
            "DatoOpdatering": "2025-06-01+02:00",
            "DatoOphoer": None,
            "BesStrDatoAjourfoert": "2025-06-01",
            "BesPraksis/PraksisNr": "9001",
            "BesPraksis/PraksisNavn": "Demo Dyrlæger",
            "animals": truth["animals"],
            **holders,
        }
    )


def sites(world: World) -> pa.Table:
    """Return the served sites. One has zeros for coordinates."""
    truth = world.layer("chr").take(livestock.firsts(world.layer("chr")["chr"]))
    placed = np.arange(len(truth)) != 1
    return served(
        {
            "ChrNummer": truth["chr"],
            "Ejendom/Adresse": text("Demovej ", np.arange(len(truth)) + 1),
            "Ejendom/PostNummer": "8800",
            "Ejendom/PostDistrikt": "Demoby",
            "Ejendom/KommuneNummer": "791",
            "Ejendom/KommuneNavn": "Demo Kommune",
            "FVST/FoedevareRegionsNummer": "1",
            "StaldKoordinater/StaldKoordinatX": truth["easting"].to_numpy() * placed,
            "StaldKoordinater/StaldKoordinatY": truth["northing"].to_numpy() * placed,
        }
    )


def events(world: World) -> pa.Table:
    truth = world.once(livestock.events)
    return served(
        {
            "chr": truth["chr"],
            "DyreArtKode": truth["species_code"],
            "SygdomsKode": "DEMO",
            "SygdomsTekst": "Demosyge",
            "VeterinaerStatusKode": truth["status_code"],
            "SygdomsNiveauKode": truth["level_code"],
            "DatoVeterinaerStatus": truth["status_on"],
            "VeterinaerHaendelseBemaerkning": truth["remark"],
        }
    )


def contacts(world: World) -> pa.Table:
    names = ["herd", "species", "FlytteDato", "KontaktType", "ChrNummer", "BesaetningsNummer"]
    return served(dict(zip(names, world.once(livestock.contacts).columns, strict=True)))


def stays(world: World) -> pa.Table:
    names = ["herd", "CkrNr", "DatoIndgaaet", "DatoAfgaaet", "BesaetningsNummerTil"]
    return served({**dict(zip(names, world.once(livestock.stays).columns, strict=True)), "Koen": "Ko"})


def antibiotics(world: World) -> pa.Table:
    names = ["CHRNummer", "DyreArtKode", "Aar", "Maaned", "CVRNummer", "Dyredage", "Dyredoser", "ADDPer100DyrPerDag"]
    columns = dict(zip(names, world.once(livestock.antibiotics).columns, strict=True))
    return served({**columns, "Aldersgruppekode": "1", "Aldersgruppe": "Demogruppe", "Kommunenr": "791"})


def _service(name: str, *operations: Operation) -> Soap:
    return Soap(f"ws.fvst.dk/service/{name}", operations)


HERD = {"BesaetningsNummer": "int", "DyreArtKode": "int"}
PERIOD = {"PeriodeFra": "date", "PeriodeTil": "date"}
# Wrappers that start with "Demo" stand in for names that are unknown.
SPECIES = _service(
    "CHR_stamdataWS",
    Operation(
        "ListDyrearterMedBrugsarter", "DemoArterRequest", {"DyreArtKode": "int?"}, "chr:species", answers.species
    ),
)
HERDS = _service(
    "CHR_besaetningWS",
    Operation(
        "listBesaetningerMedBrugsart",
        "CHR_besaetningListBesaetningerMedBrugsartRequest",
        {"DyreArtKode": "int", "BrugsArtKode": "int", "FraBesNr": "int?"},
        "chr:species",
        answers.herd_list,
    ),
    Operation(
        "hentStamoplysninger",
        "CHR_besaetningHentStamoplysningerRequest",
        {**HERD, "vis": "string?"},
        "chr:herds",
        answers.herd,
    ),
)
SITES = _service(
    "CHR_ejendomWS", Operation("hentOplysninger", "DemoEjendomRequest", {"ChrNummer": "int"}, "chr:sites", answers.site)
)
DIKO = _service(
    "DIKOWS", Operation("besaetningListFlytninger", "DemoDikoRequest", HERD, "chr:contacts", answers.contacts)
)
CATTLE = _service(
    "CHR_dyrWS",
    Operation(
        "besListAktOms", "CHR_dyrChrBesListeRequest", {"BesaetningsNummer": "int", **PERIOD}, "chr:stays", answers.stays
    ),
)
USE = Operation(
    "hentAntibiotikaforbrug",
    "VetStat_CHRHentAntibiotikaForbrugRequest",
    {"DyreArtKode": "int", **PERIOD, "CHRNummer": "int"},
    "chr:antibiotics",
    answers.antibiotics,
)

LAYERS = [
    Layer(SPECIES, "chr:species", species),
    Layer(HERDS, "chr:herds", herds),
    Layer(SITES, "chr:sites", sites),
    Layer(SITES, "chr:events", events),
    Layer(DIKO, "chr:contacts", contacts),
    Layer(CATTLE, "chr:stays", stays),
    Layer(Soap("vetstat.fvst.dk/vetstat/services/external/CHRWS", (USE,)), "chr:antibiotics", antibiotics),
]
