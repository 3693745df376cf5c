"""The public forms of text that comes from a cell of a Danish source."""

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
MUNICIPALITY = r"\pL+(?:[ -]\pL+)?(?: \d\d?)?"
SPECIES = label()
SOIL = label()
PRODUCT_STATUS = label("produkt|produktet|godkendt|afmeldt|udløbet|afslået")

# The agency adds, rewords and cuts off crop names, so a name is known by how its first word ends.
_CROP_ENDINGS = """
    afgrøde afgrøder agurker anden andre areal arealer asparges bar bede bederoer bestøver blandet blanding blomme
    blommer blomster brak braklagte broccoli buske byg bælgsæd bær bæredygtig bønner champignon containerplads
    courgette dild ej el en frugt frø græs græskar grønt grøntsager  hamp hassel havre havtorn helsæd humle
    hvede hyben hyld hønsegård hør ikke intern kartofler kastanje kløver korn kvæde kål lucerne lukket lupin løg majs
    melon mispel miljøtiltag mvj nyplantning offentlig områder pastinak permanent persille pil planter
    planteskolekulturer poppel porre pærer quinoa rabarber raps rekreative ribs roer rug rybs rødder salat selleri
    sennep rod skokker skov skovdrift skovlandbrug skovrejsning solhat solsikke sorghum sorrel spelt spinat statslig
    stauder storfrugtet svampe tagetes tomater triticale træer udnyttet udtagning udyrket ukendt urter valnød
    vindrue druer æbler ærter økologisk øvrige årig gul japan kinesisk lysåbne medicinpl"""
_SHORT = ("el", "en", "ej", "bar", "gul", "anden", "andre")
_CROP_WORD = "|".join(word if word in _SHORT else f"[a-zæøå]*{word}" for word in _CROP_ENDINGS.split())
CROP_NAME = "|".join(
    [
        label(f"(?:mfo ?- ?|20-)?(?:{_CROP_WORD}|bræmme)"),
        known("Chrysanthemum Garland, frø", "Bæredygtig skovdrift i Natura 2000-område", "Intern kode: Bar jord"),
        known("MFO-brak, Udtagning, ej landbrugsareal", "Andre af slægten Vaccinium"),
    ]
)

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
