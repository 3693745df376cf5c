"""Sites, herd sizes, antibiotics, movements and the timeline, on one worked example."""

import pytest

from landbruget.denmark import DENMARK
from landbruget.engine.enrich import enrich
from landbruget.lake.gates import GatesFailed
from landbruget.lake.transaction import LakeTransaction
from landbruget.lake.workspace import workspace
from tests.support.companies import broken, model, models, numbered, of
from tests.support.lakes import add, new_lake, only, put, query, values

CATTLE, PIGS, HENS, HORSES = 12, 15, 31, 11
FIRST_FETCH, SOLD = "2025-03-01", "2026-05-01"
DAIRY, PIGGERY, HOBBY, ABATTOIR, RENDERING, BUYER = (f"{number:06}" for number in (10, 20, 30, 40, 50, 60))


def herd(number, species, site, animals, usage=11, since=FIRST_FETCH, until=None):
    entry = {"herd_number": number, "species_code": species, "chr": site, "animals": animals, "usage_code": usage}
    return {**entry, "species": f"kind {species}", "valid_from": since, "valid_to": until}


def holder(number, species, cvr, role="keeper", since=FIRST_FETCH, until=None):
    return of(cvr, herd_number=number, species_code=species, role=role, valid_from=since, valid_to=until)


def dosed(cvr, site, species, year, month, doses, days):
    return of(cvr, chr=site, species_code=species, year=year, month=month, animal_doses=doses, animal_days=days)


def asked(subject, number, species, first, last):
    return {"subject": subject, "number": number, "species_code": species, "first_day": first, "last_day": last}


def pigs(day, animals, to=4, country="DK", **more):
    sender = {"sender_chr": PIGGERY, "sender_herd_number": "2", "sender_country": "DK"}
    receiver = {"receiver_herd_number": str(to), "receiver_country": country}
    return {"origin": "INDL", "moved_on": day, "animals": animals, **sender, **receiver, **more}


def stay(number, animal, **more):
    return {"herd_number": number, "animal_id": animal, **more}


