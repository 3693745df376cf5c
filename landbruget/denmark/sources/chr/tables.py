"""The tables of the livestock register.

The register serves only the present, so its tables keep history. Movements and antibiotics accumulate.
"""

from dataclasses import replace

from landbruget.denmark.fvst import Day
from landbruget.schema.columns import Code, Flag, Integer, Number, Text, point, row_id
from landbruget.schema.identifiers import CHR, CVR, CVR_VALID, MUNICIPALITY_CODE
from landbruget.schema.tables import DANISH_WATERS, Filled, History, MaxShrink, Merge, Remark, Table, Within

HERD_NUMBER = Integer("herd_number", "BesaetningsNummer", doc="With the species, it identifies a herd.", required=True)
SPECIES_CODE = Integer("species_code", "DyreArtKode", doc="12 is cattle and 15 pigs.", required=True)
SPECIES = Text("species", "DyreArtTekst", doc="The species, in Danish.")
USAGE_CODE = Integer("usage_code", "BrugsArtKode", doc="What the animals are kept for.")
USAGE = Text("usage", "BrugsArtTekst", doc="The usage, in Danish.")
BUSINESS_TYPE = Text("business_type", "VirksomhedsArtTekst", doc="The kind of holding, in Danish.")
SITE = CHR.read_from("ChrNummer", required=True)
HERD = ("herd_number", "species_code")

SPECIES_USAGES = Table(
    "silver.species_usages",
    "The pairs of species and usage that a herd may have.",
    columns=(SPECIES_CODE, SPECIES, USAGE_CODE, USAGE, BUSINESS_TYPE),
    key=("species_code", "usage_code"),
    write=History(),
)

HERDS = Table(
    "silver.herds",
    "Active herds. A herd's last state ends when the register says that it is closed or gone.",
    columns=(
        HERD_NUMBER,
        SPECIES_CODE,
        SITE,
        SPECIES,
        USAGE_CODE,
        USAGE,
        BUSINESS_TYPE,
        Code("trade_status_code", "OmsaetningsKode", doc="Whether its animals may be traded."),
        Text("trade_status", "OmsaetningsTekst", doc="The trade status, in Danish."),
        Flag("is_organic", "Oekologisk", doc="Registered as organic."),
        Integer("animals", "BesaetningsStoerrelse", doc="The stated total. Null where the register gives none."),
        Day("counted_on", "BesStrDatoAjourfoert", doc="When the size was last brought up to date."),
        Code("practice_number", "BesPraksis/PraksisNr", doc="Its veterinary practice."),
        Day("created_on", "DatoOpret", doc="When it was registered."),
        Day("updated_on", "DatoOpdatering", doc="When its entry last changed."),
    ),
    key=HERD,
    write=History(),
    ignore=tuple(
        f"BesPraksis/Praksis{name}"
        for name in ("Navn", "Adresse", "ByNavn", "PostNummer", "PostDistrikt", "TelefonNummer", "MobilNummer", "Email")
    ),
    expect=(Filled("usage_code", 0.95),),
    national_rows=50_000,
)

HERD_SIZES = Table(
    "silver.herd_sizes",
    "The animals in each herd by category. The register's total is left out, so the rows can be summed.",
    columns=(
        HERD_NUMBER,
        SPECIES_CODE,
        Text("category", "BesaetningsStoerrelseTekst", doc="The kind of animal, in Danish."),
        Integer("animals", "BesaetningsStoerrelse", doc="Head count."),
    ),
    key=(*HERD, "category"),
    write=History(scope=HERD),
)

HERD_HOLDERS = Table(
    "silver.herd_holders",
    "Each herd's owner and keeper, by company number alone. A private person has none.",
    columns=(
        HERD_NUMBER,
        SPECIES_CODE,
        Code("role", "role", doc="`owner` or `keeper`."),
        CVR.read_from("CvrNummer"),
        CVR_VALID,
    ),
    key=(*HERD, "role"),
    write=History(scope=HERD),
    expect=(Filled("cvr", 0.1),),
)

