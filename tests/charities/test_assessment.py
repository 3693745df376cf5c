"""From silver rows to facts and a score. Each expected value is worked out by hand from the rubric."""

from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from landbruget.charities.eins import Entry
from landbruget.charities.evaluations.documents import document
from landbruget.charities.evaluations.publication import publishable
from landbruget.charities.evaluations.records import Charity
from landbruget.charities.scorer import Inputs, curve, score
from tests.support.charities import assessed, claimed

RETURN = {"revenue_usd": 2_000_000, "expenses_usd": 1_000_000, "program_expenses_usd": 800_000}


def points(evaluation, name):
    return next((part.scored, part.status) for part in evaluation.score.components if part.name == name)


def test_the_program_ratio_divides_by_expenses_and_not_by_revenue():
    assert assessed(filings=[RETURN]).value("program_ratio") == 0.8


def test_a_ratio_takes_both_amounts_from_one_period():
    newer = {"period_end": date(2025, 12, 31), "revenue_usd": 900_000, "expenses_usd": 500_000}
    found = assessed(filings=[RETURN], filing_totals=[newer])
    assert (found.value("expenses"), found.value("program_expenses")) == (500_000, None)
    assert (found.value("program_ratio"), found.facts["program_ratio"].period) == (0.8, "2024-12-31")


@pytest.mark.parametrize(("year", "cost"), [("2024", 100), ("2019", None), ("", 100)])
def test_the_cost_per_beneficiary_needs_a_count_of_the_same_year(year, cost):
    found = assessed(filings=[RETURN], website_claims=claimed(("beneficiaries", f"8000 {year}".strip())))
    assert found.value("cost_per_beneficiary") == cost


@pytest.mark.parametrize("change", [{"revenue_usd": 300_000}, {"admin_expenses_usd": 300_000}])
def test_an_implausible_ratio_is_set_aside_and_logged(change):
    found = assessed(filings=[{**RETURN, **change}])
    assert found.value("program_ratio") is None
    assert [conflict.field_name for conflict in found.conflicts] == ["program_ratio"]


def test_the_return_wins_a_conflict_which_is_logged_and_doubted():
    found = assessed(filings=[RETURN], filing_totals=[{"revenue_usd": 100_000, "expenses_usd": 1_000_000}])
    (conflict,) = found.conflicts
    assert conflict.source_values == {"IRS Form 990": 2_000_000, "ProPublica": 100_000}
    assert (found.value("revenue"), found.facts["revenue"].url) == (2_000_000, "https://filings.example/")
    assert [issue.severity for issue in found.doubts if "revenue" in issue.message] == ["error"]


@pytest.mark.parametrize(("liabilities", "months"), [(100_000, 0), (350_000, -3)])
def test_no_reserves_and_negative_reserves_are_known_and_cost_points(liabilities, months):
    found = assessed(filings=[{**RETURN, "assets_usd": 100_000, "liabilities_usd": liabilities}])
    assert found.value("working_capital_months") == months
    assert (points(found, "financial_health"), found.score.risks["low_reserves"]) == ((0, "partial"), -2)


def test_zero_is_a_value_and_unknown_is_not():
    zeros, blanks = ({**RETURN, "program_expenses_usd": value, "board_size": value} for value in (0, None))
    assert {"low_program_ratio", "small_board"} <= assessed(filings=[zeros]).score.risks.keys()
    assert not assessed(filings=[blanks]).score.risks


FULL = {**RETURN, "net_assets_usd": 250_000, "board_size": 7, "founded_year": 2000, "mission": "We teach chess"}
SCHOOL = [{"name": "Example Aid", "subsection": 3, "ntee_code": "B20"}]


def test_silence_counts_only_on_a_website_that_a_model_has_understood():
    """Impact 6 + 5 + 6 + 5 + 2, alignment 10 + 6 + 5, and a point off each for no outcomes and no theory."""
    found = assessed(organisations=SCHOOL, filings=[FULL], website_statements=claimed(("reading", "whole")))
    assert (found.score.complete_total, found.score.risk, found.score.span) == (43, -2, None)


