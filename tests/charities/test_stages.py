"""Narratives, states, review and export, against the replicas."""

import json
import shutil
import sys
from dataclasses import replace
from datetime import date
from itertools import product

import pytest

from cli.charities import replay
from landbruget.charities import CHARITIES, collection, reviews
from landbruget.charities.eins import Entry
from landbruget.charities.evaluations import store
from landbruget.charities.evaluations.records import Charity, Reason, State
from landbruget.charities.exports import verify_and_export
from landbruget.charities.llm.chat import Endpoint, open_chat
from landbruget.charities.llm.judge import Verdict
from landbruget.demo.charities.model import REASONING
from landbruget.lake.bronze import Run
from landbruget.runtime.errors import ConflictError, GateError, LandbrugetError, UsageError
from tests.commands.calling import call
from tests.support.charities import MODEL, crawl, narrate
from tests.support.lakes import query

FIRST, SECOND, THIRD = "070000001", "890000002", "070000003"
THIN, NOT_A_CHARITY, INJECTED, INVENTED, HIDDEN = "070000005", "070000007", "890000008", "890000010", "890000012"
STEPS = """not_started>collected collected>derived derived>reconciled reconciled>baseline_queued
    baseline_queued>baseline_review baseline_queued>rejected baseline_review>rich_queued baseline_review>approved
    baseline_review>rejected rich_queued>rich_review rich_queued>rejected rich_review>approved rich_review>rejected"""


def one(lake, ein):
    return store.load(lake, [ein])[ein]


def calls(replicas):
    return len(replicas.requests(host="llm.example"))


def approved_in_turn(lake, replicas, ein):
    """Have both narratives written, and approve each as a person would."""
    narrate(lake, replicas, "baseline", eins=[ein])
    reviews.approve(lake, one(lake, ein), then_rich=True)
    narrate(lake, replicas, "rich", eins=[ein])
    reviews.approve(lake, one(lake, ein))


def exported(lake):
    verify_and_export(lake)
    files = lake.home.path.glob("exports/charities/charities/*.json")
    return {path.stem.removeprefix("charity-").replace("-", ""): json.loads(path.read_bytes()) for path in files}


@pytest.mark.parametrize("force", [False, True])
def test_only_the_tables_steps_are_allowed_and_force_skips_no_phase(force):
    def moves(old, new):
        try:
            Charity(Entry(FIRST), old).move(new, "test", "", force=force)
        except UsageError:
            return False
        return True

    overturns = {f"{old}>{new}" for old, new in product(("approved", "rejected"), repeat=2) if force}
    assert {f"{old}>{new}" for old, new in product(State, State) if moves(old, new)} == {*STEPS.split(), *overturns}


def test_a_run_routes_each_charity_and_a_rerun_does_nothing(processed, replicas, monkeypatch):
    monkeypatch.setattr(store, "BATCH", 7)
    reports = narrate(processed, replicas, judge=MODEL)
    charities = store.load(processed)
    assert reports[0].rows == sum(bool(each.draft and each.draft.baseline) for each in charities.values()) > 7
    assert [decision.state for decision in charities[FIRST].log] == list(State)[:-1]
    assert {ein for ein, each in charities.items() if each.state == "baseline_review"} == {THIN, INJECTED, INVENTED}
    assert charities[NOT_A_CHARITY].rejection == "out_of_scope"
    documents = exported(processed)
    assert documents.keys() == {
        INJECTED,
        INVENTED,
        *(ein for ein, each in charities.items() if each.state == "approved"),
    }
    assert [documents[ein]["tier"] for ein in (FIRST, HIDDEN)] == ["rich", "hidden"]
    assert [documents[ein]["walletTag"] for ein in (FIRST, THIRD)] == ["ZAKAT-ELIGIBLE", "SADAQAH-ELIGIBLE"]
    rich = documents[FIRST]["amalEvaluation"]["rich_narrative"]
    assert rich["citation_stats"]["total_count"] == len(rich["all_citations"])
    assert all(
        fact["source_url"] or fact["derived_from"] or fact["source_name"] == "List"
        for fact in documents[FIRST]["sourceAttribution"].values()
    )
    assert "navigator" not in json.dumps(documents).lower()

    replicas.reset()
    snapshot = processed.state().snapshot
    crawl(processed, replicas)
    collection.process(processed)
    narrate(processed, replicas, judge=MODEL)
    assert (replicas.requests(), processed.state().snapshot) == ([], snapshot)


