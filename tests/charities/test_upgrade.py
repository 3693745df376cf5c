"""Evaluations that the first release stored, in which rules alone had approved a model's text."""

import json
import tarfile
from pathlib import Path

import pytest

from cli.export import export
from landbruget.charities import CHARITIES, reviews
from landbruget.charities.evaluations import store
from landbruget.charities.evaluations.codec import decode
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
    (waiting,) = store.load(old, keep=reviews.awaits_review).values()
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
    record = json.loads(query(old, f"SELECT record FROM silver.evaluations WHERE ein = '{FIRST}'")[0]["record"])
    record["published"]["rich"] = record["published"]["baseline"]
    record["log"] += [{**record["log"][-1], "phase": phase, "reason": reason} for phase, reason in later]
    assert [each.author for each in decode(json.dumps(record)).published.narratives.values()] == authors


def test_an_export_of_the_table_does_not_carry_that_text_either(old, tmp_path):
    call(export, old.home, "--lake", "charities", "-o", tmp_path / "out.csv")
    text = (tmp_path / "out.csv").read_text(encoding="utf-8")
    assert ("from a template" in text, MODELS_WORDS in text) == (True, False)
