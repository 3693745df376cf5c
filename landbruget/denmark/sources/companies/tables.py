"""The tables of the company register. An attribute name with dots is a path into its JSON document."""

from dataclasses import replace

from landbruget.schema.columns import Code, Column, Date, Flag, Integer, Number, Text, Timestamp, row_id
from landbruget.schema.identifiers import CVR, CVR_VALID, MUNICIPALITY_CODE
from landbruget.schema.tables import Agrees, Filled, Merge, Remark, Table

# K/S, A/S, ApS, IVS, foundations, associations and co-operatives. Any other form may be named after a person.
CORPORATE_FORMS = (40, 60, 80, 81, 90, 100, 110, 130, 140)

NUMBER = (CVR.read_from("cvrNummer", required=True), CVR_VALID)
P_NUMBER = Code("p_number", "pNummer", doc="The production unit's number, 10 digits.", required=True)
UPDATED_AT = Timestamp("updated_at", "sidstOpdateret", doc="When the register last changed it.")


def _address(name: str, wire: str, doc: str) -> Column:
    return Text(name, f"beliggenhedsadresse.{wire}", doc=doc, personal=True)


def _industry(name: str, wire: str, doc: str) -> Column:
    return Column(name, "VARCHAR", doc, (f"{wire}.branchekode",), "pad_digits({}, 6)")


SHARED = (
    Integer("legal_form_code", "virksomhedsform.virksomhedsformkode", doc="The firm's form: 10 is a sole trader."),
    Flag.derived(
        "is_personal",
        f"coalesce(legal_form_code NOT IN {CORPORATE_FORMS}, true)",
        doc="By the legal form, the name and address may be a person's, and must be masked. True if it is unknown.",
    ),
    Flag("advertising_protected", "reklamebeskyttet", doc="Must not be used for marketing (reklamebeskyttet)."),
    Text("name", "navne.navn", doc="The newest name.", personal=True),
    _address("street", "vejnavn", "The street of the newest address."),
    _address("street_code", "vejkode", "The street's code in its municipality."),
    _address("house_number", "husnummerFra", "The house number."),
    _address("house_letter", "bogstavFra", "The letter after it."),
    _address("floor", "etage", "The floor."),
    _address("door", "sidedoer", "The side or door."),
    _address("locality", "bynavn", "The village or district."),
    _address("postcode", "postnummer", "The postcode."),
    _address("post_town", "postdistrikt", "The postcode's name."),
    Code("address_id", "beliggenhedsadresse.adresseId", doc="Its UUID in the address register.", personal=True),
    MUNICIPALITY_CODE.read_from("beliggenhedsadresse.kommune.kommuneKode"),
    Text("municipality", "beliggenhedsadresse.kommune.kommuneNavn", doc="The municipality's name."),
    Code("country_code", "beliggenhedsadresse.landekode", doc="The country of the address."),
    _industry("industry_code", "hovedbranche", "The newest main industry, 6 digits. Farming starts with 01."),
    Text("industry", "hovedbranche.branchetekst", doc="Its name. A closed firm may have an older classification."),
    *(_industry(f"industry_code_{n + 1}", f"bibranche{n}", "A present secondary industry.") for n in (1, 2, 3)),
    Date("started_on", "livsforloeb.periode.gyldigFra", doc="The first day of its latest period of existence."),
    Date("ended_on", "livsforloeb.periode.gyldigTil", doc="The last day of that period; null while it lasts."),
    UPDATED_AT,
    Timestamp("indexed_at", "sidstIndlaest", doc="When the search service last took it in."),
)

COMPANIES = Table(
    "silver.companies",
    "Every firm whose valid CVR occurs in the lake, or that has owned one of those or an inspected unit, in its "
    "newest state. Persons' identities, beneficial owners, managers, c/o names, phones and e-mail are left out.",
    columns=(
        *NUMBER,
        *SHARED,
        Text("legal_form", "virksomhedsform.kortBeskrivelse", doc="The form in short, such as APS."),
        Text("legal_form_name", "virksomhedsform.langBeskrivelse", doc="The form in full."),
        Column("status", "VARCHAR", "In capitals.", ("virksomhedMetadata.sammensatStatus",), "upper({})"),
        Text("legal_status", "virksomhedsstatus.status", doc="The newest legal state. Sole traders may have none."),
        Date("founded_on", "virksomhedMetadata.stiftelsesDato", doc="The day of foundation."),
        Integer("production_units", "virksomhedMetadata.antalPenheder", doc="How many units it has."),
        Number("capital", "attributter.KAPITAL", doc="Registered capital.", unit="capital_currency"),
        Code("capital_currency", "attributter.KAPITALVALUTA", doc="Its currency."),
        Text("purpose", "attributter.FORMÅL", doc="The stated purpose.", personal=True),
        Text("financial_year_start", "attributter.REGNSKABSÅR_START", doc="Month and day, as `--07-01`."),
        Code(
            "legal_owners",
            "deltagerRelation",
            doc="A JSON list with each legal owner's `kind`, `cvr`, days `from` and `to`, and lowest share of "
            "`capital` and `votes`. Null if they were not fetched or cannot be read. See `gold.company_owners`.",
            personal=True,
        ),
    ),
    key=("cvr",),
    looked_up=True,
    version="updated_at",
    expect=(Filled("name", 0.9), Filled("legal_form_code", 0.9), Filled("advertising_protected", 0.9)),
)

