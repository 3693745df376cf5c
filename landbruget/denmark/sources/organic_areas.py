from landbruget.clients.wfs import Wfs
from landbruget.denmark.publishers import AGRICULTURAL_AGENCY, FVM_WFS
from landbruget.denmark.sources.fields import SPRAYED_YEARS
from landbruget.engine.feeds import Yearly
from landbruget.schema.columns import AREA_HA, POLYGON, YEAR, Code, Date, Flag, Integer, Text, row_id
from landbruget.schema.sources import UNKNOWN_LICENCE, Cadence, Evidence, Source
from landbruget.schema.tables import Filled, Table

ORGANIC_AREAS = Table(
    "silver.organic_areas",
    "Fields of authorised organic farms, converted or not yet. They have no CVR: join them to fields by place.",
    columns=(
        YEAR,
        row_id(POLYGON),
        Text("authorisation_number", "AutNR_Iden", doc="The organic authorisation. Not a CVR.", required=True),
        Code("journal_number", "Journalnr", "FSjournal", doc="The application for area support."),
        Text("field_number", "Marknr", doc="The farmer's own label."),
        Date("conversion_on", "Omlaegning", doc="The date of conversion, which may be years ahead."),
        Date("deregistered_on", "Afmeldings", doc="When it left organic farming, if it has."),
        Flag.derived(
            "has_unreadable_date",
            "contains(_unreadable, 'conversion_on') OR contains(_unreadable, 'deregistered_on')",
            doc="One of the two dates was given, but is null because it could not be read.",
        ),
        Integer("conversion_code", "OML", doc="1 or 2. Which of them means fully converted is unknown."),
        AREA_HA,
        POLYGON,
    ),
    key=("year", "row_id"),
    number_repeats=True,
    partition="year",
    expect=(Filled("conversion_on", 0.8),),
    national_rows=81_815,
)

SOURCE = Source(
    name="organic_areas",
    title="Organic areas (Økologiske arealer)",
    publisher=AGRICULTURAL_AGENCY,
    licence=UNKNOWN_LICENCE,
    evidence=Evidence.PROFILE,
    cadence=Cadence.MONTHLY,
    # Whether a field is organic matters in every year that the fields are loaded for.
    feed=Yearly(
        Wfs(FVM_WFS, "Miljoe_og_oekologitilsagn:Oekologiske_arealer_{year}", "geojson"),
        newest=3,
        also_years=SPRAYED_YEARS,
    ),
    needs=("silver.spray_journals",),
    tables=(ORGANIC_AREAS,),
    unconfirmed="The attributes outside 2019 to 2021, what OML means, and whether there are layers after 2024.",
)