# A site whose coordinates are zero or mistyped is still a site.
_ON_THE_MAP = "easting_m BETWEEN {0} AND {2} AND northing_m BETWEEN {1} AND {3}".format(*DANISH_WATERS)
SITES = Table(
    "silver.livestock_sites",
    "The sites that have an active herd.",
    columns=(
        SITE,
        Text("address", "Ejendom/Adresse", doc="Street and number; often a home.", personal=True),
        Text("village", "Ejendom/ByNavn", doc="The place name in the address.", personal=True),
        Code("postcode", "Ejendom/PostNummer", doc="Postcode."),
        Text("town", "Ejendom/PostDistrikt", doc="The postcode's name."),
        MUNICIPALITY_CODE.read_from("Ejendom/KommuneNummer"),
        Text("municipality", "Ejendom/KommuneNavn", doc="The municipality's name."),
        Code("food_region_code", "FVST/FoedevareRegionsNummer", doc="The agency's region."),
        Text("food_region", "FVST/FoedevareRegionsNavn", doc="That region's name."),
        Text("veterinary_department", "FVST/VeterinaerAfdelingsNavn", doc="The department that supervises it."),
        Text("veterinary_section", "FVST/VeterinaerSektionsNavn", doc="The section that supervises it."),
        Flag("has_veterinary_problems", "VeterinaereProblemer", doc="It has an event whose status is not free."),
        Day("created_on", "Ejendom/DatoOpret", doc="When it was registered."),
        Day("updated_on", "Ejendom/DatoOpdatering", doc="When its entry last changed."),
        Number("easting_m", "StaldKoordinater/StaldKoordinatX", doc="As stated.", unit="m", personal=True),
        Number("northing_m", "StaldKoordinater/StaldKoordinatY", doc="As stated.", unit="m", personal=True),
        replace(point(f"CASE WHEN {_ON_THE_MAP} THEN easting_m END", "northing_m"), personal=True),
    ),
    key=("chr",),
    write=History(),
    expect=(Filled("municipality_code", 0.9), Filled("geometry", 0.5), Within(DANISH_WATERS)),
)

_EVENT = (
    SITE,
    replace(SPECIES_CODE, required=False),
    Code("disease_code", "SygdomsKode", doc="The disease."),
    Text("disease", "SygdomsTekst", doc="The disease, in Danish."),
    Code("status_code", "VeterinaerStatusKode", doc="`FRI` is free of it, and is listed only with a level."),
    Text("status", "VeterinaerStatusTekst", doc="The status, in Danish."),
    Code("level_code", "SygdomsNiveauKode", doc="The level, for diseases that have them."),
    Text("level", "SygdomsNiveauTekst", doc="The level, in Danish."),
    Day("status_on", "DatoVeterinaerStatus", doc="When the status was set."),
)
VETERINARY_EVENTS = Table(
    "silver.veterinary_events",
    "The disease statuses of each site.",
    columns=(
        *_EVENT,
        Text("remark", "VeterinaerHaendelseBemaerkning", doc="Free text.", personal=True),
        row_id(*_EVENT),
    ),
    key=("chr", "row_id"),
    write=History(scope=("chr",)),
    number_repeats=True,
    ignore=("DyreArtTekst",),
    expect=(MaxShrink(0.5),),
    may_be_empty=True,
)

_CONTACT = (
    HERD_NUMBER,
    SPECIES_CODE,
    Day("moved_on", "FlytteDato", doc="The day of the move.", required=True),
    Code("contact_type", "KontaktType", doc="`Til` (to) or `Fra` (from), as the register says it."),
    replace(CHR.read_from("other/ChrNummer"), name="other_chr", doc="The other party's site."),
    Integer("other_herd_number", "other/BesaetningsNummer", doc="The other party's herd."),
    Text("other_business_type", "VirksomhedsArt", doc="The other party's kind of holding."),
)
CONTACTS = Table(
    "silver.herd_contacts",
    "Moves of cattle, sheep, goats and pigs (DIKO), without a count. A move between two herds is listed for both.",
    columns=(*_CONTACT, row_id(*_CONTACT)),
    key=(*HERD, "row_id"),
    write=Merge(
        deleted="contact_type IS NULL",
        removes=(
            "old.herd_number = new.herd_number AND old.species_code = new.species_code AND old.moved_on >= new.moved_on"
        ),
    ),
    number_repeats=True,
    may_be_empty=True,
)

