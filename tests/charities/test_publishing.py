"""The commands that need no Prefect, and the way to a website through Supabase."""

import json
from unittest.mock import Mock

from typer.testing import CliRunner

from cli import charity_wizard
from cli.main import application
from landbruget.charities import CHARITIES
from landbruget.charities.exports import verify_and_export
from landbruget.charities.repository import CharityRepository
from landbruget.upload import postgres
from tests.support.charities import narrate
from tests.support.supabase import project  # noqa: F401


def call(lake, *words, answers=None):
    result = CliRunner().invoke(application(), ["charities", *words], answers, {"LANDBRUGET_HOME": str(lake.home.path)})
    assert result.exit_code == 0, result.exception
    return result.stdout


def test_the_review_menu_takes_its_answers_through_a_pipe(processed, replicas):
    narrate(processed, replicas, "baseline", eins=["070000005", "890000008", "890000010"])
    shown = call(processed, "review", answers="what\nb\ni\nr\n5\n")
    assert "error (zakat)" in shown
    assert "Gifts to it are zakat eligible" in shown
    states = {
        row["ein"]: (row["state"], row["rejection"])
        for row in json.loads(call(processed, "status", "--format", "json"))
    }
    assert [states[ein] for ein in ("07-0000005", "89-0000008", "89-0000010")] == [
        ("rich_queued", None),
        ("rejected", "duplicate"),
        ("baseline_review", None),
    ]
    assert (processed.home.path / "exports/charities/charities/charity-07-0000005.json").exists()
    assert "data confidence" in call(processed, "status", "--ein", "07-0000005")


def test_the_wizard_runs_stages_on_the_chosen_charities_and_reviews(processed, replicas, monkeypatch):
    started = []
    monkeypatch.setattr(
        charity_wizard.subprocess, "Popen", lambda words, **_: started.append(words[4:]) or Mock(returncode=0)
    )
    narrate(processed, replicas, "baseline", eins=["070000001"])
    answers = ["0", "3", "o", "9", "no such file", "9", "07-0000001", "4", "f", "7", "12", "6", "a", "q"]
    shown = call(processed, "wizard", answers="\n".join(answers))
    assert started == [["charities", "process"], ["charities", "baseline", "--ein", "070000001", "--force"]]
    assert "Unpublished baseline narrative by demo-model" in shown
    exported = json.loads((processed.home.path / "exports/charities/charities/charity-07-0000001.json").read_bytes())
    assert exported["amalEvaluation"]["baseline_narrative"]["cleared_by"] == "person"


def test_the_repository_reads_what_was_uploaded(processed, replicas, project, world):  # noqa: F811
    narrate(processed, replicas, "baseline")
    verify_and_export(processed)
    postgres.upload(CHARITIES, processed, project.database.url)
    project.wait_for("charities")
    repository = CharityRepository(project.client())
    found = repository.get_by_ein("07-0000001")
    assert (found.revenue_usd, found.wallet_tag) == (world.layer("charities")["revenue"][0].as_py(), "ZAKAT-ELIGIBLE")
    assert found.document["amalScore"] == found.score
    unread = repository.get("07-0000011")
    assert (unread.score, unread.score_low < unread.score_high) == (None, True)
    assert repository.get("070000005") is None
