from landbruget.denmark.regulatory import (
    FOOD_AGENCY,
    file_source,
    file_table,
)
from landbruget.engine.spreadsheets import Spreadsheets
from landbruget.schema.columns import Date, Flag, Number, Text, Timestamp
from landbruget.schema.layouts import Layout
from landbruget.schema.sources import Evidence

FROM, TO = "i_11_afsendelsessted", "i_12_bestemmelsessted"

TABLE = file_table(
    "animal_exports",
    "Consignments of live animals out of Denmark, from TRACES. They name no CVR or CHR.",
    (
        Text("reference", "i_2_imsoc_reference", doc="The health certificate."),
        Text("origin", FROM, doc="The place of dispatch.", personal=True),
        Text("origin_country", f"{FROM}_land", doc="Its country."),
        Text("origin_address", f"{FROM}_adresse", doc="Its address.", personal=True),
        Text("origin_city", f"{FROM}_by", doc="Its town.", personal=True),
        Text("origin_postcode", f"{FROM}_postnummer", doc="Its postcode.", personal=True),
        Text("destination", TO, doc="The place of destination.", personal=True),
        Text("destination_country", f"{TO}_land", doc="Its country."),
        Text("destination_country_code", f"{TO}_iso_kode", doc="That country's ISO code."),
        Text("destination_address", f"{TO}_adresse", doc="Its address.", personal=True),
        Text("destination_city", f"{TO}_by", doc="Its town.", personal=True),
        Text("destination_postcode", f"{TO}_postnummer", doc="Its postcode.", personal=True),
        Timestamp("departed_at", "i_14_dato_og_klokkeslaet_for_afgang", doc="As stated; in UTC if it names a zone."),
        Date("arrives_on", "i_14_ankomstdato", doc="The day of arrival."),
        Number("journey_hours", "i_24_anslaaet_forsendelsestid_hours", doc="As estimated.", unit="h"),
        Flag("has_journey_log", "logbog_ja_nej", doc="A journey log is kept."),
        Text("commodity", "i_30_commodities", doc="The kind of animal."),
        Number("quantity", "i_27_quantity", doc="As stated, which for live animals is a head count."),
    ),
    known_by=("reference", "commodity"),
    national_rows=35_000,
)

SOURCE = file_source(
    Spreadsheets(TABLE, (Layout(("reference", "commodity", "quantity")),), numbered_by=("commodity", "reference")),
    "Exports of live animals",
    FOOD_AGENCY,
    Evidence.PROFILE,
    "The form of its times and quantities, and the layout of the pig exports of 2017 to 2024.",
)