@pytest.mark.parametrize("kind", ["baseline", "rich"])
@pytest.mark.parametrize("invention", ["figure", "citation", "zakat"])
def test_an_invention_is_caught_every_time_and_kept_as_written(processed, replicas, invention, kind):
    replicas.change("charities", "invents", f"{kind} {invention}", rows=12)
    if kind == "rich":
        narrate(processed, replicas, "baseline", model=None)
    narrate(processed, replicas, kind)
    written = [c for c in store.load(processed).values() if c.draft and getattr(c.draft, kind)]
    # For a charity that does claim zakat, the sentence is true.
    written = [c for c in written if not (invention == "zakat" and c.draft.value("claims_zakat"))]
    assert len(written) >= 6
    for charity in written:
        narrative = getattr(charity.draft, kind)
        assert ("error", invention) in {(issue.severity, issue.check) for issue in narrative.issues}
        assert {"figure": "987,654,321", "citation": "99", "zakat": "zakat"}[invention] in narrative.content["summary"]
        assert not charity.published or {each.author for each in charity.published.narratives.values()} == {"template"}


@pytest.mark.parametrize("kind", ["baseline", "rich"])
@pytest.mark.parametrize(("invents", "asked"), [("figure citation zakat", 1), ("prose", 3)])
def test_a_failed_narrative_is_dropped_and_the_charity_stays_published(processed, replicas, invents, asked, kind):
    replicas.change("charities", "invents", invents, rows=2)
    if kind == "rich":
        narrate(processed, replicas, "baseline", model=None, eins=[SECOND])
    narrate(processed, replicas, kind, eins=[SECOND], skip_rich=True)
    assert (one(processed, SECOND).state, calls(replicas)) == ("approved", asked)
    assert not one(processed, SECOND).awaits_review
    published = exported(processed)[SECOND]["amalEvaluation"]
    assert (published["baseline_narrative"]["generated_by"], published["rich_narrative"]) == ("template", None)


@pytest.mark.parametrize("with_text", [True, False])
def test_a_models_text_is_exported_only_once_a_person_approves_it(processed, replicas, with_text):
    replicas.change("charities", "invents", "accusation")
    narrate(processed, replicas, eins=[FIRST])
    assert "keeps the donations" in one(processed, FIRST).draft.baseline.content["summary"]
    assert "keeps the donations" not in json.dumps(exported(processed)[FIRST])
    reviews.approve(processed, one(processed, FIRST), with_text=with_text)
    assert ("keeps the donations" in json.dumps(exported(processed)[FIRST])) == with_text
    assert not one(processed, FIRST).awaits_review


def test_without_a_model_the_baseline_is_a_labelled_template_and_rich_waits_for_one(processed, replicas):
    reports = narrate(processed, replicas, model=None, eins=[FIRST])
    baseline = exported(processed)[FIRST]["amalEvaluation"]["baseline_narrative"]
    assert (baseline["generated_by"], "from a template" in baseline["summary"]) == ("template", True)
    assert (one(processed, FIRST).state, reports[-1].outcome, calls(replicas)) == ("rich_queued", "waiting", 0)
    narrate(processed, replicas, eins=[FIRST])
    assert (one(processed, FIRST).state, one(processed, FIRST).draft.baseline.author) == (
        "baseline_review",
        "demo-model",
    )


