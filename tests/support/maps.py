"""Checks that the tests of the map sources share."""

import geopandas

from landbruget.demo import sources
from landbruget.denmark import DENMARK
from tests.support.lakes import query
from tests.support.pipeline import demo_lake, run
from tests.support.truth import assert_same_rows


def fetched(folder, name, replicas, settings="", **options):
    """A lake with the source in it, every attribute known and every value readable."""
    lake = demo_lake(folder, settings)
    reports = run(lake, name, replicas, **options)
    assert [note for report in reports for note in report.notes if "repaired" not in note] == []
    return lake


def assert_as_generated(lake, table, truth, where="true", unserved=()):
    """Every column of the truth is compared, but for the generator's own."""
    own = {"geometry", "farm", "stated_cvr", *unserved}
    assert_same_rows(lake, table, truth, {name: name for name in truth.column_names if name not in own}, where)


def empty_columns(lake, table):
    (counts,) = query(lake, f"SELECT count(COLUMNS(*)) FROM {table}")
    return {column.name for column in DENMARK.tables[table].columns if not counts[column.name]}


def years(lake, table):
    return [int(version.partition) for version in sorted(lake.state().of(table), key=lambda v: v.partition)]


def wire_frame(world, source, layer):
    """A replica's layer, as a GIS program would hold it."""
    (found,) = (each for each in sources.layers(source) if each.name.rpartition(":")[2] == layer)
    frame = found.rows(world).to_pandas()
    frame = frame.astype(dict.fromkeys(frame.select_dtypes("category"), object))
    return geopandas.GeoDataFrame(frame, geometry=geopandas.GeoSeries.from_wkb(frame["geometry"]), crs=25832)
