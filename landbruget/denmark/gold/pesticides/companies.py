from pathlib import Path

from landbruget.denmark.gold.companies.keys import FIRM
from landbruget.denmark.gold.pesticides import columns
from landbruget.denmark.gold.pesticides.columns import SAME_COMPANY, same_total
from landbruget.denmark.gold.sums import with_bound
from landbruget.schema.columns import Flag, Integer, Number, Text
from landbruget.schema.forms import OWN
from landbruget.schema.models import Model
from landbruget.schema.tables import Table

MODEL = Model(
    Table(
        "gold.company_pesticides",
        "All that each company with a valid CVR reported, whether or not it fits any fields. A total is null if any "
        "of its parts is unknown or doubtful. Rates are for each hectare of `treated_area_ha`.",
        columns=(
            columns.PLAN_YEAR,
            FIRM,
            Flag("reported_no_use", doc="It reported only that it used no pesticides."),
            Flag("may_lack_rows", doc="A row in `rejects.spray_journals` may be its own, so no total is known."),
            Integer("reported_rows", doc="Its rows that report a use."),
            Integer("products", doc="The registration numbers among them. Products without one count as one."),
            Number("treated_area_ha", doc="The largest area reported for each crop, summed over crops.", unit="ha"),
            Number("treated_area_ha_at_least", doc="The part of `treated_area_ha` that is known.", unit="ha"),
            *columns.TOTALS,
            *columns.LOWER_BOUNDS,
            *columns.RATES,
            Integer("doubtful_rows", doc="Its rows that cannot be true. They are in no total, lower bound or rate."),
            Text("doubt_reasons", doc="Their `doubt_reason` in `gold.pesticide_use`, joined by `; `.", form=OWN),
            Number("doubtful_kg", doc="What they report by mass. With `product_kg_at_least` it is all.", unit="kg"),
            Number("doubtful_l", doc="What they report by volume. With `product_l_at_least` it is all.", unit="l"),
            Integer("rows_without_load", doc="Its rows whose load is unknown."),
            Integer("allocated_rows", doc="Its rows that were placed on fields. Null without the next year's map."),
            *with_bound(
                Integer("rows_after_deadline", doc="Its rows with that outcome in `gold.pesticide_compliance`.")
            ),
            *with_bound(Integer("rows_cannot_tell", doc="Its rows that the register's dates cannot settle.")),
        ),
        key=("plan_year", "cvr"),
        partition="plan_year",
        expect=(
            *(
                columns.adds_up_to_reported(u, f"coalesce(product_{u}_at_least, 0) + doubtful_{u}", "cvr_valid")
                for u in ("kg", "l")
            ),
            *(
                same_total(
                    f"{total} FROM this",
                    f"{part} FROM gold.pesticide_use WHERE cvr_valid",
                    f"the companies add up to the reported {total.removesuffix('_at_least')}",
                )
                for total, part in (
                    ("reported_rows", "is_use::INTEGER"),
                    *(
                        (f"{name}_at_least", name)
                        for name in ("product_kg", "product_l", "load", "active_ingredient_kg")
                    ),
                )
            ),
        ),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("gold.pesticide_use",),
    optional=("gold.pesticide_matches", "gold.pesticide_compliance", "silver.spray_journals"),
    uses=dict.fromkeys(("gold.pesticide_use", "gold.pesticide_matches", "gold.pesticide_compliance"), SAME_COMPANY)
    | {"silver.spray_journals": "false"},
)
