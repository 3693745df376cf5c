"""A real home with `serve` up and no schedules, so that only the folder and the tests start runs."""

import json
import runpy
import uuid
from datetime import UTC, datetime

import httpx
import pytest
import shapely
from prefect import flow
from prefect.logging import get_run_logger
from prefect.settings import temporary_settings

from blocks import credentials
from deployments.local import environment
from deployments.local.prefect_internals import flush_client
from flows.sources import source_flow
from landbruget.demo import API_KEY, google
from landbruget.denmark import DENMARK
from landbruget.lake import run_status
from landbruget.lake.lake import Lake
from landbruget.query.status import table_statuses
from landbruget.runtime.errors import LandbrugetError
from landbruget.runtime.home import Home
from tasks.enrich import build_as_task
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


@pytest.fixture
def api(watched, monkeypatch):
    """The server's API. Flows that the test calls use this server and home too."""
    api = Api.of(watched)
    monkeypatch.setenv("LANDBRUGET_HOME", str(watched.path))
    exports = environment.exports(watched, api.url)
    settings = {name: exports[name] for name in ("PREFECT_API_URL", "PREFECT_API_AUTH_STRING")}
    with temporary_settings(settings):
        yield api
        flush_client()


def save_block(api, slug, name, **data):
    """Make a block with the requests that the UI sends."""
    kind = api.send(f"block_types/slug/{slug}", method="GET").json()["id"]
    schema = api.post("block_schemas/filter", block_schemas={"block_type_id": {"any_": [kind]}})[0]["id"]
    return api.post("block_documents/", name=name, data=data, block_type_id=kind, block_schema_id=schema)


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
    assert Api.of(watched).ended_task(run, "build gold.field_environment")["state_name"] == "Completed"
    upload = Api.of(watched).ended_task(run, "upload")["state"]
    assert (upload["name"], upload["message"].partition(";")[0]) == ("Skipped", "no database")


def test_a_refused_file_fails_its_run_and_deleting_it_clears_the_status(watched):
    def troubles():
        return {row.table for row in table_statuses(DENMARK, Lake(watched)) if row.state in ("failed", "not loaded")}

    bad = watched.inbox / "bad.csv"
    (run,) = runs_after(watched, lambda: bad.write_bytes(premiums(7).replace(b"2023", b"")))
    assert run["state_name"] == "Failed"
    assert "bad.csv" in Api.of(watched).artifact(run, details=False)
    assert troubles()
    (run,) = runs_after(watched, bad.unlink)
    assert (run["state_name"], troubles()) == ("Completed", set())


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


@pytest.mark.parametrize(
    ("name", "data", "lacks"),
    [
        ("datafordeler", {"api_key": ""}, "api_key"),
        ("datafordeler", {"api_key": " \n"}, "api_key"),
        ("datafordeler", {}, "api_key"),
        ("supabase", {"database_url": None}, "database_url or project_url"),
        ("supabase", {"project_url": "http://127.0.0.1:9"}, "service_key"),
    ],
)
def test_a_block_without_its_key_is_refused(api, name, data, lacks):
    with pytest.raises(httpx.HTTPStatusError) as refusal:
        save_block(api, credentials.block_type(name).get_block_type_slug(), name, **data)
    assert refusal.value.response.json() == {"detail": f"The block was not saved, since it has no {lacks}."}
    assert credentials.load(name) is None


def test_a_block_from_the_ui_is_used_by_its_source_and_cannot_be_emptied(watched, api, _replicas):
    url = _replicas.mirror(DENMARK.source("cadastre").feed.urls[0])
    watched.settings_file.write_text(f'[sources.cadastre]\nurl = "{url}"\n')
    slug = credentials.block_type("datafordeler").get_block_type_slug()
    block = save_block(api, slug, "datafordeler", api_key=f"{API_KEY}\n")
    with pytest.raises(httpx.HTTPStatusError, match="422"):
        api.send(f"block_documents/{block['id']}", {"data": {"api_key": ""}}, method="PATCH")
    # The UI sends a secret that was not edited as it shows it.
    api.send(f"block_documents/{block['id']}", {"data": block["data"], "merge_existing_data": False}, method="PATCH")
    assert source_flow("cadastre")(publish=False, return_state=True).name == "Completed"
    assert Lake(watched).state().of("silver.cadastre")[0].rows


@pytest.mark.parametrize(
    ("source", "form", "says"),
    [
        ("bnbo", {"years": [2024]}, "bnbo is not kept by year. Leave out `years`."),
        ("fields", {"years": [2023], "replay": True}, "Leave out `years`."),
        ("fields", {"files": ["absent.zip"]}, "absent.zip does not exist"),
    ],
)
def test_a_mistake_in_a_form_fails_the_run_and_not_the_source(watched, api, source, form, says):
    before = run_status.latest(Lake(watched))
    state = source_flow(source)(**form, return_state=True)
    assert state.is_failed()
    assert says in state.message
    assert "--" not in state.message
    assert run_status.latest(Lake(watched)) == before


def test_a_model_that_fails_is_a_failed_task_with_its_name_and_a_flush_sends_the_log(api):
    def build():
        raise LandbrugetError("no such column")

    @flow
    def broken():
        get_run_logger().warning("last words")
        build_as_task("gold.field_soil", build)

    assert broken(return_state=True).is_failed()
    flush_client()
    (run,) = api.runs("broken")
    logs = api.post("logs/filter", logs={"flow_run_id": {"any_": [run["id"]]}})
    assert "last words" in [log["message"] for log in logs]
    task = api.ended_task(run, "build gold.field_soil")
    assert (task["state_type"], task["run_count"]) == ("FAILED", 1)
    assert "no such column" in task["state"]["message"]


def test_the_alarms_can_be_installed_by_themselves(api):
    def alarms():
        return {each["name"]: each["id"] for each in api.post("automations/filter") if "landbruget: " in each["name"]}

    before = alarms()
    for each in before.values():
        api.send(f"automations/{each}", method="DELETE")
    runpy.run_module("deployments.alarms", run_name="__main__")
    assert before
    assert alarms().keys() == before.keys()