SILVER = {
    # The dairy's herd has the number of the hobby site, so a join of the two kinds of number would show.
    "herds": [
        herd(30, CATTLE, DAIRY, 100),
        herd(30, HENS, DAIRY, 5000),
        herd(2, PIGS, PIGGERY, 800, until=SOLD),
        herd(2, PIGS, PIGGERY, 900, since=SOLD),
        herd(3, HORSES, HOBBY, 2),
        herd(4, PIGS, ABATTOIR, None, usage=68),
        herd(5, PIGS, RENDERING, None, usage=90),
        herd(6, CATTLE, BUYER, None),
        herd(7, CATTLE, BUYER, 40),
        herd(8, CATTLE, DAIRY, 15, until=SOLD),
    ],
    "herd_holders": [
        holder(30, CATTLE, "dairy"),
        holder(30, CATTLE, "landlord", "owner"),
        holder(30, HENS, None),
        holder(30, HENS, "dairy", "owner"),
        holder(2, PIGS, "seller", until=SOLD),
        holder(2, PIGS, "new", since=SOLD),
        holder(6, CATTLE, "buyer"),
        holder(7, CATTLE, "buyer"),
        holder(8, CATTLE, "dairy", until=SOLD),
    ],
    "livestock_sites": [{"chr": HOBBY, "address": "Hjemvej 1", "municipality": "Viborg", "valid_from": FIRST_FETCH}],
    "antibiotic_use": numbered(
        dosed("seller", PIGGERY, PIGS, 2025, 1, 100.0, 1000.0),
        dosed("seller", PIGGERY, PIGS, 2025, 2, 90, 9000),
        dosed("seller", PIGGERY, PIGS, 2026, 4, 10, 1000),
        dosed("new", PIGGERY, PIGS, 2026, 4, 30, 1000),
        dosed("seller", PIGGERY, PIGS, 2024, 10, 5, 500),
        dosed(None, HOBBY, PIGS, 2025, 1, 7, 70),
    ),
    "chr_coverage": numbered(
        asked("antibiotic_use", 20, PIGS, "2024-10-01", "2025-12-31"),
        asked("antibiotic_use", 20, PIGS, "2025-06-01", "2026-06-30"),
        asked("antibiotic_use", 20, PIGS, "2025-07-01", "2025-07-31"),
        asked("antibiotic_use", 10, CATTLE, "2025-01-01", "2026-01-02"),
        *(asked("cattle_stays", number, CATTLE, "2025-01-01", "2025-12-31") for number in (30, 8)),
    ),
    "svineflytning": [
        {**move, "movement_id": number}
        for number, move in enumerate(
            [
                pigs("2023-06-15", 1),
                pigs("2024-01-15", 2),
                pigs("2024-12-02", 4),
                pigs("2025-06-02", 100),
                pigs("2025-06-02", 100),
                pigs("2025-06-08", 50, country="DE"),
                pigs("2025-06-09", 3, to=5),
                pigs("2025-06-09", 2, to=999, dead_sows=2),
                pigs("2026-04-30", 10),
                pigs("2026-05-01", 20),
                {"origin": "INDL"},
            ]
        )
    ],
    "svineflytning_windows": [{"first_day": "2025-01-01", "last_day": "2026-06-30"}],
    "cattle_stays": numbered(
        stay(30, "both ends", left_on="2025-04-01", to_herd_number=7),
        stay(7, "both ends", entered_on="2025-04-02", from_herd_number=30),
        stay(7, "receiver only", entered_on="2025-04-01", from_herd_number=30),
        stay(30, "exported", left_on="2025-04-01", to_country="NL"),
        stay(30, "died", left_on="2025-04-01"),
        stay(30, "born", entered_on="2025-04-01", from_herd_number=30),
    ),
    "veterinary_events": [
        {"chr": DAIRY, "disease": "Salmonella", "status": "OT", "status_on": "2024-02-01", "remark": "Jens ved det"}
        | {"row_id": "x", "valid_from": since}
        for since in (FIRST_FETCH, SOLD)
    ],
    "spf_health": [
        {"chr": PIGGERY, "herd_number": 2, "health_status": status, "has_status": True, "valid_from": since}
        for status, since in (("Blå", FIRST_FETCH), ("Blå", "2025-09-01"), ("Blå + Myc", SOLD))
    ],
    "welfare_focus_areas": numbered(
        *({"chr": PIGGERY, "focus_area": "Halebid", "focus_from": "2022-01-01"} for _ in range(2)),
        {"chr": PIGGERY, "focus_area": "Der er ikke defineret indsatsområde", "focus_from": "2021-01-01"},
    ),
    "tail_docking": numbered(
        {"chr": PIGGERY, "inspected_on": "2023-03-03", "result": "OK"},
        {"chr": PIGGERY, "inspected_on": "2023-04-04", "result": "Påbud, talt med Jens"},
    ),
}


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    lake = new_lake(tmp_path_factory.mktemp("livestock"))
    for name, rows in SILVER.items():
        put(lake, f"silver.{name}", rows)
    snapshot = numbered(of("founder", chr=PIGGERY, species_code=PIGS, animals=300))
    put(lake, "silver.livestock_snapshots", snapshot, partition="2023")
    enrich(only(*models("livestock"), model("gold.company_animals")), lake)
    return lake


def test_each_year_has_the_holder_and_size_that_were_seen_then(lake):
    assert values(
        lake, f"SELECT year, cvr, animals, basis FROM gold.herd_sizes WHERE chr = '{PIGGERY}' ORDER BY 1"
    ) == [
        (2023, "founder", 300, "snapshot"),
        (2025, "seller", 800, "register"),
        (2026, "new", 900, "register"),
    ]


def test_hens_are_not_added_to_cows_and_a_closed_herd_counts_only_while_it_lasted(lake):
    kept = "SELECT year, species_code, animals FROM gold.company_animals WHERE cvr = 'dairy' ORDER BY ALL"
    assert values(lake, kept) == [(2025, CATTLE, 115), (2025, HENS, 5000), (2026, CATTLE, 100), (2026, HENS, 5000)]


def test_a_herd_of_unknown_size_makes_the_total_unknown(lake):
    assert values(lake, "SELECT DISTINCT animals FROM gold.company_animals WHERE cvr = 'buyer'") == [(None,)]


