"""Evaluations that the first release stored, in which rules alone had approved a model's text."""

import json
import tarfile
from pathlib import Path

import pytest

from cli.export import export
from landbruget.charities import CHARITIES, collection, narration, reviews
from landbruget.charities.evaluations import store
from landbruget.charities.evaluations.codec import decode
from landbruget.charities.evaluations.upgrade import reopen
from landbruget.lake.lake import Lake
from landbruget.runtime.home import Home
from tests.commands.calling import call
from tests.support.lakes import query, values

FIRST = "070000001"
MODELS_WORDS = "is an invented charity"


@pytest.fixture
def old(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "formats/format-1.tar.xz") as tar:
        tar.extractall(tmp_path, filter="data")
    return Lake(Home(tmp_path), "charities")


def published(lake):
    CHARITIES.refresh(lake)
    return values(lake, "SELECT written_by, document FROM gold.charities")[0]


def test_text_that_only_rules_approved_is_withheld_until_a_person_approves_it(old):
    assert MODELS_WORDS in values(old, "SELECT document FROM silver.evaluations WHERE document IS NOT NULL")[0][0]
    author, document = published(old)
    assert (author, MODELS_WORDS in document) == ("template", False)
    (waiting,) = reviews.waiting(old)
    reviews.approve(old, waiting)
    author, document = published(old)
    assert (author, MODELS_WORDS in document) == ("demo-model", True)


@pytest.mark.parametrize(
    ("later", "authors"),
    [
        ([("review", "approved")], ["demo-model", "demo-model"]),
        ([("review", "approved"), ("rich", "judged 100"), ("rich", "passed, judged 100")], ["demo-model"]),
        ([("review", "approved"), ("baseline", "judged 100"), ("baseline", "passed, judged 100")], ["template"]),
        ([("review", "approved"), ("process", "new data, flagged for review")], ["demo-model", "demo-model"]),
        ([("review", "the new data was rejected (duplicate), and the approved version stands")], ["template"]),
    ],
)
def test_the_log_tells_which_text_a_person_approved(old, later, authors):
    record = record_of(old)
    record["published"]["rich"] = record["published"]["baseline"]
    record["log"] += [{**record["log"][-1], "phase": phase, "reason": reason} for phase, reason in later]
    assert [each.author for each in decode(json.dumps(record)).published.narratives.values()] == authors


def test_an_export_of_the_table_does_not_carry_that_text_either(old, tmp_path):
    call(export, old.home, "--lake", "charities", "-o", tmp_path / "out.csv")
    text = (tmp_path / "out.csv").read_text(encoding="utf-8")
    assert ("from a template" in text, MODELS_WORDS in text) == (True, False)


def record_of(lake):
    return json.loads(query(lake, f"SELECT record FROM silver.evaluations WHERE ein = '{FIRST}'")[0]["record"])


def test_a_tag_that_teaching_gave_is_gone_as_soon_as_the_record_is_read(old):
    record = record_of(old)
    before = decode(json.dumps(record)).published
    assert (before.wallet_tag, before.score.total) == ("ZAKAT-ELIGIBLE", record["published"]["score"]["total"])
    record["published"]["facts"]["claims_zakat"]["quote"] = "Muslims who own more than the nisab must pay zakat."
    after = decode(json.dumps(record)).published
    assert (after.wallet_tag, after.score.total) == ("SADAQAH-ELIGIBLE", before.score.total - 4)


def test_the_next_run_assesses_and_judges_again_without_asking_anybody(old):
    written = record_of(old)["draft"]["baseline"]["content"]
    assert collection.process(old, [FIRST])[0].notes == ("1 assessed again",)
    assert narration.narrate(old, "baseline", [FIRST])[0].notes == ("1 judged again",)
    charity = store.load(old, [FIRST])[FIRST]
    assert (charity.is_flagged, charity.is_draft_published, charity.published.is_outdated) == (False, True, False)
    assert (charity.draft.baseline.content, charity.draft.baseline.verified_by) == (written, "rules")
    assert collection.process(old, [FIRST])[0].outcome == "skipped"


@pytest.mark.parametrize(
    ("phase", "state"), [("rich", "rich_queued"), ("baseline", "baseline_queued"), ("review", "rejected")]
)
def test_a_charity_that_a_failed_narrative_had_rejected_gets_another_turn(old, phase, state):
    record = record_of(old) | {"state": "rejected", "rejection": "generation_failed", "published": None}
    record["log"].append({**record["log"][-1], "phase": phase, "state": "rejected", "reason": "generation_failed"})
    reopen(charity := decode(json.dumps(record)))
    assert (charity.state, bool(charity.published)) == (state, phase == "rich")
