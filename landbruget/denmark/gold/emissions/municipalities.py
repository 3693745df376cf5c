from pathlib import Path

from landbruget.denmark import forms
from landbruget.denmark.gold import zones
from landbruget.denmark.gold.companies.keys import CALENDAR_YEAR
from landbruget.denmark.gold.emissions import factors
from landbruget.denmark.gold.emissions.factors import ACCOUNTS, FIELDS, HERDS
from landbruget.denmark.gold.sums import sum_gate
from landbruget.schema.columns import Code, Column, Flag, Number, Text
from landbruget.schema.forms import OWN
from landbruget.schema.models import Model, Sql
from landbruget.schema.tables import Table

PIECES, LAND = "gold.field_municipalities", "gold.land_by_municipality"
PLAIN_NAME = Sql("CREATE TEMP MACRO plain_name(name) AS regexp_replace(lower(name), 's?( (regions)?kommune)?$', '')")

MODEL = Model(
    Table(
        "gold.emissions_by_municipality",
        f"Greenhouse gases from peat, livestock and fertiliser in each municipality. {factors.AVERAGES} Every sum is "
        "a lower bound, since some land, animals and firms have no estimate.",
        columns=(
            CALENDAR_YEAR,
            Code(
                "municipality_code",
                doc="Where the land or the herd lies, or `outside`. What cannot be placed has `unknown`.",
                form=OWN,
            ),
            Text("municipality_name", doc="Its name.", form=forms.MUNICIPALITY),
            factors.FACTOR_YEAR,
            Flag("field_map_is_extract", doc="It may then hold more fields than are summed here."),
            zones.MAY_LACK_FIELDS,
            Number("farmed_ha", doc="Its farmland in the lake.", unit="ha"),
            zones.share("peat_known_share", "The part of that land whose emissions from peat are known, if only as 0."),
            zones.share("fertiliser_known_share", "The part whose firm's nitrogen is known, and is placed on it."),
            Number("peat_without_factor_ha", doc="Peat that has no estimate, such as under nature.", unit="ha"),
            *map(factors.at_least, (*factors.PEAT, factors.IN_PROJECT, *factors.LIVESTOCK, *factors.FERTILISER)),
            Column("_fields", "VARCHAR[]", "The `field_id` of each of its fields with peat."),
            Column("_herds", "VARCHAR[]", "The `row_id` of each of its herds."),
            Column("_firms", "VARCHAR[]", "The `cvr` of each firm whose nitrogen is counted."),
        ),
        key=("year", "municipality_code"),
        expect=(
            *factors.conserved(fields="factor_year NOTNULL"),
            sum_gate("farmed_ha", "farmed_ha", f"{LAND} WHERE factor_year_of(year) NOTNULL", tolerance=1),
        ),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=(FIELDS, PIECES, LAND, "silver.fields", "silver.dagi"),
    optional=(HERDS, ACCOUNTS),
    steps=(*factors.ACTIVITY, PLAIN_NAME),
    uses={
        LAND: "that.year = this.year AND that.municipality_code = this.municipality_code",
        **dict.fromkeys((FIELDS, PIECES), "that.year = this.year AND list_contains(this._fields, that.field_id)"),
        HERDS: "that.year = this.year AND list_contains(this._herds, that.row_id)",
        ACCOUNTS: "that.year = this.year AND list_contains(this._firms, that.cvr)",
        "silver.dagi": zones.SAME_MUNICIPALITY,
        "silver.fields": "false",
    },
)
