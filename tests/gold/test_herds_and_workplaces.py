"""Rows about land, animals, workplaces and supervision that cannot be true or were rejected."""

import pytest

from landbruget.denmark import DENMARK
from landbruget.engine.enrich import enrich
from tests.gold.test_livestock import CATTLE, HENS, PIGS, herd, holder, pigs
from tests.support.companies import model, models, numbered, of
from tests.support.lakes import new_lake, only, put, values
from tests.support.models import strip

SOUND, SLIPPED, LACKING = "10000009", "12345674", "10000017"
SITES = {SOUND: 1, SLIPPED: 2, LACKING: 3}


def move(cvr, animals):
    return pigs("2025-06-02", animals, sender_chr=f"{SITES[cvr]:06}", sender_herd_number=str(SITES[cvr]))


def decision(cvr, count):
    return {"p_number": cvr, "decided_on": "2025-05-02", "decision": "strakspåbud", "decisions": count}


def permits(cvr, count):
    return of(cvr, year=2025, permits=count, permits_min=count, permits_max=count)


def field(cvr, name, outline_ha, declared_ha):
    return strip(0, 100 * outline_ha, **of(cvr, field_id=name, crop_code=1, declared_area_ha=declared_ha))


MOVES = [*(move(cvr, 700) for cvr in SITES), move(SOUND, 4000), move(SLIPPED, 70_000), move(SLIPPED, -5)]
SILVER = {
    "herds": [
        *(herd(site, PIGS, f"{site:06}", 45_000) for site in SITES.values()),
        herd(4, PIGS, "000002", 450_000),
        herd(1, HENS, "000001", 900_000),
        herd(1, CATTLE, "000001", 6000),
        herd(2, CATTLE, "000002", 60_000),
    ],
    "herd_holders": [
        *(holder(site, species, cvr) for cvr, site in SITES.items() for species in (PIGS, CATTLE, HENS)),
        holder(4, PIGS, SLIPPED),
    ],
    "svineflytning": [{**each, "movement_id": number} for number, each in enumerate(MOVES)],
    "production_unit_owners": numbered(*(of(cvr, p_number=cvr) for cvr in SITES)),
    "work_inspections": numbered(*(decision(cvr, 12) for cvr in SITES), decision(SLIPPED, 2025)),
    "work_permits": numbered(permits(SOUND, 180), permits(SLIPPED, 3), permits(SLIPPED, 2025)),
    "project_grants": numbered(
        *(of(cvr, year=2025, amount_dkk=paid) for cvr, paid in ((SOUND, 9e7), (SLIPPED, 5.0), (SLIPPED, 9e9)))
    ),
    "environmental_sites": [of(cvr, site_url=cvr) for cvr in SITES],
    "environmental_site_pages": [{"site_url": cvr} for cvr in SITES],
    "environmental_records": numbered(*({"site_url": cvr, "kind": "inspection"} for cvr in SITES)),
}
LOST = {
    "svineflytning": {"sender_chr": "000003", "receiver_chr": ""},
    "work_inspections": {"p_number": LACKING},
    "environmental_sites": {"cvr": LACKING, "chr": ""},
}
FIELDS = [field(SOUND, "large", 700, 700.0), field(SOUND, "misdeclared", 14, 0.14)]
FIELDS += [field(SLIPPED, "plain", 2, 2.0), field(SLIPPED, "stray corner", 600, 3.0)]


def reject(lake, name, **row):
    put(lake, DENMARK.tables[f"silver.{name}"].rejects, [{"reason": "no readable id", "is_lost": True, **row}])


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    lake = new_lake(tmp_path_factory.mktemp("slips"))
    for name, rows in SILVER.items():
        put(lake, f"silver.{name}", rows)
    for name, row in LOST.items():
        reject(lake, name, **row)
    put(lake, "silver.fields", FIELDS, partition="2025")
    land = map(model, ("gold.field_environment", "gold.company_environment"))
    enrich(only(*land, *models("companies", "livestock")), lake)
    return lake


def figure(lake, cvr, columns):
    (row,) = values(lake, f"SELECT {columns} FROM gold.company_profiles WHERE cvr = '{cvr}' AND year = 2025")
    return row


@pytest.mark.parametrize(
    ("total", "bound", "sound_part", "large_but_true"),
    [
        ("area_ha", "area_ha_at_least", 2, 714),
        ("pig_animals", "pig_animals_at_least", 45_000, 45_000),
        ("cattle_animals", "cattle_animals_at_least", 0, 6000),
        ("pig_animals_sent", "pig_animals_sent_at_least", 700, 4700),
        ("work_decisions", "work_decisions_at_least", 12, 12),
        ("immediate_orders", "immediate_orders_at_least", 12, 12),
        ("work_permits", "work_permits_min", 3, 180),
        ("project_grants_dkk", "project_grants_dkk_at_least", 5, 9e7),
    ],
)
def test_a_row_that_cannot_be_true_is_in_no_total_bound_or_rank(lake, total, bound, sound_part, large_but_true):
    assert figure(lake, SLIPPED, f"{total}, {bound}") == (None, sound_part)
    assert figure(lake, SOUND, total) == (large_but_true,)
    assert values(lake, f"FROM gold.rankings WHERE cvr = '{SLIPPED}' AND ranking = '{total}'") == []


def test_each_is_listed_with_its_firm_and_value(lake):
    assert values(lake, "SELECT source[8:], stated, cvr, year FROM gold.doubtful_rows ORDER BY ALL") == [
        (source, stated, SLIPPED, 2025)
        for source, stated in [
            ("fields", 600),
            ("herds", 60_000),
            ("herds", 450_000),
            ("project_grants", 9e9),
            ("svineflytning", -5),
            ("svineflytning", 70_000),
            ("work_inspections", 2025),
            ("work_permits", 2025),
        ]
    ]


def test_a_doubtful_outline_is_in_none_of_the_firms_sums_of_land(lake):
    its = f"WHERE cvr = '{SLIPPED}'"
    assert values(lake, f"SELECT area_m2 FROM gold.company_environment {its}") == [(None,)]
    assert values(lake, f"SELECT crop_area_ha, crop_area_ha_at_least FROM gold.company_crops {its}") == [(None, 2)]


def test_a_rejected_move_or_decision_leaves_only_that_firms_total_unknown(lake):
    columns = "pig_animals_sent, pig_animals_sent_at_least, work_decisions, work_decisions_at_least, immediate_orders"
    assert figure(lake, LACKING, columns) == (None, 700, None, 12, None)
    weeks = values(lake, "SELECT cvr, animals, animals_at_least FROM gold.weekly_movements ORDER BY cvr")
    assert weeks == [(SOUND, 4700, 4700), (LACKING, None, 700), (SLIPPED, None, 700)]


def test_a_rejected_site_leaves_its_firms_records_unknown_and_a_rejected_record_everyones(lake):
    counts = """SELECT supervised_sites, environmental_inspections, environmental_inspections_at_least,
        environmental_enforcements FROM gold.company_records ORDER BY cvr LIMIT 2"""
    assert values(lake, counts) == [(1, 1, 1, 0), (None, None, 1, None)]
    reject(lake, "environmental_records")
    enrich(only(model("gold.company_records")), lake)
    assert values(lake, counts) == [(1, None, 1, None), (None, None, 1, None)]
