"""The identifier columns that tables share. Their rules are the macros in `identifiers.sql`."""

from landbruget.schema.columns import Column, Flag
from landbruget.schema.forms import OWN

CVR = Column(
    "cvr",
    "VARCHAR",
    "Company number, 8 digits. Join on it only where `cvr_valid` is true.",
    parse="read_cvr({})",
    lenient=True,
    form=OWN,
)
CVR_VALID = Flag.derived("cvr_valid", "is_valid_cvr(cvr)", doc="The check digit holds and the first digit is not 0.")
CHR = Column(
    "chr", "VARCHAR", "Livestock site number, padded to 6 digits.", parse="read_chr({})", lenient=True, form=OWN
)
BFE = Column("bfe", "BIGINT", "Property number.", parse="read_bfe({})")
MUNICIPALITY_CODE = Column(
    "municipality_code", "VARCHAR", "Municipality code, padded to 4 digits.", parse="pad_digits({}, 4)", form=OWN
)
