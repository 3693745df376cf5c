from landbruget.denmark import forms
from landbruget.denmark.publishers import ENVIRONMENT_AGENCY
from landbruget.denmark.regulatory import (
    COMPANY,
    Year,
    file_source,
    file_table,
)
from landbruget.engine.spreadsheets import Spreadsheets
from landbruget.schema.columns import Code, Flag, Integer, Number, Text
from landbruget.schema.identifiers import CropCode
from landbruget.schema.layouts import Layout
from landbruget.schema.sources import Evidence
from landbruget.schema.tables import Filled
from landbruget.schema.years import plan_years_in

TABLE = file_table(
    "spray_journals",
    "Each company's use of each product on each crop in a plan year. The area repeats on every product's row, so "
    "do not sum it, and sum quantities by unit only.",
    (
        Year("plan_year", "Planår", doc="The year in which the plan starts, on 1 August.", required=True),
        *COMPANY,
        Text("company_name", "CompanyName", doc="As reported.", personal=True),
        Text("street", "StreetName", doc="The company's street.", personal=True),
        Text("house_number", "StreetBuildingIdentifier", doc="Such as 16A.", personal=True),
        Text("floor", "FloorIdentifier", doc="The floor.", personal=True),
        Text("postcode", "PostCodeIdentifier", doc="The postcode.", personal=True),
        Text("city", "City", doc="The town.", personal=True),
        CropCode("crop_code", "Code", doc="The agency's crop code."),
        Text("crop_name", "Name", doc="The crop in Danish."),
        Number("stated_area", "AcreageSize", doc="The area in the unit that was reported."),
        Integer("stated_area_unit", "AcreageUnit", doc="1 is m² and 2 is ha."),
        Number.derived(
            "area_ha",
            "CASE stated_area_unit WHEN 1 THEN stated_area / 10000 WHEN 2 THEN stated_area END",
            doc="The company's area of the crop. Null if its unit is unknown.",
            unit="ha",
        ),
        Text(
            "product_id",
            "PesticideRegistrationNumber",
            doc="The registration number, such as 18-416.",
            form=forms.PRODUCT_ID,
        ),
        Text("product_name", "PesticideName", doc="As reported."),
        Number("stated_quantity", "DosageQuantity", doc="The quantity in the unit that was reported."),
        Integer("stated_unit", "DosageUnit", doc="1 is g, 2 kg, 3 ml, 4 l and 5 tablets."),
        Code.derived(
            "unit",
            "CASE WHEN stated_unit IN (1, 2) THEN 'kg' WHEN stated_unit IN (3, 4) THEN 'l' "
            "WHEN stated_unit = 5 THEN 'tablets' END",
            doc="`kg`, `l` or `tablets`. Mass is never turned into volume. Null if the unit is unknown.",
        ),
        Number.derived(
            "quantity",
            "CASE WHEN stated_unit IN (1, 3) THEN stated_quantity / 1000 "
            "WHEN unit IS NOT NULL THEN stated_quantity END",
            doc="The year's total on the whole area, in `unit`. It is not a dose.",
        ),
        Number.derived("quantity_per_ha", "quantity / nullif(area_ha, 0)", doc="In `unit` for each hectare."),
        Flag("no_pesticides", "NoPesticides", doc="The company used none. Crop, area and product are then null."),
    ),
    known_by=("plan_year", "cvr", "crop_code", "product_id"),
    partition="plan_year",
    expect=(Filled("cvr", 0.5), Filled("quantity", 0.8, where="product_id IS NOT NULL")),
    national_rows=345_000,
)

SOURCE = file_source(
    Spreadsheets(
        TABLE,
        (Layout(("cvr", "product_id", "stated_quantity", "stated_unit")),),
        years_in=plan_years_in,
    ),
    "Spraying journals",
    ENVIRONMENT_AGENCY,
    Evidence.PROFILE,
    "That the quantity is the year's total and not a dose, which is inferred from its values.",
)
