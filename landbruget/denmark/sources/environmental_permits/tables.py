from dataclasses import replace

from landbruget.schema.columns import Code, Flag, Text, point, row_id
from landbruget.schema.identifiers import CHR, CVR, CVR_VALID, MUNICIPALITY_CODE
from landbruget.schema.tables import Table

SITE_URL = Code("site_url", "miljoeaktoerUrl", doc="The site's page.", required=True)
KIND = Code("kind", "kind", doc="`inspection`, `enforcement` or `decision`, which includes permits.", required=True)
RECORD_URL = Code("record_url", "record_url", doc="The record's own page.")
CELLS = Text("cells", "cells", doc="The row, as a JSON object of headers and texts.", personal=True)
# The form of the location is unconfirmed, so only numbers that can be metres in Denmark become a point.
EASTING, NORTHING = (
    rf"try_cast(regexp_extract(location, '(?i)^POINT ?\(([4-8]\d{{5}}[.\d]*) (6[0-4]\d{{5}}[.\d]*)\)$', {n}) AS DOUBLE)"
    for n in (1, 2)
)

SITES = Table(
    "silver.environmental_sites",
    "Active livestock farms under environmental supervision.",
    columns=(
        SITE_URL,
        Code("agency_key", "mstNoegle", doc="The agency's key for the site."),
        Text("name", "navn", doc="Often a person's.", personal=True),
        CVR.read_from("cvr"),
        CVR_VALID,
        Code("p_number", "pnr", doc="The production unit."),
        CHR.read_from("chr"),
        Text("address", "fuldAdresse", doc="In one line.", personal=True),
        Text("street", "vejnavn", doc="The street.", personal=True),
        Text("house_number", "husNummer", doc="The number in it.", personal=True),
        Code("postcode", "postNummer", doc="The postcode.", personal=True),
        Text("town", "bynavn", doc="The town.", personal=True),
        Code("activity_code", "hovedaktivitetKode", doc="The main activity."),
        Text("activity", "hovedaktivitetTekst", doc="Its name."),
        Code("group_code", "miljoeaktoerGruppeKode", doc="The kind of site."),
        Text("group_name", "miljoeaktoerGruppeTekst", doc="Its name."),
        Flag("needs_permit", "godkendelsespligtig", doc="The site must have a permit."),
        Flag("major_hazard", "risikovirksomhed", doc="It is a major-hazard site."),
        Text("authorities", "ansvarligeMyndigheder", doc="Who supervises it, as a JSON list of `navn` and `knr`."),
        replace(MUNICIPALITY_CODE.read_from("knr"), doc="The supervising municipality, if there is just one."),
        Code("authority_url", "myndighedUrl", doc="The authority's page."),
        Code("location", "stedfaestelse", doc="As sent.", personal=True),
        replace(point(EASTING, NORTHING), personal=True),
    ),
    key=("site_url",),
)

SITE_PAGES = Table(
    "silver.environmental_site_pages",
    "What each site's page states. For a site with no row here, the records are unknown, not none.",
    columns=(
        SITE_URL,
        Text("title", "title", doc="The page's heading.", personal=True),
        Text("facts", "facts", doc="A JSON object of cards, each an object of labels and texts.", personal=True),
    ),
    key=("site_url",),
)

RECORDS = Table(
    "silver.environmental_records",
    "Inspections, enforcement and decisions, as each site's page lists them.",
    columns=(SITE_URL, KIND, RECORD_URL, CELLS, row_id(SITE_URL, KIND, RECORD_URL, CELLS)),
    key=("row_id",),
    number_repeats=True,
)

RECORD_PAGES = Table(
    "silver.environmental_record_pages",
    "What each record's own page states.",
    columns=(
        RECORD_URL,
        CVR.read_from("cvr"),
        CVR_VALID,
        CHR.read_from("chr"),
        Text("facts", "facts", doc="A JSON object of labels and texts.", personal=True),
        Code("document_url", "document_url", doc="Its first document, which is never fetched.", personal=True),
    ),
    key=("record_url",),
)
