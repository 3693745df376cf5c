"""A real home with `serve` up and no schedules, so that only the folder starts runs."""

import json
import uuid
from datetime import UTC, datetime

import pytest
import shapely

from landbruget.demo import google
from landbruget.lake.lake import Lake
from landbruget.runtime.home import Home
from tests.support.commands import Api, eventually, finished, landbruget, started
from tests.support.drive import animals, premiums
from tests.support.lakes import query
from tests.support.pipeline import import_features


@pytest.fixture(scope="module")
def watched(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("watched") / "home")
    with started(home, "serve", "--port", 0) as serve:
        assert serve.stdout.readline().startswith("Serving"), serve.stderr.read()
        for deployment in Api.of(home).post("deployments/filter"):
            if any(schedule["active"] for schedule in deployment["schedules"]):
                assert deployment["name"] in ("weekly", "daily")
                Api.of(home).send(f"deployments/{deployment['id']}/pause_deployment")
        yield home
        serve.terminate()
        finished(serve)


def emit(home, *payloads):
    event = {"event": "landbruget.files.arrived", "resource": {"prefect.resource.id": "by-hand"}}
    now = datetime.now(UTC).isoformat()
    events = [{**event, "id": str(uuid.uuid4()), "occurred": now, "payload": each} for each in payloads]
    Api.of(home).send("events", events)


def runs_after(home, act, count=1):
    """The runs of the drive flow that follow `act`, once `count` have ended."""
    api = Api.of(home)
    earlier = {run["id"] for run in api.runs("drive")}
    act()

    def ended():
        runs = [run for run in api.runs("drive") if run["id"] not in earlier and run["end_time"]]
        return runs if len(runs) >= count else None

    return eventually(ended)


def test_a_dropped_file_leads_to_a_run_new_rows_and_gold(watched):
    lake, field = Lake(watched), shapely.box(500_000, 6_200_000, 500_100, 6_200_100)
    attributes = {"Marknr": "1-0", "IMK_areal": 1.0, "Journalnr": "23-0000001", "CVR": "12345674", "Afgkode": 1}
    import_features(lake, "fields", [{**attributes, "geometry": field}])
    (run,) = runs_after(watched, lambda: (watched.folder("inbox/2023") / "a.csv").write_bytes(premiums(1, 2)))
    assert (run["state_name"], run["parameters"]["path"]) == ("Completed", "2023/a.csv")
    assert animals(lake) == [1, 2]
    assert query(lake, "SELECT area_m2 FROM gold.field_environment") == [{"area_m2": 10_000}]
    assert "silver.slaughter_premiums a.csv | published | 2 |" in Api.of(watched).artifact(run)


def test_events_by_hand_start_runs_whatever_their_payload_and_stay_in_the_folder(watched):
    lake, before = Lake(watched), animals(Lake(watched))
    (watched.path / "outside.csv").write_bytes(premiums(9))
    # A new layout is no news to the watcher while every file is loaded, so only an event can apply it.
    (watched.path / "files.toml").write_text('["a.csv"]\nwithdrawn = true\n')
    runs = runs_after(watched, lambda: emit(watched, {}, {"path": "../outside.csv"}, {"id": 7}), count=3)
    states = {run["parameters"]["path"]: run["state_name"] for run in runs}
    assert states == {"": "Completed", "../outside.csv": "Skipped", "7": "Skipped"}
    assert (before, animals(lake)) == ([1, 2], [])


def test_googles_key_is_stored_in_its_block_and_seen_nowhere(watched, tmp_path):
    key = tmp_path / "key.json"
    key.write_text("{}")
    call = ("credentials", "set", "google")
    assert "JSON key file" in landbruget(watched, *call, expect=2, GOOGLE_APPLICATION_CREDENTIALS=str(key)).stderr
    key.write_text(json.dumps(google.key()))
    landbruget(watched, *call, GOOGLE_APPLICATION_CREDENTIALS=str(key))
    (block,) = Api.of(watched).post("block_documents/filter", include_secrets=True)
    assert (block["block_type"]["slug"], block["data"]["service_account_info"]) == ("gcp-credentials", google.key())
    listed = json.loads(landbruget(watched, "credentials", "list", "--format", "json").stdout)
    assert [row["name"] for row in listed if row["state"] == "set"] == ["google"]
    secret = google.key()["private_key"].splitlines()[3].encode()
    assert not [path for path in watched.path.rglob("*") if path.is_file() and secret in path.read_bytes()]
