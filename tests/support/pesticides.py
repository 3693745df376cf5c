"""Journals, fields and products for worked examples, and the pesticide models on their own."""

from landbruget.denmark.gold.pesticides import (
    applications,
    companies,
    compliance,
    coverage,
    fields,
    matches,
    unallocated,
    use,
)
from tests.support.lakes import only, put

MODELS = tuple(m.MODEL for m in (use, matches, applications, unallocated, coverage, compliance, fields, companies))


PESTICIDES = only(*MODELS)


def row(cvr, area=10.0, quantity=10.0, unit="l", product="1-1", crop=11, **values):
    """Gold trusts `cvr_valid`, so a company can be called after its case."""
    used = {"area_ha": area, "quantity": quantity, "unit": unit, "product_id": product, "crop_code": crop}
    return {"cvr": cvr, "cvr_valid": True, **used, **values}


def no_use(cvr):
    return {"cvr": cvr, "cvr_valid": True, "no_pesticides": True}


def product(product_id, unit="l", **values):
    flags = dict.fromkeys(("pfas", "glyphosate", "diquat"), False)
    return {"product_id": product_id, "name": product_id, "unit": unit, "status": "Produkt godkendt", **flags, **values}


def put_journal(lake, rows, year=2021):
    numbered = [{**each, "file_id": "f", "row_id": f"{number:04}"} for number, each in enumerate(rows)]
    put(lake, "silver.spray_journals", numbered, partition=str(year))


def put_fields(lake, farms, year=2022, **options):
    """`farms` gives each company's fields as (hectares, is organic) or (hectares, is organic, crop)."""
    rows = [
        {"field_id": f"{cvr}/{number}", "cvr": cvr, "cvr_valid": cvr and True, "declared_area_ha": float(area)}
        | {"is_organic": organic, "crop_code": crop[0] if crop else 11}
        for cvr, owned in farms.items()
        for number, (area, organic, *crop) in enumerate(owned)
    ]
    for table in ("silver.fields", "gold.field_organic"):
        put(lake, table, rows, partition=str(year), **options)