@pytest.mark.parametrize(
    ("site", "most"),
    [
        ({}, 88),
        ({"websites_answers": [{"outcome": "failed"}]}, 88),
        ({"websites_answers": [{"outcome": "found"}]}, 88),
        ({"website_claims": claimed(("program", "Chess"))}, 82),
        ({"website_claims": claimed(("place", "ukraine")), "website_statements": claimed(("reading", "partial"))}, 67),
    ],
)
def test_a_score_with_unread_parts_is_a_range_and_has_no_total(site, most):
    """To the 45 known points a site could add 14 for cost, 5 and 3 for evidence and theory, 15 for whom it serves
    and 6 for zakat. It could take 3 for cost and 2 for risk."""
    found = assessed(organisations=SCHOOL, filings=[FULL], **site)
    assert (found.score.total, found.score.risk, found.score.span) == (45, 0, (40, most))
    published = document(Charity(Entry("070000001")), publishable("070000001", found))
    assert (published["amalScore"], published["scoreRange"]) == (None, {"low": 40, "high": most})
    assert f"incomplete score of 40 to {most}" in published["headline"]


@given(st.sets(st.sampled_from(["program_ratio", "working_capital_months", "board_size", "founded_year", "cause"])))
def test_the_range_holds_the_score_that_the_unknown_parts_would_have_given(unknown):
    known = Inputs(2e6, 0.4, 0.5, False, 90, False, "ADVOCACY", 1990, 2, "INDIRECT", "MEASURED", True, "CLEAR")
    whole = score(known, date(2026, 1, 1))
    low, high = score(replace(known, **dict.fromkeys(unknown)), date(2026, 1, 1)).span or (whole.total,) * 2
    assert (low <= whole.total <= high, low < high) == (True, bool(unknown))


def test_a_websites_sentences_stay_out_of_the_published_document():
    said = claimed(("founded_year", "1990"), ("zakat", "true"), ("theory_of_change", "Our chair, a named person"))
    found = assessed(filings=[RETURN], website_claims=[{**each, "quote": "by a named person"} for each in said])
    published = document(Charity(Entry("070000001")), found)
    assert (published["foundedYear"], published["walletTag"]) == (1990, "ZAKAT-ELIGIBLE")
    assert "named person" not in str(published)


def test_terms_match_whole_words_only():
    def fit(name, mission):
        found = assessed(
            organisations=[{"name": name}], website_claims=claimed(("mission", mission), ("place", mission))
        )
        return found.value("muslim_fit"), points(found, "muslim_donor_fit")[0]

    assert fit("Reid Trust", "We formalize things") == ("low", 0)
    assert fit("Eid Trust", "Mali") == ("high", 2 + 3)


def test_a_zakat_claim_earns_the_muslim_focused_points_but_makes_no_muslim_charity():
    found = assessed(website_claims=claimed(("mission", "We formalize things"), ("zakat", "true")))
    is_muslim = document(Charity(Entry("070000001")), found)["isMuslimCharity"]
    assert (points(found, "muslim_donor_fit")[0], is_muslim) == (2 + 2, False)


def test_missing_data_earns_nothing_for_directness_or_cause_and_lowers_confidence():
    found = assessed(filings=[RETURN])
    assert [points(found, name) for name in ("directness", "cause_urgency")] == [(0, "missing")] * 2
    assert points(found, "underserved_space")[0] == 0
    assert (found.score.confidence, found.score.confidence_badge) == (0.25, "LOW")


@pytest.mark.parametrize(("audited", "tier"), [(True, "HIGH"), (False, "MODERATE"), (None, "MODERATE")])
def test_an_audit_is_not_inferred_from_size_and_a_seal(audited, tier):
    filed = {**RETURN, "revenue_usd": 50_000_000, "is_audited": audited}
    assert (
        assessed(filings=[filed], candid_profiles=[{"seal": "platinum"}]).score.confidence_parts["verification"] == tier
    )


def test_age_is_counted_to_the_date_that_is_given():
    filed = [{"founded_year": 2020}]
    scores = [points(assessed(date(year, 6, 1), filings=filed), "track_record")[0] for year in (2020, 2030, 2040)]
    assert scores == [1, 4, 6]


