"""A small lake with awkward names, a private person, and figures that are known, zero and unknown."""

import shapely

from landbruget.denmark import DENMARK
from landbruget.engine.enrich import enrich
from tests.support.lakes import only, put

SCRIPT = '</script><script>window.hacked = 1</script><img src=x onerror="window.hacked = 1">'
FORMULA = "=1+1"
SECRETS = ("Privatnavn", "Privatvej")
SCRIPT_FIRM, FORMULA_FIRM, PLAIN_FIRM, PERSON = "99000015", "99000023", "99000031", "99000058"
WEST, SOUTH = 520_000, 6_226_000
FIELDS = {
    # Each is 500 m long, and they lie side by side: its width, firm, crop, pesticide load and share in BNBO.
    "sprayed": (400, SCRIPT_FIRM, (11, "Vinterhvede"), 1.5, 0.3),
    "unsprayed": (300, FORMULA_FIRM, (1, SCRIPT), 0.0, 0.0),
    "unreported": (200, PERSON, (11, "Vinterhvede"), None, None),
    "small": (100, PLAIN_FIRM, (None, None), 5.0, 1.0),
}
FIRMS = [
    {"cvr": SCRIPT_FIRM, "name": SCRIPT, "street": SCRIPT, "municipality": SCRIPT, "municipality_code": "0101"},
    {"cvr": FORMULA_FIRM, "name": FORMULA, "municipality": "DEMO", "municipality_code": "0147"},
    {"cvr": PLAIN_FIRM, "name": "Søndergård Demo ApS", "municipality": "DEMO", "municipality_code": "0147"},
    {"cvr": PERSON, "name": SECRETS[0], "street": SECRETS[1], "is_personal": True},
]
BUILT = ("companies", "company_environment", "company_land", "company_profiles", "rankings", "ranking_lists")


def outline(name):
    west = WEST + sum(FIELDS[other][0] for other in list(FIELDS)[: list(FIELDS).index(name)])
    return shapely.box(west, SOUTH, west + FIELDS[name][0], SOUTH + 500)


def fields(names=FIELDS):
    return [
        {
            "field_id": name,
            "cvr": cvr,
            "cvr_valid": True,
            "crop_code": code,
            "crop_name": crop,
            "area_ha": width / 20,
            "area_m2": width * 500.0,
            **dict.fromkeys(("bnbo_m2", "bnbo_completed_m2"), None if bnbo is None else width * 500.0 * bnbo),
            "estimated_load_per_ha": load,
            "geometry": outline(name),
        }
        for name, (width, cvr, (code, crop), load, bnbo) in FIELDS.items()
        if name in names
    ]


def fill(lake):
    """The company tables are built by their models, so that the masking is the product's own."""
    put(lake, "silver.companies", [{"cvr_valid": True, "is_personal": False, **firm} for firm in FIRMS])
    put(lake, "silver.fields", fields(["sprayed"]), partition="2023")
    put(lake, "silver.fields", fields(), partition="2025")
    put(lake, "gold.field_environment", fields(["sprayed"]), partition="2023")
    put(lake, "gold.field_environment", fields(), partition="2025")
    put(lake, "gold.field_pesticides", fields(), partition="2024")
    land = shapely.box(WEST - 3000, SOUTH - 3000, WEST + 9000, SOUTH + 3000)
    put(lake, "gold.municipality_outlines", [{"municipality_code": "1", "municipality_name": SCRIPT, "geometry": land}])
    enrich(only(*(model for model in DENMARK.models if model.table.short_name in BUILT)), lake)
    return lake


def synthetic(lake):
    lake.home.folder("")
    lake.home.demo_file.write_text("{}")
    return lake
