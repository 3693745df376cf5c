"""The tables of Landbruget.dk's estimate. They hold no CVR, and nothing about a firm is built from them."""

from dataclasses import replace

from landbruget.denmark.sources import spray_journals
from landbruget.schema.columns import AREA_HA, POLYGON, Code, Flag, Integer, Number, Text
from landbruget.schema.identifiers import CropCode
from landbruget.schema.tables import Filled, Table

PLACED_PERCENT = {
    **{2010: 55.7, 2011: 63.1, 2012: 62.6, 2013: 66.6, 2015: 81.8, 2016: 87.2, 2017: 86.9},
    **{2018: 90.5, 2019: 91.6, 2020: 92.7, 2021: 92.1, 2022: 91.2, 2023: 90.0, 2024: 92.0},
}
"""The journal rows that were placed on fields, by Landbruget.dk's documentation. The zip does not state them."""
_PLACED = " ".join(f"WHEN {year} THEN {percent / 100:.3f}" for year, percent in PLACED_PERCENT.items())

PLAN_YEAR = replace(
    Integer("plan_year", "year", doc="The spray year, from 1 August of this year.", required=True), type="INTEGER"
)
FIELD_UUID = Code("field_uuid", "field_uuid", doc="The dataset's own id of the field.")
PRODUCT_ID = Text("product_id", "pesticide_registration_number", doc="The registration number, such as 18-416.")

YEARS = Table(
    "silver.pesticide_dataset_years",
    "The dataset's control totals for each year. A load is refused unless its allocations add up to them.",
    columns=(
        PLAN_YEAR,
        Integer("allocations", "public_allocation_rows", doc="The year's allocations.", required=True),
        Integer("fields", "unique_fields", doc="The fields that they name."),
        Integer("journal_rows", "unique_source_records", doc="The journal rows that they are shares of."),
        Number("total_quantity", "total_allocated_quantity", doc="All units added together, so only a check."),
        Number("treated_area_ha", "total_allocated_cumulative_treated_area_ha", doc="Over all products.", unit="ha"),
        Number("mean_confidence", "average_match_confidence", doc="The mean of the publisher's scores."),
        Number.derived(
            "placed_share_of_rows",
            f"CASE plan_year {_PLACED} END",
            doc="The share of the year's journal rows that were placed on fields, as the publisher documents it.",
        ),
    ),
    key=("plan_year",),
    partition="plan_year",
    ignore=("partial_field_rows", "source_rows"),
)

PRODUCTS = Table(
    "silver.pesticide_dataset_products",
    "The dataset's copy of the product register, which is one snapshot for all years.",
    columns=(
        replace(PRODUCT_ID, required=True),
        Text("name", "product_name", doc="The product's name.", per_piece=True),
        Flag("pfas", "pfas_flag", doc="The publisher counts it as a PFAS product. Its list may differ from ours."),
        Number("load_total", "samlet_belastning", doc="The load of one kg or litre.", unit="B"),
    ),
    key=("product_id",),
    ignore=("active_substances", "approval_status"),
    expect=(Filled("load_total", 0.1),),
)

FIELDS = Table(
    "silver.pesticide_dataset_fields",
    "The fields that the dataset places use on, from the field map of `plan_year` plus one. A field that is absent is "
    "not known to be unsprayed. Rows that repeat an id are merged, and keep the lowest of values that differ.",
    columns=(
        PLAN_YEAR,
        replace(FIELD_UUID, required=True),
        CropCode("crop_code", "crop_code", doc="The agency's crop code.", per_piece=True),
        Number("declared_area_ha", "area_ha", doc="The area that the dataset states.", unit="ha", per_piece=True),
        Text("municipality", "municipality", doc="As the dataset states it.", per_piece=True),
        AREA_HA,
        POLYGON,
    ),
    key=("plan_year", "field_uuid"),
    partition="plan_year",
    ignore=("organic_farming", "crs"),
)

ALLOCATIONS = Table(
    "silver.pesticide_dataset_allocations",
    "Landbruget.dk's estimates: one journal row's share on one field. It is not what a farmer reported for the field.",
    columns=(
        PLAN_YEAR,
        Integer("row_number", "row_number", doc="The row's position in the year's file, from 1."),
        FIELD_UUID,
        PRODUCT_ID,
        Number("stated_quantity", "allocated_quantity", doc="In the unit that was reported."),
        Integer("stated_unit", "allocated_quantity_unit", doc="1 is g, 2 kg, 3 ml, 4 l and 5 tablets."),
        spray_journals.TABLE.column("unit"),
        replace(
            spray_journals.TABLE.column("quantity"), doc="The year's total on the field, in `unit`. It is no dose."
        ),
        Number("treated_area_ha", "allocated_cumulative_treated_area_ha", doc="Its share of the area.", unit="ha"),
        Number("confidence", "match_confidence", doc="The publisher's score for the fit, from 0 to 1."),
        Flag("is_partial", "is_partial_field_coverage", doc="Only a part of the field was treated."),
    ),
    key=("plan_year", "row_number"),
    partition="plan_year",
    ignore=(
        # This hash is made of the CVR without a secret, so it must stay in bronze.
        "holding_crop_period_hash",
        *("source_record_hash", "plan_period_start", "plan_period_end", "generated_at", "crop_code", "municipality"),
        *("pesticide_name", "reported_cumulative_treated_area_ha", "average_reported_rate_per_treated_ha"),
        *("allocation_method", "matched_field_count"),
    ),
    expect=(Filled("field_uuid", 0.5), Filled("product_id", 0.8), Filled("quantity", 0.8)),
)