def test_a_model_that_fails_leaves_the_charity_queued_and_published_with_the_template(processed, replicas):
    replicas.fault("status", status=400, host="llm.example", times=1)
    reports = narrate(processed, replicas, "baseline", eins=[FIRST, THIRD], workers=1, skip_rich=True)
    assert reports[-1].outcome == "failed"
    assert [one(processed, ein).state for ein in (FIRST, THIRD)] == ["baseline_queued", "baseline_review"]
    assert exported(processed)[FIRST]["amalEvaluation"]["baseline_narrative"]["generated_by"] == "template"


def test_a_judge_that_is_set_later_clears_waiting_text_and_a_failed_rich_narrative_leaves_it(processed, replicas):
    narrate(processed, replicas, eins=[FIRST])
    written = one(processed, FIRST).draft.baseline.content
    replicas.change("charities", "invents", "rich prose")
    narrate(processed, replicas, eins=[FIRST], judge=MODEL)
    published = exported(processed)[FIRST]["amalEvaluation"]
    assert (one(processed, FIRST).state, published["rich_narrative"]) == ("approved", None)
    assert [published["baseline_narrative"][key] for key in ("summary", "cleared_by")] == [written["summary"], "judge"]


def test_text_that_is_not_cleared_stops_at_the_gate_if_it_gets_that_far(processed, replicas):
    narrate(processed, replicas, "baseline", eins=[FIRST])
    with store.editing(processed, [FIRST]) as charities:
        charities[FIRST].published = charities[FIRST].draft
        charities[FIRST].note("test", "broken on purpose")
    with pytest.raises(GateError, match="has been cleared"):
        verify_and_export(processed)


@pytest.mark.parametrize("kind", ["baseline", "rich"])
def test_a_stage_that_dies_before_its_commit_repeats_no_call(processed, replicas, monkeypatch, kind):
    if kind == "rich":
        narrate(processed, replicas, "baseline", model=None)
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Run, "finish", lambda *_: sys.exit())
        narrate(processed, replicas, kind)
    assert (one(processed, FIRST).state, calls(replicas) > 0) == (f"{kind}_queued", True)
    replicas.reset()
    narrate(processed, replicas, kind)
    assert (calls(replicas), one(processed, FIRST).state == f"{kind}_queued") == (0, False)


@pytest.mark.parametrize("accepted", [True, False])
def test_new_data_is_flagged_and_the_approved_version_stands_until_reviewed(processed, replicas, accepted):
    approved_in_turn(processed, replicas, FIRST)
    replicas.change("charities", "seal", "Bronze 2026")
    crawl(processed, replicas, "candid", eins=[FIRST], force=True)
    collection.process(processed)
    narrate(processed, replicas, eins=[FIRST])
    flagged = one(processed, FIRST)
    assert (flagged.state, flagged.is_flagged, bool(flagged.draft.rich)) == ("approved", True, True)
    assert exported(processed)[FIRST]["awards"]["candidSeal"] == "platinum"
    reviews.approve(processed, flagged) if accepted else reviews.reject(processed, flagged, Reason.QUALITY_ISSUE)
    collection.process(processed)
    assert not one(processed, FIRST).awaits_review
    assert exported(processed)[FIRST]["awards"]["candidSeal"] == ("bronze" if accepted else "platinum")


def test_a_zakat_tag_that_the_list_overrules_goes_at_once_from_an_approved_charity(processed, replicas):
    approved_in_turn(processed, replicas, FIRST)
    before = exported(processed)[FIRST]
    collection.enrol(processed, [replace(one(processed, FIRST).entry, no_zakat=True)])
    collection.process(processed, [FIRST])
    after = exported(processed)[FIRST]
    assert (before["walletTag"], after["walletTag"]) == ("ZAKAT-ELIGIBLE", "SADAQAH-ELIGIBLE")
    assert (after["amalScore"], one(processed, FIRST).is_flagged) == (before["amalScore"] - 4, True)