@pytest.mark.parametrize(
    ("mission", "said", "expected"),
    [
        ("We teach chess", [], 0),
        ("We teach chess", [("zakat", "true")], 2 + 2),
        ("We teach chess", [("zakat", "true"), ("zakat_detail", "true")], 4 + 2),
        ("We teach the Quran", [], 2),
        ("A mosque", [], 2 + 1),
        ("For the needy", [], 5),
        ("We teach chess", [("population", "muslim")], 3),
        ("Maternal health", [], 2),
        ("Emergency shelter and sanitation", [], 4),
        (
            "Islamic emergency medical aid for refugees",
            [("zakat", "true"), ("zakat_detail", "true"), ("place", "sudan")],
            19,
        ),
    ],
)
def test_donor_fit_is_the_sum_of_its_layers(mission, said, expected):
    assert points(assessed(website_claims=claimed(("mission", mission), *said)), "muslim_donor_fit")[0] == expected


@pytest.mark.parametrize(
    ("ntee", "mission", "expected"),
    [("K31", "Food", 0), ("K31", "For orphans", 3), ("X40", "Prayer", 4), ("R60", "Rural", 7)],
)
def test_underserved_space_comes_from_the_cause_and_the_people_served(ntee, mission, expected):
    found = assessed(organisations=[{"ntee_code": ntee}], website_claims=claimed(("mission", mission)))
    assert points(found, "underserved_space")[0] == expected


@pytest.mark.parametrize(("place", "expected"), [("kenya", 13), ("yemen", 15)])
def test_a_conflict_zone_divides_the_cost_by_one_and_a_half(place, expected):
    """$125 lies 40% of the way from 15 points ($75) to 10 ($200), and $83.33 7% of it."""
    said = claimed(("beneficiaries", "6400 2024"), ("place", place))
    found = assessed(organisations=[{"ntee_code": "Q33"}], filings=[RETURN], website_claims=said)
    assert points(found, "cost_per_beneficiary")[0] == expected


@pytest.mark.parametrize(
    ("ntee", "mission", "cause"),
    [
        ("P82", "", "HUMANITARIAN"),
        ("P40", "", "DOMESTIC_POVERTY"),
        ("B82", "Hospitals and vaccines", "GLOBAL_HEALTH"),
        (None, "Hospitals", None),
    ],
)
def test_the_cause_comes_from_the_code_or_else_from_two_terms(ntee, mission, cause):
    assert assessed(organisations=[{"ntee_code": ntee}], filings=[{"mission": mission or None}]).value("cause") == cause


def test_a_claim_to_be_evaluated_needs_an_outside_body():
    said = claimed(("evaluated", "true"))
    assert points(assessed(filings=[RETURN], website_claims=said), "evidence_outcomes")[0] == 0
    assert points(assessed(website_claims=said, candid_profiles=[{"seal": "gold"}]), "evidence_outcomes")[0] == 5


def test_the_tag_records_a_claim_unless_it_is_denied_or_overridden():
    claim, denial = ("zakat", "true"), ("zakat_denied", "true")
    assert assessed(website_claims=claimed(claim)).wallet_tag == "ZAKAT-ELIGIBLE"
    assert assessed(organisations=[{"name": "Baitulmaal Inc"}]).wallet_tag == "ZAKAT-ELIGIBLE"
    denied = assessed(website_claims=claimed(claim, denial))
    assert (denied.wallet_tag, denied.conflicts[0].field_name) == ("SADAQAH-ELIGIBLE", "claims_zakat")
    assert (
        assessed(entry=Entry("070000001", no_zakat=True), website_claims=claimed(claim)).wallet_tag
        == "SADAQAH-ELIGIBLE"
    )


def test_a_charity_with_neither_identity_nor_finances_cannot_be_scored():
    assert assessed(candid_profiles=[{"seal": "gold"}]).unfit == "insufficient_data"


def test_the_hash_ignores_when_a_fact_was_fetched():
    old, again, changed = (
        {**RETURN, **each} for each in ({"_bronze_run": "a"}, {"_bronze_run": "b"}, {"employees": 1})
    )
    assert assessed(filings=[old]).input_hash == assessed(filings=[again]).input_hash
    assert assessed(filings=[old]).input_hash != assessed(filings=[changed]).input_hash


def test_halves_go_to_the_even_side_and_risk_is_capped():
    assert [curve([[0.65, 2], [0.75, 4]], ratio) for ratio in (0.675, 0.725)] == [2, 4]
    worst = score(Inputs(revenue=2e7, program_ratio=0.1, board_size=1, working_capital_months=0.5), date(2026, 1, 1))
    assert (sum(worst.risks.values()), worst.risk, worst.risk_level, worst.total) == (-15, -10, "HIGH", 0)