_STAY = (
    HERD_NUMBER,
    Code("animal_id", "CkrNr", doc="The animal's ear tag (CKR number)."),
    Day("entered_on", "DatoIndgaaet", doc="When it came to the herd, or was born there."),
)
CATTLE_STAYS = Table(
    "silver.cattle_stays",
    "Each stay of a head of cattle in a herd. `silver.chr_coverage` says for which days the list is whole.",
    columns=(
        *_STAY,
        Integer("from_herd_number", "BesaetningsNummerFra", doc="The herd that it came from."),
        Code("from_country", "NationskodeFra", doc="The country that it came from."),
        Day("left_on", "DatoAfgaaet", doc="When it left; null while it is there."),
        Text("left_because", "AarsagAfgaaet", doc="Why it left, in Danish."),
        Integer("to_herd_number", "BesaetningsNummerTil", doc="The herd that it went to."),
        Code("to_country", "NationskodeTil", doc="The country that it went to."),
        Text("sex", "Koen", doc="In Danish."),
        row_id(*_STAY),
    ),
    key=("herd_number", "row_id"),
    write=Merge(
        deleted="animal_id IS NULL",
        removes="old.herd_number = new.herd_number AND coalesce(old.left_on, new.entered_on) >= new.entered_on",
    ),
    number_repeats=True,
    may_be_empty=True,
)

_USE = (
    CHR.read_from("CHRNummer", required=True),
    SPECIES_CODE,
    Integer("year", "Aar", doc="The year of use.", required=True),
    Integer("month", "Maaned", doc="From 1 to 12.", required=True),
    Code("age_group_code", "Aldersgruppekode", doc="The animals' age group."),
    CVR.read_from("CVRNummer"),
)
ANTIBIOTICS = Table(
    "silver.antibiotic_use",
    "Antibiotic use by site, month, age group and owner. A month without a row had no use only if "
    "`silver.chr_coverage` covers it. Months older than the service's five years are kept.",
    columns=(
        *_USE,
        CVR_VALID,
        Text("age_group", "Aldersgruppe", doc="The age group, in Danish."),
        MUNICIPALITY_CODE.read_from("Kommunenr"),
        Number("animal_days", "Dyredage", doc="Animals times days."),
        Number("animal_doses", "Dyredoser", doc="Animal daily doses (ADD) used."),
        Number("add_per_100_animals_per_day", "ADDPer100DyrPerDag", doc="The month's rate. Do not sum it."),
        Number("mean_9_months_add_per_100_animals_per_day", "Rul9MdrGns", doc="The rolling mean of the rate."),
        Number("mean_12_months_add_per_100_animals_per_day", "Rul12MdrGns", doc="The rolling mean of the rate."),
        Number("limit_add_per_100_animals_per_day", "Graensevaerdi", doc="The agency's threshold for the group."),
        row_id(*_USE),
    ),
    key=("chr", "row_id"),
    write=Merge(
        deleted="age_group_code IS NULL",
        removes=(
            "old.chr = new.chr AND old.species_code = new.species_code "
            "AND old.year * 12 + old.month >= new.year * 12 + new.month"
        ),
    ),
    number_repeats=True,
    ignore=("DyreArtTekst", "Kommunenavn", "Regionsnr", "Regionsnavn"),
    # Each site's answer is judged as it comes, so that VetStat cannot hold up the register.
    expect=(Remark("animal_doses IS NOT NULL OR age_group_code IS NULL", "no doses"), MaxShrink(1)),
    may_be_empty=True,
)

SUBJECT = Code("subject", "subject", doc="What was asked for: the short name of its table.")
_PERIOD = (
    SUBJECT,
    Integer("number", "number", doc="The site's number for antibiotic use, and the herd's for cattle stays."),
    SPECIES_CODE,
    Day("first_day", "PeriodeFra", doc="The first day of the period."),
)
COVERAGE = Table(
    "silver.chr_coverage",
    "The periods that have been answered: antibiotic use by site and species, and cattle stays by herd.",
    columns=(
        *_PERIOD,
        Day("last_day", "PeriodeTil", doc="Its last day. The latest weeks may still be under-reported."),
        row_id(*_PERIOD),
    ),
    key=("row_id",),
    write=Merge(),
    version="last_day",
    may_be_empty=True,
)

GAPS = Table(
    "silver.chr_gaps",
    "The requests that failed in the latest run. Their earlier rows stand, and what is missing is unknown.",
    columns=(
        SUBJECT,
        Code("item", "item", doc="The herd, site or list of herds, with any species."),
        Integer("number", "number", doc="That herd's or site's number."),
        Text("reason", "reason", doc="The last error."),
    ),
    key=("subject", "item"),
    expect=(MaxShrink(1),),
    may_be_empty=True,
)

TABLES = (
    HERDS,
    HERD_SIZES,
    HERD_HOLDERS,
    SPECIES_USAGES,
    SITES,
    VETERINARY_EVENTS,
    CONTACTS,
    CATTLE_STAYS,
    ANTIBIOTICS,
    COVERAGE,
    GAPS,
)
