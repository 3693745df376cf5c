"""The core's steps in a row, without Prefect."""

import json

from landbruget.demo.credentials import secrets_for
from landbruget.demo.replicas import prepare_home
from landbruget.denmark import DENMARK
from landbruget.engine.clean import clean
from landbruget.engine.fetch import fetch
from landbruget.engine.import_files import store_files
from landbruget.engine.request import Request
from landbruget.schema.results import Outcome
from tests.support.lakes import new_lake


def demo_lake(tmp_path, settings=""):
    lake = new_lake(tmp_path)
    prepare_home(lake.home)
    lake.home.settings_file.write_text(settings)
    return lake


def run(lake, name, replicas=None, **options):
    source = DENMARK.source(name)
    if replicas:
        secrets = secrets_for(source.credential) if source.credential else None
        options = {"mirror": replicas.url, "secrets": secrets, **options}
    fetched = fetch(DENMARK, source, lake, Request(**options))
    return fetched.skipped + clean(source, lake, fetched.runs)


def failures(reports):
    """What a run says of the parts that failed while the others were published."""
    return " ".join(f"{report.partition}: {report.why}" for report in reports if report.outcome is Outcome.FAILED)


def import_files(lake, name, *paths, **options):
    source = DENMARK.source(name)
    return clean(source, lake, [store_files(source, lake, paths, **options)])


def import_features(lake, source, features, name="map", **options):
    """Import dicts of wire attributes, each with a `geometry`, as a complete map."""

    def as_feature(each):
        attributes = {key: value for key, value in each.items() if key != "geometry"}
        return {"type": "Feature", "properties": attributes, "geometry": each["geometry"].__geo_interface__}

    path = lake.home.path.parent / f"{name}.geojson"
    crs = {"type": "name", "properties": {"name": "EPSG:25832"}}
    path.write_text(json.dumps({"type": "FeatureCollection", "crs": crs, "features": list(map(as_feature, features))}))
    return import_files(lake, source, path, complete=True, **options)
