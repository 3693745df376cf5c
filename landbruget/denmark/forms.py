"""Patterns for the text values from Danish sources that are safe to publish. Other typed text stays private."""

from landbruget.schema.forms import known, label

# Each has too few digits for a telephone number or a date of birth, and too few letters for initials.
JOURNAL_NUMBER = r"\d\d-(?:\d{7}|\d{1,5})"
_NUMBER = r"(?:\d{1,5}|\d{1,4}[-./,_]\d{1,3}|\d{5}-\d\d?|\d{1,3}[-.]\d\d?[-.]\d)"
FIELD_NUMBER = rf"#?{_NUMBER}(?:[- ]?\pL\d?)?|\pL-?{_NUMBER}"
"""Such as `1-0`, `18-1c`, `55.01` or `#21`."""
BLOCK_ID = r"\d{6}-\d\d"
"""A field block, such as `500200-01`."""
PRODUCT_ID = r"\d{1,4}-\d{1,3}|\d{1,3}-\d{4}"
CURRENCY = "[A-Z]{3}"
HERD_NUMBER = r"\d{1,7}"
SPECIES_CODE = r"\d{1,3}"
MUNICIPALITY = r"\pL+(?:[ -]\pL+)?(?: \d\d?)?"
"""Only registers give these names, and nobody types them."""
SPECIES = label(
    """af bass blåmuslinger chinchillaer duer eller europæiske fasaner fritter får gedder geder generelt gæs heste
    hjorte humlebier hummere ildere kalkuner kameler kaniner krebs kvæg lamaer mink pighvarrer rejer ræve sandarter
    skrubber stører sunshine svin torsk tunger vagtler ål æglægningstype slagtetype andre øvrige og grise""",
    endings="dyr fisk fjerkræ fugle høns karper vildt ænder østers",
)
SOIL = label("fin grov svær meget speciel og med ler sand silt humus demo", "jord jordtype sandet blandet holdig")
PRODUCT_STATUS = label("produkt produktet er ikke lovligt ulovligt godkendt afmeldt udløbet afslået forbudt")

# The agency adds and rewords crop names, so a name is known by its words.
CROP_NAME = label(
    """af alm almindelig alternativ anden andre ansøgning anvendelse asier bar bede bestøver bræmme bræmmer bælgpl
    certificerede chips chrysanthemum containerplads direktivimplementerende drivhus efterårsudl egen eget ej
    ekstremt el eller en er fabrik fastholdelse fjernelse for forbedring fra fredskov friland friteret frites
    frivillig før garland granules gul ha hvid hybrid i ikke industriafgr inkl inklusiv intern ital japan kerne
    kinesisk kløve ko kogte konsum kontrolleret krybende kulstofbinding kvælstofregulering l la landbrugsstyrelsen
    langs lavskov lavt lukket lysåbne lægge m mark med medicinpl meget mfo modenhed mso mvj målrettet n natura norm
    normalt nst offentlig og om omdrift omfattet over permanent pil plante pommes pr privat proces pulver på
    randzoner rekreative skov skrællet slettet slægten slæt som spise squash statslig stivelses storfrugtet strand
    sygdomssanerende system søer tidl til to tons træhøjde udb udbetaling udbytte ude udegrise uden udsæd udyrket
    ukendt under undervækst undtagen vaccinium vandbo vandboring vandløb vandmiljø vandmiljøog ved videresalg vikke år
    ægte ø økologi økologisk øvrige""",
    endings="""afgrøde afgrøder agurker areal arealer arter asparges berettiget beskyttelse bladet blandet blanding
    blandinger blomme blommer blomster brak braklagte broccoli brug buske byg bælgsæd bær bæredygtig bønner
    champignon courgette dild dække foder formål frugt frø græs græskar grønt grøntsager hamp hassel havre havtorn
    helsæd humle hvede hyben hyld hønsegård hør jord jorde kartofler kastanje kløver kode korn kvæde kål lagt lucerne
    lupin løg majs melon mispel nyplantning område områder opformering pastinak persille planter planteskolekulturer
    poppel porre pærer quinoa rabarber raps ribs rod roer rug rybs rødbede rødder salat selleri sennep skokker
    skovdrift skovrejsning slåning solhat solsikke sorghum sorrel spelt spinat stauder støtte svampe såede sået
    tagetes tilsagn tilskud tiltag tomater triticale træer type typer udlæg udnyttet udtagning urter valnød vindrue
    druer æbler ærter årig årige bladbede""",
)
_SCHEME = label(
    """af og med til for fra and of the in on to with or art article title chapter i ii iii iv v gudp mrdm mreg miko
    mrsb ptk husdyr plantegenetiske ressourcer
    advisory agri agricultural agriculture aid animal apiculture area areas assets
    assistance basic basis beneficial biodiversity business climate community complementary constraints cooperation
    coupled crisis development direct directive discipline eco environment environmental establishment facing farm
    farmer farmers farming financial forest forests framework fruit greening income information innovation
    investment investments knowledge leader led local management market measures milk natura natural organic
    organisations other payment payments physical practices producer products promotion redistributive reimbursement
    renewal rural scheme schemes school sector services specific support sustainability technical transfer vegetables
    viability village voluntary water welfare young""",
    endings="arbejde betaling fonden ordning ordningen pulje puljen præmie støtte tilskud velfærd",
)
SCHEME = rf"{_SCHEME}(?: ?20\d\d)?"
"""A support scheme, such as `Organic farming - Art. 29` or `GUDP 2020`."""

BNBO_STATUS = known(
    "Ikke gennemgået (default værdi)",
    "Gennemgået, indsats nødvendig",
    "Gennemgået, indsats ikke nødvendig",
    "Frivillig aftale tilbudt (udgået)",
    "Ingen erhvervsmæssig anvendelse af pesticider",
    "Indsats gennemført",
)
INSPECTION_RESULT = known(
    "OK", "Ingen anmærkninger", "Vejledning", "Indskærpelse", "Påbud", "Forbud", "Politianmeldelse"
)
FOCUS_AREA = "(?i:søer - |pattegrise - )?" + known(
    *("Adgang til sutteadfærd", "Ben/haselidelser", "Benproblemer/udskridninger/klove", "Brok", "Coccidiose"),
    *("Dødelighed", "Dødfødte kalve", "Faring og diegivning", "Fodring", "Fremmedlegeme", "Halebid", "Hasesår"),
    *("Hjernehindebetændelse", "Hud og hårlag", "Hudpleje og hårlag", "Huld (trivelighed)", "Huld og fodring"),
    *("Huldstyring", "Hygiejne /nedskrabning /beskidte", "Håndtering og behandling af syge og tilskadekomne dyr"),
    *("Klov- og lemmelidelser", "Klovlidelser", "Ledbetændelse", "Leverbylder", "Luftvejsinfektioner/-lidelser"),
    *("Luftvejslidelser", "Mave-/tarminfektioner", "Mave-tarmlidelser", "Mavesår", "Parasitære problemer"),
    *("Rektalprolaps", "Reproduktion", "Rode- og beskæftigelsesmateriale", "Salmonella håndtering", "Skuldersår"),
    *("Smittebeskyttelse", "Stalde og nærmiljø herunder hygiejne", "Strøelse, beskæftigelses- og rodemateriale"),
    *("Virus infektioner", "Yversundhed", "Øresår"),
)
"""The food agency's list, as its file of advisory agreements words it."""
