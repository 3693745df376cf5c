from landbruget.denmark.publishers import AGRICULTURAL_AGENCY
from landbruget.denmark.regulatory import (
    COMPANY,
    Year,
    file_source,
    file_table,
)
from landbruget.engine.spreadsheets import Spreadsheets
from landbruget.schema.columns import Date, Flag, Integer, Number, Text
from landbruget.schema.layouts import Layout
from landbruget.schema.sources import Evidence
from landbruget.schema.tables import Filled

N_PER_HA = "kg N/ha"

TABLE = file_table(
    "field_plans",
    "Each field's crop and nitrogen quota in the year's fertiliser plan (GKEA).",
    (
        Year("year", "År", doc="The harvest year.", required=True),
        *COMPANY,
        Text("journal_number", "Journal Nummer", doc="The application."),
        Text("field_number", "Marknummer", doc="The farmer's own label."),
        Text("customer_type", "Kundetype", doc="In 2021 only."),
        Text("applicant_name", "Navn", doc="In 2021 only.", personal=True),
        Date("received_on", "Modtaget Dato", doc="When the agency got the plan."),
        Number("area_ha", "Areal", doc="The field's area.", unit="ha"),
        Number("deducted_area_ha", "Fradrags Arealer", doc="Until 2022.", unit="ha"),
        Number("other_deducted_area_ha", "Øvrige Fradrags Arealer", doc="Until 2022.", unit="ha"),
        Number("deducted_without_catch_crops_ha", "Øvrige Fradrag Uden EA", doc="Until 2022.", unit="ha"),
        Number("catch_crop_base_ha", "Areal til rådighed for EA", doc="Open to catch crops, until 2022.", unit="ha"),
        Flag("is_harmony_area", "Harmoni Areal Indikator", doc="True if ticked: manure may be spread on it."),
        Number("harmony_area_ha", "Harmoni Areal", doc="The area that manure may be spread on.", unit="ha"),
        Text("soil_type", "Jordbundstype", doc="The JB class."),
        Text("soil_type_changed", "Jordbundstype Ændret", doc="The farmer's correction of it."),
        Flag("irrigated", "Vanding Indikator", doc="True if ticked."),
        Integer("crop_code", "Hovedafgrøde", "Hoved afgrøde", doc="The main crop."),
        Text("previous_crop", "Forfrugt", doc="The code of last year's crop."),
        Text("undersown_crop", "Udlæg", doc="The code of the undersown crop."),
        Number("phosphorus_index", "Fosfortal", doc="The soil's, until 2022."),
        Number("previous_crop_deduction_kg_n_per_ha", "N Fradrag Forfrugt", doc="For last year's crop.", unit=N_PER_HA),
        Number("crop_norm_kg_n_per_ha", "N Norm Afgrøde", doc="The main crop's norm.", unit=N_PER_HA),
        Number("undersown_norm_kg_n_per_ha", "N Norm Udlæg", doc="The undersown crop's norm.", unit=N_PER_HA),
        Number("correction_kg_n_per_ha", "N Korrektion", doc="The farmer's correction.", unit=N_PER_HA),
        Number("forecast_correction_kg_n_per_ha", "Korrektion N Prognose", doc="By the forecast.", unit=N_PER_HA),
        Number("quota_kg_n_per_ha", "N Kvote pr. Ha", doc="The quota as a rate.", unit=N_PER_HA),
        Number("quota_kg_n", "N Kvote Mark", doc="The whole field's quota.", unit="kg N"),
    ),
    known_by=("year", "journal_number", "field_number"),
    partition="year",
    expect=(Filled("cvr", 0.5), Filled("area_ha", 0.8)),
    national_rows=586_000,
)

SOURCE = file_source(
    Spreadsheets(
        TABLE, (Layout(("cvr", "journal_number", "field_number", "area_ha", "quota_kg_n")),), journal="journal_number"
    ),
    "Field plans with fertiliser data",
    AGRICULTURAL_AGENCY,
    Evidence.PROFILE,
    "Three columns of 2021, and the units of the deductions and corrections.",
)
