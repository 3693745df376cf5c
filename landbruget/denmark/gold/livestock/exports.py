from pathlib import Path

from landbruget.schema.columns import Code, Column, Date, Integer, Number
from landbruget.schema.forms import OWN
from landbruget.schema.models import Model
from landbruget.schema.tables import Agrees, Holds, Table

EXPORTS = "silver.animal_exports"

MODEL = Model(
    Table(
        "gold.animal_exports_by_country",
        "Live animals sent abroad, by year, species and country, and how many had a long journey. It holds the loaded "
        "files only, so see from the dates whether a year is whole.",
        columns=(
            Integer("year", doc="The year of departure, or else of arrival. -1 if neither is stated."),
            Code("species", doc="`pigs`, `cattle`, `horses`, `sheep and goats`, `poultry` or `other`.", form=OWN),
            Code("country_code", doc="The destination's ISO code, or `unknown`.", form=OWN),
            Integer("consignments", doc="The health certificates."),
            Number("animals", doc="The animals. Null if a row states no number, or a rejected row may belong here."),
            Number("animals_at_least", doc="Those that are stated. The next three are parts of this."),
            Number("animals_over_8_hours", doc="On journeys planned to take over 8 hours. Null if no time is stated."),
            Number("animals_over_24_hours", doc="The same for 24 hours. Rests may be included, so it shows no breach."),
            Number("animals_without_hours", doc="On journeys whose time is not stated."),
            Date("first_on", doc="The first consignment."),
            Date("last_on", doc="The last one."),
            Column("_rows", "VARCHAR[]", "`file_id,row_id` of each row."),
        ),
        key=("year", "species", "country_code"),
        expect=(
            Agrees("SELECT sum(len(_rows)) FROM this", f"SELECT count(*) FROM {EXPORTS}", "every row counts once"),
            Agrees(
                "SELECT sum(animals_at_least) FROM this",
                f"SELECT sum(quantity) FILTER (quantity BETWEEN 0 AND 1e9) FROM {EXPORTS}",
                "the animals add up",
                tolerance=0.5,
            ),
            Holds("animals_over_8_hours + animals_without_hours <= animals_at_least", "the parts fit in the whole"),
        ),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=(EXPORTS,),
    uses={EXPORTS: "list_contains(this._rows, that.file_id || ',' || that.row_id)"},
)
