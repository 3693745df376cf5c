from landbruget.denmark.sources.groundwater_pesticides.feed import Deposit
from landbruget.denmark.sources.groundwater_pesticides.tables import GROUNDWATER_PESTICIDES
from landbruget.schema.sources import UNKNOWN_LICENCE, Cadence, Evidence, Source

SOURCE = Source(
    name="groundwater_pesticides",
    title="Pesticides and PFAS in groundwater (doi:10.22008/FK2/IHVDXL)",
    publisher="GEUS",
    licence=UNKNOWN_LICENCE,
    evidence=Evidence.PROFILE,
    cadence=Cadence.STATIC,
    feed=Deposit(
        "https://dataverse.geus.dk/api/access/datafile",
        "10.22008/FK2/IHVDXL",
        {"pesticides": (99149, "AM_pest.rds"), "pfas": (99150, "AM_pfas.rds")},
    ),
    tables=(GROUNDWATER_PESTICIDES,),
    unconfirmed="The files themselves have not been seen: their compression, the key, that unit 20 is µg/l, and what "
    "ten ignored columns hold. A file whose id has gone is looked up by the DOI, or set as its `layer`.",
)