UNITS = Table(
    "silver.production_units",
    "The places of work of those firms, and the inspected ones. To find the firm on a given day, use "
    "`production_unit_owners`.",
    columns=(P_NUMBER, replace(CVR.read_from("virksomhedsrelation.cvrNummer"), doc="Its newest owner."), *SHARED),
    key=("p_number",),
    looked_up=True,
    version="updated_at",
    expect=(Filled("cvr", 0.9),),
    may_be_empty=True,
)

OWNERSHIP = (
    P_NUMBER,
    *NUMBER,
    Date("owned_from", "periode.gyldigFra", doc="The first day."),
    Date("owned_to", "periode.gyldigTil", doc="The last day; null while it lasts."),
)
OWNERS = Table(
    "silver.production_unit_owners",
    "Which firm each production unit has belonged to, and when.",
    columns=(*OWNERSHIP, row_id(*OWNERSHIP)),
    key=("row_id",),
    looked_up=True,
    may_be_empty=True,
)

EMPLOYMENT = (
    Code("period", "serie", doc="`year`, `quarter` or `month`. They overlap, so choose one.", required=True),
    Integer("year", "aar", doc="The calendar year.", required=True),
    Integer("number_in_year", "nummer", doc="The quarter or month; 1 for a year.", required=True),
    Integer("employees", "antalAnsatte", doc="Persons employed; null where only a band is given."),
    Number("full_time_equivalents", "antalAarsvaerk", doc="Their work, in full-time jobs."),
    Code("employees_band", "intervalKodeAntalAnsatte", doc="As `ANTAL_2_4`, which is two to four."),
    Code("full_time_band", "intervalKodeAntalAarsvaerk", doc="The same for full-time equivalents."),
)
PERIOD = ("period", "year", "number_in_year")
EMPLOYEES = Table(
    "silver.company_employees",
    "Each firm's employment by year, quarter and month. A missing period is unknown, not zero.",
    columns=(*NUMBER, *EMPLOYMENT),
    key=("cvr", *PERIOD),
    looked_up=True,
    may_be_empty=True,
)
UNIT_EMPLOYEES = Table(
    "silver.production_unit_employees",
    "Each production unit's employment by year, quarter and month.",
    columns=(P_NUMBER, *EMPLOYMENT),
    key=("p_number", *PERIOD),
    looked_up=True,
    may_be_empty=True,
)

LOOKUPS = Table(
    "silver.company_lookups",
    "Every number that the register was asked about, and whether it knew it.",
    columns=(
        Code("kind", "kind", doc="`cvr` or `p_number`.", required=True),
        Code("number", "number", doc="The number.", required=True),
        Flag("found", "found", doc="The register has it.", required=True),
    ),
    key=("kind", "number"),
    looked_up=True,
)

REPORTED_PERIOD = "regnskab.regnskabsperiode"
PERIOD_START = Date("period_start", f"{REPORTED_PERIOD}.startDato", doc="The first day of the financial period.")
PERIOD_END = Date("period_end", f"{REPORTED_PERIOD}.slutDato", doc="Its last day.")
FILING_ID = Code("filing_id", "urn", doc="The filing's id in the register.")
DOCUMENT_URL = Code("document_url", "dokumentUrl", doc="Where the annual report is in XBRL, if it is.")
FILINGS = Table(
    "silver.company_filings",
    "All that the firms have filed, including reports that were later replaced.",
    columns=(
        replace(FILING_ID, required=True),
        *NUMBER,
        Code("case_number", "sagsNummer", doc="The authority's case."),
        Text("kind", "offentliggoerelsestype", doc="`regnskab` for accounts."),
        Timestamp("published_at", "offentliggoerelsesTidspunkt", doc="When it was published."),
        Flag("is_refiled", "omgoerelse", doc="It replaces an earlier filing."),
        PERIOD_START,
        PERIOD_END,
        DOCUMENT_URL,
    ),
    key=("filing_id",),
    looked_up=True,
    may_be_empty=True,
)

READ = "read"
REPORTS = Table(
    "silver.annual_reports",
    "The main figures of each financial period, from the newest filing for it. They are the firm's own, not its "
    "group's, and as filed. Sole traders file none.",
    columns=(
        *NUMBER,
        PERIOD_START,
        replace(PERIOD_END, required=True),
        Code("currency", "unit", doc="That of the amounts; nearly always DKK."),
        Number("revenue", "Revenue", doc="Turnover, which small firms may omit.", unit="currency"),
        Number("gross_profit", "GrossProfitLoss", doc="Gross profit or loss.", unit="currency"),
        Number("profit", "ProfitLoss", doc="The period's profit or loss.", unit="currency"),
        Number("equity", "Equity", doc="Equity on the last day.", unit="currency"),
        Number("assets", "Assets", doc="Total assets on the last day.", unit="currency"),
        Number("average_employees", "AverageNumberOfEmployees", doc="As filed; some write 1.556 for 1,556."),
        Text("reading", "reading", doc="`read`, or why there are no figures. Then the next fetch tries again."),
        FILING_ID,
        DOCUMENT_URL,
    ),
    key=("cvr", "period_end"),
    looked_up=True,
    write=Merge(),
    expect=(
        Agrees(
            f"SELECT count(*) FILTER (reading <> '{READ}') > greatest(20, count(*) / 2) "
            "FROM this WHERE document_url IS NOT NULL",
            "false",
            "most reports in XBRL can be read",
        ),
        Remark(f"reading = '{READ}' OR document_url IS NULL", "a report that gave no figures: see `reading`"),
    ),
    may_be_empty=True,
)

REGISTER_TABLES = (COMPANIES, UNITS, OWNERS, EMPLOYEES, UNIT_EMPLOYEES, LOOKUPS)
REPORT_TABLES = (FILINGS, REPORTS)
TABLES = REGISTER_TABLES + REPORT_TABLES
