"""From saved files to profiles: a firm with a rejected row or an unreadable amount has only lower bounds."""

import pytest

from landbruget.denmark import DENMARK
from landbruget.engine.enrich import enrich
from tests.gold.test_rejected_rows import NEEDED, UNREVIEWED, broken, field, zone
from tests.support.companies import models, numbered, of
from tests.support.files import drop
from tests.support.lakes import new_lake, only, put, values
from tests.support.pipeline import import_features

LACKING, WHOLE, ONLY_LOST = "12345674", "10000009", "10000017"
FILES = {
    "premiums.csv": f"""PROD_AAR;CVR;AntalDyr;Beløb_DKK
        2024;{LACKING};1;900
        2024;{LACKING};2;1800;7
        2024;{WHOLE};1;950
        2024;{ONLY_LOST};2;1800;7""",
    "catch crops.csv": f"""PROD_AAR;CVR;EAEller Alternativ Type;Areal
        2024;{LACKING};Brak;10
        ;{LACKING};Brak;5
        2024;{WHOLE};Brak;7""",
    "areas 2024.csv": f"""PROD_AAR;CVR;marknummer;imkareal;ansoegtha_GRUNDBET;tilskudsberetha_GRUNDBET
        2024;{LACKING};1-0;2;2;2
        2024;{LACKING};2-0;3;3;tre
        2024;{WHOLE};1-0;4;4;4
        2024;{WHOLE};2-0;4;;""",
    "injuries.csv": f"CVR;2024;i alt\n{LACKING};mange;9\n{WHOLE};7;7",
    "pesticiddata_2023_2024.csv": "CompanyRegistrationNumber;Code;AcreageSize;AcreageUnit;"
    f"""PesticideRegistrationNumber;DosageQuantity;DosageUnit
        {LACKING};1;1;2;1-1;2;4
        {LACKING};1;1;2;1-2;2;5;4
        {WHOLE};1;2;2;1-1;3;4
        {ONLY_LOST};1;1;2;1-2;2;5;4""",
}
LAND = ("gold.field_environment", "gold.company_environment")


def padded(text):
    """Add sound rows of another firm, since a file is refused if many of its rows are bad."""
    header, *lines = (line.strip() for line in text.splitlines())
    sound = next(line for line in lines if WHOLE in line)
    others = (number for number in range(20_000_000, 20_002_000) if is_valid(number))
    return "\n".join([header, *lines, *(sound.replace(WHOLE, str(number)) for number in others)])


def is_valid(number):
    return (
        sum(int(digit) * weight for digit, weight in zip(str(number), (2, 7, 6, 5, 4, 3, 2, 1), strict=True)) % 11 == 0
    )


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    lake = new_lake(tmp_path_factory.mktemp("rejects"))
    drop(lake, {name: padded(text) for name, text in FILES.items()})
    fields = [field(0, LACKING), field(1, LACKING, broken), *(field(number, WHOLE) for number in (2, 3))]
    import_features(lake, "fields", [*fields, *(field(number, "10000025") for number in range(4, 60))])
    zones = [zone(2, "a", status_bnbo=UNREVIEWED), zone(3, "b", status_bnbo=NEEDED, width=25)]
    import_features(lake, "bnbo", zones)
    land = (model for model in DENMARK.models if model.table.name in LAND)
    enrich(only(*land, *models("companies", "pesticides")), lake)
    return lake


def figure(lake, cvr, columns):
    (row,) = values(lake, f"SELECT {columns} FROM gold.company_profiles WHERE cvr = '{cvr}' AND year = 2024")
    return row


@pytest.mark.parametrize(
    ("total", "bound", "known_part", "of_other_firm"),
    [
        ("slaughter_premium_dkk", "slaughter_premium_dkk_at_least", 900, 950),
        ("catch_crop_declared_ha", "catch_crop_declared_ha_at_least", 10, 7),
        ("basic_payment_ha", "basic_payment_ha_at_least", 2, 4),
        ("injuries", "injuries_min", 0, 7),
        ("pesticide_product_l", "pesticide_product_l_at_least", 2, 3),
        ("pesticide_treated_area_ha", "pesticide_treated_area_ha_at_least", 1, 2),
        ("area_ha", "area_ha_at_least", 1, 2),
    ],
)
def test_only_the_firm_that_lacks_a_row_has_an_unknown_total(lake, total, bound, known_part, of_other_firm):
    assert figure(lake, LACKING, f"{total}, {bound}") == (None, known_part)
    assert figure(lake, WHOLE, total) == (of_other_firm,)


def test_a_firm_whose_only_rows_were_rejected_is_known_and_has_no_zero(lake):
    assert figure(lake, ONLY_LOST, "slaughter_premium_dkk, pesticide_product_l, pesticide_load_per_ha") == (None,) * 3
    assert values(lake, f"SELECT count(*) FROM gold.companies WHERE cvr = '{ONLY_LOST}'") == [(1,)]


def test_its_crops_and_fields_have_lower_bounds_and_it_is_counted_as_unranked(lake):
    crops = f"SELECT crop_area_ha, crop_area_ha_at_least FROM gold.company_crops WHERE cvr = '{LACKING}'"
    assert values(lake, crops) == [(None, 1)]
    assert values(lake, f"SELECT status FROM gold.field_pesticides WHERE cvr = '{LACKING}'") == [("partly_allocated",)]
    listed = "SELECT firms_ranked, firms_unknown FROM gold.ranking_lists WHERE ranking = 'area_ha' AND year = 2024"
    assert values(lake, listed) == [(2, 1)]


def test_a_zone_that_is_not_yet_reviewed_requires_no_action(lake):
    assert figure(lake, WHOLE, "bnbo_ha, bnbo_not_reviewed_ha, bnbo_action_required_ha") == (1.25, 1, 0.25)
    ranked = "SELECT cvr, value FROM gold.rankings WHERE ranking = 'bnbo_action_required_ha'"
    assert values(lake, ranked) == [(WHOLE, 0.25)]


def test_a_rejected_record_or_herd_leaves_the_firms_animal_figures_unknown(tmp_path):
    lake = new_lake(tmp_path)
    firms = ((LACKING, "000010"), (WHOLE, "000020"))
    herds = [of(cvr, chr=site, species_code=15, animals=100) for cvr, site in firms]
    put(lake, "silver.livestock_snapshots", numbered(*herds), partition="2024")
    used = [{**herd, "year": 2024, "month": 1, "animal_doses": 50.0, "animal_days": 3000.0} for herd in herds]
    put(lake, "silver.antibiotic_use", numbered(*used))
    lost = [{"reason": "no readable month", "is_lost": True, "cvr": LACKING, "chr": "000010", "year": 2024}]
    for name, partition in (("livestock_snapshots", "2024"), ("antibiotic_use", "")):
        put(lake, DENMARK.tables[f"silver.{name}"].rejects, lost, partition=partition)
    enrich(only(*models("companies", "livestock")), lake)
    columns = "pig_animals, pig_animals_at_least, livestock_sites, pig_animal_doses, pig_animal_doses_at_least"
    assert figure(lake, LACKING, columns) == (None, 100, None, None, 50)
    assert figure(lake, WHOLE, columns) == (100, 100, 1, 50, 50)
