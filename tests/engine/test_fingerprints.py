"""An edit rebuilds what it can change, and nothing else."""

import shutil
from pathlib import Path

import pytest

from landbruget import datasets
from landbruget.engine.clean import silver_fingerprint
from landbruget.engine.enrich import model_code
from landbruget.lake import fingerprints

DATASETS = [datasets.load(name) for name in datasets.NAMES]
SOURCES = [source for dataset in DATASETS for source in dataset.sources]
MODELS = [model for dataset in DATASETS for model in dataset.models]


def forget():
    for value in vars(fingerprints).values():
        getattr(value, "cache_clear", int)()


def current():
    forget()
    silver = {source.name: silver_fingerprint(source, source.tables[0]) for source in SOURCES}
    return silver | {model.table.name: model_code(model) for model in MODELS}


@pytest.fixture
def rebuilt_by(tmp_path, monkeypatch):
    """Gives the sources and models whose fingerprints change when a file is edited."""
    shutil.copytree(
        fingerprints.ROOT / "landbruget", tmp_path / "landbruget", ignore=shutil.ignore_patterns("__pycache__")
    )
    monkeypatch.setattr(fingerprints, "ROOT", tmp_path)

    def edit(name):
        before, path = current(), Path(tmp_path, "landbruget", name)
        path.write_text(path.read_text() + "\n")
        return {subject for subject, after in current().items() if after != before[subject]}

    yield edit
    forget()


def test_a_mended_parser_rebuilds_the_sources_that_use_it(rebuilt_by):
    assert rebuilt_by("charities/sources/returns.py") >= {"irs990"}
    assert "buildings" in (rebuilt := rebuilt_by("clients/graphql.py"))
    assert not rebuilt & {"fields", "de_minimis", "irs990", "gold.field_environment"}
    assert rebuilt_by("denmark/sources/project_grants.py") == {"project_grants"}


def test_a_reader_that_is_imported_inside_a_function_counts(rebuilt_by):
    assert {"fields", "bnbo"} <= rebuilt_by("readers/gml.py")


def test_an_edit_that_cannot_change_silver_rebuilds_none(rebuilt_by):
    assert rebuilt_by("engine/doctor.py") == rebuilt_by("clients/http.py") == rebuilt_by("lake/catalog.py") == set()
    assert "gold.field_cells" in (rebuilt := rebuilt_by("geometry/hexagons.py"))
    assert not rebuilt & {source.name for source in SOURCES}


def test_a_step_and_the_macros_count(rebuilt_by):
    rebuilt = rebuilt_by("denmark/gold/lookups.py")
    assert "gold.field_production" in rebuilt
    assert "gold.field_environment" not in rebuilt
    assert rebuilt_by("schema/values.sql") >= {source.name for source in SOURCES}