def test_a_person_can_take_back_text_that_a_judge_cleared(processed, replicas):
    narrate(processed, replicas, eins=[FIRST], judge=MODEL)
    reviews.approve(processed, one(processed, FIRST), with_text=False, force=True)
    narrate(processed, replicas, eins=[FIRST], judge=MODEL)
    assert "demo-model" not in json.dumps(exported(processed)[FIRST])


def test_a_final_state_moves_only_by_force(processed, replicas):
    approved_in_turn(processed, replicas, FIRST)
    narrate(processed, replicas, eins=[INVENTED])
    replicas.reset()
    narrate(processed, replicas, model=Endpoint(MODEL.base_url, "another", MODEL.api_key), eins=[FIRST])
    with pytest.raises(UsageError, match="--force"):
        reviews.reject(processed, one(processed, FIRST), Reason.DUPLICATE)
    assert calls(replicas) == 0
    narrate(processed, replicas, "rich", eins=[FIRST, INVENTED], force=True)
    assert (calls(replicas), one(processed, INVENTED).state) == (1, "baseline_review")
    assert FIRST in exported(processed)
    reviews.reject(processed, one(processed, FIRST), Reason.DUPLICATE, force=True)
    assert FIRST not in exported(processed)


def test_a_decision_about_a_version_that_has_changed_is_refused(processed, replicas):
    narrate(processed, replicas, "baseline", eins=[THIN])
    shown = one(processed, THIN)
    collection.process(processed, [THIN], as_of=date(2040, 1, 1))
    with pytest.raises(ConflictError):
        reviews.approve(processed, shown)


def test_states_and_reviews_come_back_from_bronze_alone(processed, replicas):
    narrate(processed, replicas, "baseline", eins=[THIN])
    reviews.approve(processed, one(processed, THIN))
    before = store.load(processed)
    processed.catalog.unlink()
    shutil.rmtree(processed.data)
    call(replay, processed.home)
    assert store.load(processed) == before
    assert query(processed, "SELECT ein FROM silver.decisions WHERE phase = 'review'") == [{"ein": THIN}]


def test_an_evaluation_that_does_not_add_up_is_not_exported(processed, replicas):
    narrate(processed, replicas, "baseline", eins=[FIRST])
    with store.editing(processed, [FIRST]) as charities:
        charities[FIRST].published.score.components.pop()
        charities[FIRST].note("test", "broken on purpose")
    with pytest.raises(GateError, match="the components add up"):
        verify_and_export(processed)


def test_an_export_leaves_a_folder_of_other_charity_files_alone(processed, tmp_path):
    (tmp_path / "charities.json").write_text('{"source": "theirs"}')
    with pytest.raises(UsageError, match="did not export"):
        verify_and_export(processed, tmp_path)


def test_a_key_is_not_sent_unencrypted():
    with pytest.raises(UsageError, match="unencrypted"):
        Endpoint("http://llm.example/v1", "model", "key")


def test_a_reasoning_model_gets_the_parameters_that_it_asks_for(lake, replicas, monkeypatch):
    endpoint = Endpoint(MODEL.base_url, REASONING, MODEL.api_key)
    with open_chat(CHARITIES, lake, endpoint, 1, replicas.url) as model:
        replicas.clear_requests()
        questions = [{"facts": {}, "sentence": sentence} for sentence in "abc"]
        assert [model.ask(Verdict, "Judge.", data, 80).verdict for data in questions[:2]] == ["unsupported"] * 2
        assert [request["status"] for request in replicas.requests()] == [400, 400, 200, 200]
        monkeypatch.setattr("landbruget.demo.charities.model.REASONING_TOKENS", 10**6)
        with pytest.raises(LandbrugetError, match="limit of tokens"):
            model.ask(Verdict, "Judge.", questions[2], 80)
