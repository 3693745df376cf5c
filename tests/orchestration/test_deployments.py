from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import jsonschema
import pytest
from prefect.flows import load_flow_from_entrypoint
from pydantic import SecretStr

from blocks import credentials
from blocks.credentials import block_type
from blocks.registry import BUCKETS, GOOGLE, KINDS
from deployments import cloud_run
from deployments.catalogue import DEPLOYMENTS, render
from deployments.local.worker import superseded
from flows.sources import source_flow
from flows.support import pool
from flows.support.notifications import notify_of_failure
from landbruget.denmark import DENMARK
from landbruget.runtime.errors import FetchError, RefusedError, UsageError
from tasks.support import dask, step
from tasks.support.forms import with_field_names


def test_prefect_yaml_is_current():
    stored = (Path(__file__).parents[2] / "prefect.yaml").read_text()
    assert stored == render(), "run: python -m deployments.catalogue > prefect.yaml"


@pytest.mark.parametrize("deployment", DEPLOYMENTS, ids=lambda deployment: deployment.entrypoint)
def test_a_deployment_fits_its_flow(deployment):
    flow = load_flow_from_entrypoint(deployment.entrypoint, use_placeholder_flow=False)
    assert flow.name == deployment.entrypoint.rpartition(".")[2]
    assert deployment.parameters.keys() <= flow.parameters.properties.keys()
    assert flow.validate_parameters(deployment.parameters).items() >= deployment.parameters.items()
    assert not flow.parameters.required
    assert flow.on_failure_hooks == [notify_of_failure]


@pytest.mark.parametrize("entrypoint", sorted({deployment.entrypoint for deployment in DEPLOYMENTS}))
def test_a_form_has_a_description_and_help_for_each_field(entrypoint):
    flow = load_flow_from_entrypoint(entrypoint, use_placeholder_flow=False)
    assert flow.description
    assert not flow.description.startswith("Args:")
    assert [name for name, field in flow.parameters.properties.items() if not field.get("description")] == []


@pytest.mark.parametrize(
    ("source", "offered"),
    [("bnbo", {"area"}), ("fields", {"years", "area"}), ("svineflytning", {"from_date", "to_date"})],
)
def test_a_form_offers_years_dates_and_an_area_only_where_they_apply(source, offered):
    fields = source_flow(source).parameters.properties
    assert fields.keys() & {"years", "years_optional", "from_date", "to_date", "area"} == offered


def test_a_message_names_the_forms_fields_and_leaves_commands_alone():
    message = "Leave out --year, or add --accept-loss. Then run `landbruget run fields --replay`."
    expected = "Leave out `years`, or set `accept_loss`. Then run `landbruget run fields --replay`."
    assert with_field_names(message) == expected


@pytest.mark.parametrize("name", sorted(KINDS.keys() - {GOOGLE, *BUCKETS}))
def test_every_field_of_a_block_is_a_secret_with_a_variable(name):
    fields = {field: info.annotation for field, info in block_type(name).model_fields.items()}
    assert fields == dict.fromkeys(KINDS[name].variables, SecretStr)


def test_an_incomplete_block_from_another_server_is_listed_as_such_and_never_used(monkeypatch):
    monkeypatch.setattr(credentials, "document", lambda *_: SimpleNamespace(data={"username": "me", "password": None}))
    assert credentials.state("cvr") == "incomplete"
    with pytest.raises(UsageError, match="cvr-login/cvr has no password"):
        credentials.load("cvr")


def test_every_credential_that_a_source_needs_can_be_set():
    needed = {source.credential.name: set(source.credential.secrets) for source in DENMARK.sources if source.credential}
    assert needed == {name: set(KINDS[name].variables) for name in needed}


def test_only_the_latest_of_like_runs_stays_in_the_queue():
    def run(day, deployment="weekly", **parameters):
        due = datetime(2026, 1, day, tzinfo=UTC)
        return SimpleNamespace(id=day, expected_start_time=due, deployment_id=deployment, parameters=parameters)

    overdue = [run(19), run(5), run(12), run(6, force=True), run(7, "other")]
    assert [each.id for each in superseded(overdue)] == [5, 12]


@pytest.mark.parametrize(
    ("kind", "retryable"), [(FetchError, True), (RefusedError, False), (OSError, True), (ValueError, False)]
)
@pytest.mark.parametrize(
    "given",
    [
        "hunter2-Kode",
        "postgresql://me:hunter2%2DKode@127.0.0.1/db",
        "host=127.0.0.1 password='hunter2-Kode'",
        "http://127.0.0.1/wfs?a=b&apikey=hunter2-Kode",
    ],
)
def test_an_error_leaves_a_step_without_its_secret(monkeypatch, kind, retryable, given):
    logged, secret = [], "hunter2-Kode"
    monkeypatch.setattr(step, "get_run_logger", lambda: SimpleNamespace(error=lambda _, text: logged.append(text)))
    with pytest.raises(step.StepError, match="refused REDACTED") as raised, step.guarded({"value": given}):
        raise kind(f"refused {secret}")
    assert raised.value.retryable is retryable
    assert raised.value.__suppress_context__
    assert len(logged) == (kind is ValueError)
    assert secret not in "".join(logged)


@pytest.mark.parametrize(
    ("variable", "value", "read"), [(dask.VARIABLE, "many", dask.chosen), (pool.VARIABLE, "cloud", pool.is_chosen)]
)
def test_a_wrong_setting_is_named(monkeypatch, variable, value, read):
    monkeypatch.setenv(variable, value)
    with pytest.raises(UsageError, match=variable):
        read()


def test_the_cloud_run_template_fits_prefects_own_schema():
    made = cloud_run.template("image", "europe-north1", "runner")["variables"]
    defaults = {name: each["default"] for name, each in made["properties"].items() if "default" in each}
    jsonschema.validate(defaults, made)
    assert (defaults["image"], defaults["env"]) == ("image", {pool.VARIABLE: "pool"})
