from dataclasses import replace

from landbruget.clients.arcgis import ArcGis
from landbruget.clients.wfs import Wfs
from landbruget.denmark import forms
from landbruget.denmark.publishers import AGRICULTURAL_AGENCY, FVM_WFS
from landbruget.engine.feeds import Yearly
from landbruget.schema.columns import AREA_HA, POLYGON, YEAR, Code, Flag, Integer, Number, Text, in_form
from landbruget.schema.identifiers import CVR, CVR_VALID, CropCode
from landbruget.schema.sources import Cadence, Evidence, Licence, Source
from landbruget.schema.tables import Filled, Reading, Remark, Table

ROAD_DIRECTORATE = "https://kort.vd.dk/server/rest/services/Grunddata/Marker_og_Markblokke/MapServer"
ADDED_BY_ROAD_DIRECTORATE = (
    *("DatoForHentning", "dato_oprettet", "dato_ophav", "dato_redigeret"),
    *("initialer_oprettet", "initialer_redigeret", "slet", "opdateringsfrekvens"),
)
SCHEME_FLAGS = ("ansPLANTE", "ansMKG", "ansFRUGT", "ansOM", "ansKVAEL", "ansOEA", "ansME", "ansMElavb")
# A spray year starts on 1 August, and is harvested on the next year's fields.
SPRAYED_YEARS = "SELECT DISTINCT plan_year + 1 FROM silver.spray_journals"
JOURNAL_YEAR = r"2000 + try_cast(regexp_extract(journal_number, '^(\d\d)-\d{7}$', 1) AS INTEGER)"
# The id is published, and a farmer may name a field after a neighbour. So only a plain field number goes into it: even
# a hash of a name could be guessed.
FIELD_ID = f"""coalesce(
    CASE WHEN field_number IS NOT NULL THEN {in_form("journal_number", forms.JOURNAL_NUMBER)} || '/'
        || coalesce({in_form("field_number", forms.FIELD_NUMBER)}, outline_id(geometry)) END,
    outline_id(geometry))"""
# Some files give the area under basic payment where the rest give 0 or 1.
PAID = replace(Flag, parse="coalesce(read_flag({}), read_number({}) > 0)")

FIELDS = Table(
    "silver.fields",
    "The fields declared in each year's application for area support.",
    columns=(
        YEAR,
        Code.derived(
            "field_id",
            FIELD_ID,
            doc="Journal and field number, or a hash of the outline without them. That hash also stands for a field "
            "number that is not a plain one, such as `1-0`. Repeats end in ~2, ~3.",
        ),
        CVR.read_from("CVR"),
        CVR_VALID,
        Text("journal_number", "Journalnr", "JOURNALNUM", doc="The application, from 2014."),
        Text("field_number", "Marknr", "MARKNUMMER", doc="The farmer's own label; not unique alone.", personal=True),
        Text("block_id", "Markblok", "BLOKNR", doc="The field block, from 2016."),
        Text("applicant_id", "Ansoeger", "KUNDE_LB", "ANSNR", doc="Until 2013. Not a CVR.", personal=True),
        CropCode("crop_code", "Afgkode", "AFGRKODE", doc="The agency's crop code, from 2010."),
        Text("crop_name", "Afgroede", "AFGR_DENAV", doc="The crop in Danish. Names drift between years."),
        Integer("crop_group", "Hovedafg", doc="Main crop group, in 2016 only."),
        Number(
            "declared_area_ha",
            "IMK_areal",
            "GEOMETRISK",
            "AREAL_HA",
            doc="As mapped.",
            unit="ha",
            required=True,
        ),
        Number("applied_area_ha", "Ansoegt", doc="Area applied for, 2010 to 2014.", unit="ha"),
        PAID("basic_payment", "GB", doc="Declared for basic payment. It does not mean organic."),
        Number("basic_payment_area_ha", "GBanmeldt", doc="Area declared for it, from 2017.", unit="ha"),
        Integer("harvest_year", "HOESTAAR", doc="In some files of 2010."),
        AREA_HA,
        Flag.derived(
            "declared_area_is_doubtful",
            "abs(declared_area_ha - area_ha) > greatest(0.05, 0.1 * area_ha)",
            doc="The declared area differs from the outline's by over 10% and over 0.05 ha. They usually agree to "
            "0.01 ha, so one of them is wrong, or the outline has been cut.",
        ),
        POLYGON,
    ),
    key=("year", "field_id"),
    number_repeats=True,
    partition="year",
    read=Reading(
        partition_hint=f"coalesce({JOURNAL_YEAR}, harvest_year)",
        forbidden_attributes=("MARKBLOKNR", "MB_NR"),
        related_by="journal_number",
    ),
    ignore=(*SCHEME_FLAGS, *ADDED_BY_ROAD_DIRECTORATE),
    expect=(
        Filled("cvr", 0.8, where="year >= 2016"),
        Filled("field_number", 0.8, where="year >= 2014"),
        Filled("journal_number", 0.8, where="year >= 2014"),
        Filled("crop_code", 0.8, where="year >= 2010"),
        Remark("NOT declared_area_is_doubtful", "a declared area far from the outline's"),
    ),
    national_rows=615_788,
)

SOURCE = Source(
    name="fields",
    title="Declared crop fields (Marker)",
    publisher=AGRICULTURAL_AGENCY,
    licence=Licence("CC0-1.0", "As the fiboa project states it; not confirmed with the publisher."),
    evidence=Evidence.REAL_FILE,
    cadence=Cadence.WEEKLY,
    feed=Yearly(
        Wfs(FVM_WFS, "Marker:Marker_{year}", "geojson"),
        newest=3,
        also_years=SPRAYED_YEARS,
        arcgis=ArcGis(ROAD_DIRECTORATE, "Marker {year}"),
    ),
    tables=(FIELDS,),
    needs=("silver.spray_journals",),
    area_margin_m=0,
    unconfirmed="The server's page cap, whether it pages in a stable order unsorted, and the ArcGIS layers' names.",
)
