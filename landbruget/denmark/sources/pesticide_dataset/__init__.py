from landbruget.denmark.sources.pesticide_dataset.feed import ZenodoRecord
from landbruget.denmark.sources.pesticide_dataset.tables import ALLOCATIONS, FIELDS, PRODUCTS, YEARS
from landbruget.schema.sources import Cadence, Evidence, Licence, Source

SOURCE = Source(
    name="pesticide_dataset",
    title="Pesticides on 2.7 Million Danish Fields (an estimate, https://zenodo.org/records/21072130)",
    publisher="Landbruget.dk (Klimabevægelsen)",
    licence=Licence(
        "CC BY 4.0",
        "Made from Miljøstyrelsen's spray journals and product register, and from the field maps of Landbrugsstyrelsen "
        "and Geodatastyrelsen. Indeholder data fra Geodatastyrelsen. We have converted units, merged repeated fields, "
        "worked out loads, set doubtful doses aside and left out the hashes of holdings.",
    ),
    evidence=Evidence.OTHER_CLIENTS,
    cadence=Cadence.STATIC,
    feed=ZenodoRecord("https://zenodo.org/api/records", 21072130),
    tables=(YEARS, PRODUCTS, FIELDS, ALLOCATIONS),
    pipeline="pesticide_dataset",
    unconfirmed="The zip has not been seen. Check that Zenodo states its MD5 and answers a range, and that the "
    "fields' `municipality` is a name or a code.",
)
