from dataclasses import replace

from landbruget.clients.wfs import Wfs
from landbruget.denmark.publishers import AGRICULTURAL_AGENCY, FVM_WFS
from landbruget.engine.feeds import ByTable, Yearly
from landbruget.schema.columns import AREA_HA, POLYGON, YEAR, Code, Integer, Number, Text, geometry, row_id
from landbruget.schema.identifiers import CHR, CVR, CVR_VALID
from landbruget.schema.sources import UNKNOWN_LICENCE, Cadence, Evidence, Source
from landbruget.schema.tables import Filled, Table

FIELD = (
    Text("owner_number", "EjerNr", doc="Not known to be a CVR; do not join on it as one.", personal=True),
    Code("block_id", "MarkBlok", doc="The field block."),
    Text("field_number", "MarkNr", doc="The farmer's own label."),
)

ANALYSIS_FIELDS = Table(
    "silver.analysis_fields",
    "Each year's fields with owner number and crop category. The same land as `silver.fields`: never add the two.",
    columns=(
        YEAR,
        row_id(*FIELD),
        *FIELD,
        Integer("crop_code", "AfgNr", doc="The agency's crop code."),
        Text("crop_name", "AfgNavn", doc="The crop in Danish."),
        Text("crop_category", "AfgKat", doc="The crop's category."),
        Number("declared_area_ha", "Ha", doc="The field's area, as stated.", unit="ha", required=True),
        Number("stated_total_ha", "HaIalt", doc="A total, perhaps of the holding. Never sum it.", unit="ha"),
        Number("centre_easting_m", "X", doc="The stated centre, in EPSG:25832.", unit="m"),
        Number("centre_northing_m", "Y", doc="The stated centre, in EPSG:25832.", unit="m"),
        AREA_HA,
        POLYGON,
    ),
    key=("year", "row_id"),
    number_repeats=True,
    partition="year",
    expect=(Filled("crop_code", 0.8),),
    national_rows=620_000,
)

GROUPS = (1, 2, 4)
COUNTS = ", ".join(f"group_{n}_animals" for n in GROUPS)
LABELLED_TOTAL = " ".join(f"WHEN contains(lower(group_{n}_name), 'i alt') THEN group_{n}_animals" for n in GROUPS)
# The groups divide a herd of cattle (12) or pigs (15). For sheep, goats, horses and mink one holds the others.
ANIMALS = f"""CASE {LABELLED_TOTAL}
    WHEN species_code IN (12, 15) OR list_sum([{COUNTS}]) = greatest({COUNTS}) THEN list_sum([{COUNTS}]) END"""
HERD = (
    CHR.read_from("CHRNR", required=True),
    CVR.read_from("CVRNR"),
    Integer("species_code", "DYRKODE", doc="Such as 12 cattle, 15 pigs, 31 laying hens, 11 horses."),
    Code("usage_code", "BRUGKODE", doc="What the animals are kept for."),
)

LIVESTOCK_SNAPSHOTS = Table(
    "silver.livestock_snapshots",
    "The livestock register on 1 June of each year. A site can have several rows.",
    columns=(
        replace(YEAR, doc="The year of the snapshot."),
        row_id(*HERD),
        *HERD,
        CVR_VALID,
        Text("species_name", "DYRTEKST", doc="The species in Danish."),
        Text("usage_name", "BRUGTEKST", doc="The usage in Danish."),
        Text("business_type", "VIRKART", doc="The kind of holding."),
        Number("animal_units", "DE", doc="Animal units under the manure rules.", unit="DE"),
        *(Text(f"group_{n}_name", f"BSTRTEKST{n}", doc="A group of animals, in Danish.") for n in GROUPS),
        *(Integer(f"group_{n}_animals", f"BSTR{n}", doc="Its head count. Do not add the groups.") for n in GROUPS),
        Integer.derived("animals", ANIMALS, doc="The head count; null where it is unknown whether groups overlap."),
        Text("municipality", "Kommune", doc="The municipality, as sent."),
        Code("postcode", "Postnr", doc="The postcode."),
        replace(geometry("point", required=False), personal=True),
    ),
    key=("year", "row_id"),
    number_repeats=True,
    partition="year",
    expect=(Filled("species_code", 0.9), Filled("geometry", 0.8)),
    national_rows=57_860,
)

SOURCE = Source(
    name="farm_analyses",
    title="Fields and livestock sites for analysis (Jordbrugsanalyser)",
    publisher=AGRICULTURAL_AGENCY,
    licence=UNKNOWN_LICENCE,
    evidence=Evidence.OTHER_CLIENTS,
    # A year is published once, and its fields are a gigabyte of XML.
    cadence=Cadence.STATIC,
    feed=ByTable(
        {
            ANALYSIS_FIELDS: Yearly(Wfs(FVM_WFS, "Jordbrugsanalyser:Marker{yy}")),
            LIVESTOCK_SNAPSHOTS: Yearly(Wfs(FVM_WFS, "Jordbrugsanalyser:CHR{yy}", "geojson")),
        }
    ),
    tables=(ANALYSIS_FIELDS, LIVESTOCK_SNAPSHOTS),
    unconfirmed="The number of fields, what EjerNr and HaIalt are, whether the snapshots have BRUGTEKST, and the "
    "speed: another client found paging slow.",
)