def test_a_site_is_its_keepers_or_else_its_owners_and_stays_without_either(lake):
    assert dict(values(lake, "SELECT chr, cvr FROM gold.livestock_sites")) == {
        **{DAIRY: "dairy", PIGGERY: "new", BUYER: "buyer"},
        **dict.fromkeys((HOBBY, ABATTOIR, RENDERING)),
    }
    assert values(lake, f"SELECT DISTINCT holder, animals FROM gold.herd_sizes WHERE chr = '{HOBBY}'") == [("none", 2)]


def antibiotics(lake, site, columns):
    return values(lake, f"SELECT year, {columns} FROM gold.antibiotics WHERE chr = '{site}' ORDER BY ALL")


def test_the_rate_is_weighted_by_animal_days_and_each_year_and_owner_stands_apart(lake):
    # The mean of 2025's monthly rates, 10 and 1, would be 5.5.
    expected = [(2024, "seller", 5, 1), (2025, "seller", 190, 1.9), (2026, "new", 30, 3), (2026, "seller", 10, 1)]
    columns = "cvr, animal_doses, add_per_100_animal_days"
    assert antibiotics(lake, PIGGERY, columns) == expected
    assert (
        values(lake, f"SELECT year, {columns} FROM gold.company_animals WHERE animal_doses > 0 ORDER BY ALL")
        == expected
    )


def test_part_years_are_marked_and_overlapping_periods_count_once(lake):
    found = set(antibiotics(lake, PIGGERY, "days_covered, is_part_year"))
    assert found == {(2024, 92, True), (2025, 365, False), (2026, 181, True)}


def test_no_use_is_zero_only_inside_the_coverage(lake):
    assert antibiotics(lake, DAIRY, "cvr, animal_doses") == [(2025, "dairy", 0)]
    assert antibiotics(lake, BUYER, "animal_doses") == []


def test_use_at_a_site_without_a_firm_stays(lake):
    assert antibiotics(lake, HOBBY, "holder, animal_doses") == [(2025, "none", 7)]


def test_a_move_goes_to_the_firm_of_its_day_or_to_none(lake):
    moves = "SELECT moved_on::VARCHAR, cvr, holder_basis FROM gold.animal_movements WHERE animals IN (1, 2, 4, 10, 20)"
    assert values(lake, f"{moves} AND species_code = 15 ORDER BY 1") == [
        ("2023-06-15", "founder", "before and after"),
        ("2024-01-15", None, None),
        ("2024-12-02", "seller", "before and after"),
        ("2026-04-30", "seller", "register"),
        ("2026-05-01", "new", "register"),
    ]


def test_cattle_that_both_ends_report_count_once_and_deaths_and_births_are_no_moves(lake):
    moves = "SELECT sender_chr, cvr, receiver_chr, destination, animals FROM gold.animal_movements"
    assert values(lake, f"{moves} WHERE species_code = 12 ORDER BY animals") == [
        (DAIRY, "dairy", None, "abroad", 1),
        (DAIRY, "dairy", BUYER, "herd", 2),
    ]


def test_live_animals_sent_are_summed_by_firm_species_and_year(lake):
    sent = "SELECT cvr, year, species_code, animals_sent, sent_part_year FROM gold.company_animals"
    assert values(lake, f"{sent} WHERE year >= 2025 AND animals_sent > 0 ORDER BY ALL") == [
        ("dairy", 2025, CATTLE, 3, False),
        ("new", 2026, PIGS, 20, True),
        ("seller", 2025, PIGS, 250, False),
        ("seller", 2026, PIGS, 10, True),
    ]


