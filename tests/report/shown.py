"""The lake that the browser tests share: the showcase, with spraying, places, owners and more years."""

import shapely
from pyproj import Transformer

from landbruget.denmark import DENMARK
from landbruget.engine.enrich import enrich
from landbruget.lake.transaction import LakeTransaction
from tests.support import showcase
from tests.support.lakes import add, only
from tests.support.showcase import FORMULA_FIRM, PLAIN_FIRM, SCRIPT, SCRIPT_FIRM, SOUTH, WEST, fields

TOWN = shapely.Point(WEST + 100, SOUTH - 120)
"""South of the sprayed field, and south-west of the others."""
BUILT = (
    *showcase.BUILT,
    "company_crops",
    "field_municipalities",
    "land_by_municipality",
    "municipality_outlines",
    "towns",
)
STATUSES = {"sprayed": "allocated", "unsprayed": "reported_unsprayed", "unreported": "no_report", "small": "allocated"}
SMALL_FIRMS = (
    "99000066",
    "99000074",
    "99000082",
    "99000090",
    "99000104",
    "99000112",
    "99000120",
    "99000139",
    "99000147",
)


def degrees(point):
    return Transformer.from_crs(25832, 4326, always_xy=True).transform(point.x, point.y)


def fill(lake):
    areas = {
        "municipality": [
            {
                "code": "0147",
                "name": "Demo",
                "geometry": shapely.box(WEST - 3000, SOUTH - 3000, WEST + 900, SOUTH + 3000),
            },
            {
                "code": "0101",
                "name": SCRIPT,
                "geometry": shapely.box(WEST + 900, SOUTH - 3000, WEST + 5000, SOUTH + 3000),
            },
            {"code": "0999", "name": "Tomme", "geometry": shapely.box(WEST + 5000, SOUTH, WEST + 6000, SOUTH + 1000)},
        ],
        "postcode": [{"code": "9999", "name": "Åby", "geometry": TOWN.buffer(50, cap_style="square")}],
    }
    # In 2024 the first firm grew only rye. Two others differ by 10 m², and one has a large farm.
    (rye,) = fields(["sprayed"])
    sizes = {SCRIPT_FIRM: 1234.5, FORMULA_FIRM: 7.002, PLAIN_FIRM: 7.001}
    earlier = [
        {
            **rye,
            "field_id": cvr,
            "cvr": cvr,
            "crop_code": 14,
            "crop_name": "Vinterrug",
            "area_ha": ha,
            "area_m2": ha * 1e4,
        }
        for cvr, ha in sizes.items()
    ]
    firms = [*showcase.FIRMS, *({"cvr": cvr, "name": f"Lille Demo {cvr}"} for cvr in SMALL_FIRMS)]
    used = {"file_id": "f", "row_id": "1", "product_id": "1-1", "unit": "l"}
    sprayed = {"field_key": "theirs", "basis": "Landbruget.dk", "area_ha": 20.0, "rows_without_load": 0}
    tables = {
        ("silver.companies", ""): [{"cvr_valid": True, "is_personal": False, **firm} for firm in firms],
        **{("silver.dagi", layer): rows for layer, rows in areas.items()},
        **{
            (table, year): [{**row, "municipality_code": "0147"} for row in rows]
            for table in ("silver.fields", "gold.field_environment")
            for year, rows in {"2022": [rye], "2024": earlier, "2025": fields()}.items()
        },
        ("silver.bnbo", ""): [{"zone_id": "z", "geometry": shapely.box(WEST, SOUTH + 350, WEST + 400, SOUTH + 500)}],
        ("gold.field_pesticides", "2024"): [{**row, "status": STATUSES[row["field_id"]]} for row in fields()],
        ("gold.pesticide_applications", "2024"): [{**used, "field_id": "sprayed", "quantity": 12.5}],
        ("gold.pesticide_use", "2024"): [{**used, "product_name": SCRIPT}],
        ("gold.sprayed_fields", "2020"): [
            {**sprayed, "estimated_load_at_least_per_ha": 2.5, "geometry": rye["geometry"]}
        ],
        ("gold.sprayed_field_products", "2020"): [{**sprayed, **used, "product_name": "Demomiddel", "quantity": 3.0}],
        ("gold.childrens_sites", ""): [{"site_id": "1/1", "school_buildings": 1, "geometry": TOWN.buffer(9)}],
        ("gold.childrens_site_drift", "2024"): [{"site_id": "1/1", "nearest_field_m": 111.0, "sprayed_fields_500m": 1}],
        ("gold.company_emissions", ""): [{"cvr": SCRIPT_FIRM, "year": 2025, "peat_co2e_t_at_least": 55.5}],
        ("gold.groundwater_findings", ""): [{"municipality_code": "0101", "year": 2025, "share_above_limit": 0.25}],
        ("gold.company_owners", ""): [
            {"cvr": PLAIN_FIRM, "owner_cvr": FORMULA_FIRM, "period_number": 1, "capital_band": "66.67-89.99%"}
        ],
        ("gold.company_groups", ""): [
            {"cvr": FORMULA_FIRM, "year": 2025, "group_cvr": FORMULA_FIRM, "level": 0},
            {"cvr": PLAIN_FIRM, "year": 2025, "group_cvr": FORMULA_FIRM, "parent_cvr": FORMULA_FIRM, "level": 1},
        ],
        ("gold.group_profiles", ""): [
            {"group_cvr": FORMULA_FIRM, "year": 2025, "firms": 2, "area_ha": 20.0, "area_ha_at_least": 20.0}
        ],
    }
    with LakeTransaction(lake) as transaction:
        for (table, partition), rows in tables.items():
            add(transaction, table, rows, partition=partition)
        transaction.commit("test")
    enrich(only(*(model for model in DENMARK.models if model.table.short_name in BUILT)), lake)
    return lake
