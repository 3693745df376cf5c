from landbruget.clients.arcgis import ArcGis
from landbruget.clients.wfs import Wfs
from landbruget.denmark.publishers import FVM_WFS, MILJOEGIS, PORTAL_WFS
from landbruget.engine.feeds import Layers
from landbruget.schema.columns import (
    AREA_HA,
    LAYER,
    OTHER_ATTRIBUTES,
    POLYGON,
    Code,
    Date,
    Flag,
    Integer,
    Number,
    Text,
    Timestamp,
)
from landbruget.schema.identifiers import CVR, CVR_VALID
from landbruget.schema.sources import UNKNOWN_LICENCE, Cadence, Evidence, Source
from landbruget.schema.tables import Reading, Table

NATURE_AGENCY = (
    "https://gis.nst.dk/server/rest/services/autonom/Klima_lavbund_demarkation___offentlige_projekter/FeatureServer"
)
MARS = "https://mars.sgav.dk/geo/wfs"
FVM_LAYERS = (
    *(f"N2000_projekter:Hydrologi_{stage}" for stage in "EF"),
    *(f"Ovrige_projekter:Vandloebsrestaurering_{stage}" for stage in "EF"),
    *(f"Vandprojekter:{aim}_{stage}_samlet" for aim in ("Fosfor", "Kvaelstof", "Lavbund") for stage in "EF"),
    "Vandprojekter:Private_vaadomraader",
    "Vandprojekter:Restaurering_af_aadale_2024",
)
STAGE = """CASE WHEN regexp_matches(layer, '_f(_samlet)?$') THEN 'study' WHEN contains(layer, 'forslag') THEN 'proposal'
    WHEN regexp_matches(layer, '_e(_samlet)?$') THEN 'established'
    WHEN lower(status) = 'forundersøgelsestilsagn' THEN 'study' WHEN lower(status) = 'etableringstilsagn' THEN 'granted'
    WHEN lower(status) = 'anlagt' THEN 'established' END"""
# The national register also lists new forest, and land that is only taken out of cultivation.
IS_ABOUT_WATER = "mars_id IS NULL OR regexp_matches(lower(measure), 'vådområde|lavbund|ådal|vandløb')"
COUNTED = "coalesce(stage, '') NOT IN ('study', 'proposal') AND is_about_water IS NOT FALSE"

WATER_PROJECTS = Table(
    "silver.water_projects",
    "Wetland, lowland and stream restoration projects. Layers overlap and share no schema.",
    columns=(
        LAYER,
        Code.derived("project_id", "coalesce(mars_id, global_id, outline_id(geometry))", doc="Repeats end in ~2, ~3."),
        Code.derived(
            "stage", STAGE, doc="`established`, `granted`, `study` or `proposal`, if its layer or status tells."
        ),
        Flag.derived("is_about_water", IS_ABOUT_WATER, doc="False for another measure, such as new forest."),
        Text("title", "titel", "projektnavn", "projektn", doc="Often cut to 20 characters."),
        Text("status", "status", "projektgodk", doc="The publisher's own status."),
        Text("phase", "afgoer_fase2", doc="The phase decided on."),
        Text("scheme", "ordning", "tilskudsordning", doc="The support scheme."),
        Text("measure", "indsats", "virkemiddel", doc="The measure."),
        Text("theme", "temanavn", doc="The map theme."),
        Text("theme_code", "kode", doc="Its code."),
        Text("journal_number", "journalnr", "sags_id", doc="The case."),
        Text("field_number", "marknr", doc="The applicant's field label."),
        CVR.read_from("cvr"),
        CVR_VALID,
        Text("applicant", "ansoeger", doc="The applicant.", personal=True),
        Text("budget_text", "budget", doc="As written, since its number format is unknown."),
        Integer("grant_year", "tilsagnsaa", "a_runde", "ansoegningsrunde_aar", doc="The year of the grant or round."),
        Integer("start_year", "startaar", doc="First year."),
        Integer("end_year", "slutaar", doc="Last year."),
        Date("starts_on", "startdato", "projektstart", doc="First day."),
        Date("ends_on", "slutdato", "projektslut", doc="Last day."),
        Code("global_id", "GlobalID", doc="The id in the Nature Agency's layer."),
        Code("mars_id", "mars_id", doc="The id in the national register, MARS."),
        Timestamp("study_granted_at", "forundersoegelsestilsagn_dato", doc="When a study was granted."),
        Timestamp("granted_at", "etableringstilsagn_dato", doc="When the grant to build it was given."),
        Timestamp("established_at", "anlaegelse_dato", doc="When it was built."),
        Number("nitrogen_effect_t", "kvaelstofeffekt_t", doc="The nitrogen that it is expected to retain.", unit="t"),
        Number("declared_area_ha", "areal_ha", doc="As the publisher states it.", unit="ha"),
        OTHER_ATTRIBUTES,
        AREA_HA,
        POLYGON,
    ),
    key=("layer", "project_id"),
    number_repeats=True,
    partition="layer",
    may_be_empty=True,
    read=Reading(
        forbidden_attributes=(
            "IMK_areal",
            "Afgkode",
            "MARKBLOKNR",
            "status_bnbo",
            "toerv_pct",
            "BFEnummer",
            "kommunekode",
        )
    ),
    ignore=("enhedskontakt", "bemaerkning", "updated", "udtagningseffekt_ha", "skovrejsningseffekt_ha"),
    uncounted=f"NOT ({COUNTED})",
    national_rows=5_635,
)

SOURCE = Source(
    name="water_projects",
    title="Water and lowland restoration projects",
    publisher="The agricultural agency, Miljøstyrelsen, Danmarks Miljøportal and Naturstyrelsen",
    licence=UNKNOWN_LICENCE,
    evidence=Evidence.OTHER_CLIENTS,
    cadence=Cadence.WEEKLY,
    feed=Layers.named(
        *(Wfs(FVM_WFS, layer, page_size=1000) for layer in FVM_LAYERS),
        Wfs(f"{MILJOEGIS}/vandprojekter/wfs", "vandprojekter:kla_projektforslag", page_size=1000),
        Wfs(f"{MILJOEGIS}/vandprojekter/wfs", "vandprojekter:kla_projektomraader", page_size=1000),
        Wfs(PORTAL_WFS, "landbrugsdrift:N2000_HYDROLOGI", page_size=1000),
        Wfs(MARS, "mars:projekter_samlet", sort_by="mars_id", page_size=1000),
        klima_lavbund=ArcGis(NATURE_AGENCY, 0),
        # No other client has rows from it, and the national register lists that agency's projects too.
        optional=("klima_lavbund",),
    ),
    tables=(WATER_PROJECTS,),
    unconfirmed="Which layer has which attributes, and that _E is establishment and _F a feasibility study. Another "
    "client needs legacy TLS for gis.nst.dk, and has no rows from it, so the table is complete without klima_lavbund.",
)