def test_a_firm_with_a_site_that_was_not_fetched_has_only_lower_bounds(tmp_path):
    """Each firm has figures at its first site. Only `whole` has them at all its sites."""
    lake, sites = new_lake(tmp_path), {"whole": ("1",), "unasked": ("2", "3"), "unnamed": ("4", "5")}
    year = {"year": 2025, "species_code": CATTLE, "moved_on": "2025-05-05"}
    firsts = [of(cvr, chr=own[0], sender_chr=own[0], **year) for cvr, own in sites.items()]
    figures = [
        {**each, "animals": 3, "animal_doses": 7.0, "months_with_use": 1}
        for each in (*firsts, of(None, chr="5", sender_chr="5", **year))
    ]
    with LakeTransaction(lake) as transaction:
        add(transaction, "gold.herd_sizes", [of(cvr, chr=site, **year) for cvr, own in sites.items() for site in own])
        add(transaction, "gold.antibiotics", figures)
        add(transaction, "gold.animal_movements", figures)
        add(transaction, "silver.herds", [herd(number, CATTLE, str(number), 1) for number in range(1, 6)])
        periods = [asked("cattle_stays", number, CATTLE, "2025-01-01", "2025-12-31") for number in (1, 2, 4, 5)]
        add(transaction, "silver.chr_coverage", periods)
        transaction.commit("test")
    enrich(only(model("gold.company_animals")), lake)
    columns = "cvr, animal_doses, animal_doses_at_least, animals_sent, animals_sent_at_least"
    assert values(lake, f"SELECT {columns} FROM gold.company_animals ORDER BY cvr") == [
        ("unasked", None, 7, None, 3),
        ("unnamed", None, 7, None, 3),
        ("whole", 7, 7, 3, 3),
    ]


def test_weeks_start_on_monday_and_tell_destinations_and_carcasses_apart(lake):
    weeks = "SELECT week::VARCHAR, destination, moves, animals, dead_animals FROM gold.weekly_movements"
    assert values(lake, f"{weeks} WHERE holder = 'seller' AND year(week) = 2025 ORDER BY ALL") == [
        ("2025-06-02", "abroad", 1, 50, 0),
        ("2025-06-02", "slaughterhouse", 2, 200, 0),
        ("2025-06-09", "carcass plant", 1, 0, 3),
        ("2025-06-09", "unknown", 1, 0, 2),
    ]


def test_the_timeline_lists_each_event_once(lake):
    assert values(
        lake, "SELECT event_on::VARCHAR, kind, subject, outcome FROM gold.veterinary_timeline ORDER BY 1"
    ) == [
        ("2022-01-01", "welfare focus", "Halebid", None),
        ("2023-03-03", "tail docking inspection", None, "OK"),
        ("2023-04-04", "tail docking inspection", None, None),
        ("2024-02-01", "disease status", "Salmonella", "OT"),
        (FIRST_FETCH, "health status", "SPF", "Blå"),
        (SOLD, "health status", "SPF", "Blå + Myc"),
    ]


def test_no_address_or_free_text_reaches_gold(lake):
    names = {each.table.name for each in models("livestock")} - {"gold.animal_exports_by_country"}  # of no herd
    everything = str([query(lake, f"FROM {name}") for name in names])
    assert "Viborg" in everything
    assert "Hjemvej" not in everything
    assert "Jens" not in everything


@pytest.mark.parametrize(
    ("name", "old", "new", "gate"),
    [
        ("gold.herd_sizes", "WHERE is_registered", "", "each herd of the register counts once"),
        ("gold.antibiotics", "WHERE chr IS NOT NULL", "WHERE cvr_valid", "animal_doses adds up"),
        ("gold.animal_movements", "heads - dead", "heads", "live and dead pigs add up"),
    ],
)
def test_a_broken_model_stops_the_publish(lake, tmp_path, name, old, new, gate):
    with pytest.raises(GatesFailed, match=gate):
        enrich(broken(tmp_path, name, old, new), lake)


def test_no_step_of_the_movements_compares_every_row_with_every_other(lake):
    moves, state = model("gold.animal_movements"), lake.state()
    with workspace(lake.home) as (con, _):
        lake.show(con, [(DENMARK.tables[name], state.of(name)) for name in moves.inputs])
        statements = [each.query for step in moves.steps for each in con.extract_statements(step.text)]
        for statement in [*statements, moves.sql_file.read_text(encoding="utf-8")]:
            assert "BLOCKWISE_NL_JOIN" not in str(con.execute(f"EXPLAIN {statement}").fetchall()), statement
            con.execute(statement)
