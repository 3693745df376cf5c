import re

from landbruget.denmark.publishers import AGRICULTURAL_AGENCY
from landbruget.denmark.regulatory import (
    COMPANY,
    Year,
    file_source,
    file_table,
)
from landbruget.engine.spreadsheets import Spreadsheets
from landbruget.schema.columns import OTHER_ATTRIBUTES, Number, Text
from landbruget.schema.layouts import Layout
from landbruget.schema.sources import Evidence
from landbruget.schema.tables import Agrees, Filled
from landbruget.schema.years import years_in

KG_N = "kg N"

TABLE = file_table(
    "fertiliser_accounts",
    "Each company's nitrogen account for a plan year. Negative amounts are transfers.",
    (
        Year("year", "År", doc="The year in the file's name.", required=True),
        *COMPANY,
        Text("company_name", "vir_navn", doc="As registered.", personal=True),
        Text("municipality", "kommune", doc="In 2022 only."),
        Number("area_ha", "F_101_1", "F_101", doc="Box 101: the whole area.", unit="ha"),
        Number("harmony_area_ha", "F_106_1", "F_106", doc="Box 106: where manure may be spread.", unit="ha"),
        Number("manure_kg_n", "F_308_1", "F_308", doc="Box 308: manure used.", unit=KG_N),
        Number("manure_counted_kg_n", "F_610_1", "F_610", doc="Box 610: the part of it that counts.", unit=KG_N),
        Number("mineral_kg_n", "F_706_1", "F_706", doc="Box 706: mineral fertiliser used.", unit=KG_N),
        Number("other_organic_kg_n", "F_804_1", "F_804", doc="Box 804: other organic fertiliser used.", unit=KG_N),
        Number("other_organic_counted_kg_n", "F_193_1", "F_193", doc="Box 193: the part that counts.", unit=KG_N),
        Number("corrected_quota_kg_n", "F_512_1", "F_512", doc="Box 512: the quota after corrections.", unit=KG_N),
        Number("used_kg_n", "F_901_1", "F_901", doc="Box 901: all nitrogen used.", unit=KG_N),
        Number("quota_left_kg_n", "F_902_1", "F_902", doc="Box 902: the quota less the use.", unit=KG_N),
        OTHER_ATTRIBUTES,
    ),
    known_by=("year", "cvr"),
    partition="year",
    expect=(
        Filled("cvr", 0.5),
        Agrees("SELECT count(cvr) <= 1.1 * count(DISTINCT (year, cvr)) + 3 FROM this", "true", "one account a company"),
    ),
    national_rows=27_000,
)


def _years_in(name: str) -> set[int]:
    """Return the years in a file's name. The agency's extracts are named like `V_4061GR_24_ISKV1_6A.csv`."""
    return {2000 + int(digits) for digits in re.findall(r"GR_(\d\d)_", name)} or years_in(name)


SOURCE = file_source(
    Spreadsheets(
        TABLE,
        (Layout(("cvr", "used_kg_n")), Layout(("cvr",), marks=(r"c\d{3,}.*",), detail=True)),
        years_in=_years_in,
    ),
    "Fertiliser accounts",
    AGRICULTURAL_AGENCY,
    Evidence.PROFILE,
    "The boxes' meanings are those of the 2018/19 form, and their numbers drift between years.",
)
