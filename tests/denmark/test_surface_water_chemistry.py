"""Kemidata: splitting under the limit, resuming, and limits that are not findings."""

from datetime import date, timedelta

import pytest

from landbruget.demo.service import Response
from landbruget.demo.sources import surface_water_chemistry as replica
from landbruget.runtime.errors import FetchError, GateError, ReadError
from tests.support.lakes import query
from tests.support.pipeline import demo_lake, import_files, run
from tests.support.truth import assert_same_rows

NAME, TABLE, LAYER = "surface_water_chemistry", "silver.surface_water_chemistry", "Kemi.csv"
COLUMNS = {"sampled_at_local": "sampled_at", "substance": "substance", "stated_value": "value", "easting_m": "x"}
SMALL_PIECES = f"[sources.{NAME}]\npage_size = 400"
HEADER = "StedID;Medie;Dato;Stofparameter;Resultat-attribut;Resultat;Enhed\n"


def export(path, *signs, medium="Sø", header=HEADER):
    path.write_text(header + "".join(f"1;{medium};03-04-2020 10:30;TFA;{sign};0,5;µg/l\n" for sign in signs), "cp1252")
    return path


def test_a_refused_download_is_split_and_every_result_arrives_once(tmp_path, replicas, world):
    lake = demo_lake(tmp_path)
    (report,) = run(lake, NAME, replicas)
    assert 400 in {request["status"] for request in replicas.requests(layer=LAYER, asks="page")}
    assert ["but the downloads hold" in note for note in report.notes] == [True]
    assert_same_rows(lake, TABLE, world.layer(NAME), COLUMNS)
    limits = sum(sign in ("<", "<=") for sign in world.layer(NAME)["sign"].to_pylist())
    assert query(lake, f"SELECT count(*) AS n FROM {TABLE} WHERE is_below_limit") == [{"n": limits}]


def test_an_interrupted_fetch_asks_only_for_the_piece_that_it_lacks(tmp_path, replicas, world):
    lake = demo_lake(tmp_path, SMALL_PIECES)
    replicas.fault("status", status=403, layer=LAYER, asks="page", skip=2, times=1)
    with pytest.raises(FetchError, match="1 failed"):
        run(lake, NAME, replicas)
    replicas.reset()
    run(lake, NAME, replicas)
    assert [request["asks"] for request in replicas.requests(layer=LAYER)] == ["page"]
    assert_same_rows(lake, TABLE, world.layer(NAME), COLUMNS)


def test_a_download_with_far_fewer_rows_than_counted_is_not_kept(tmp_path, replicas, monkeypatch):
    whole = replica._file
    monkeypatch.setattr(replica, "_file", lambda rows, names: whole(rows[: len(rows) // 3], names))
    with pytest.raises(FetchError, match="The search counts"):
        run(demo_lake(tmp_path), NAME, replicas)


@pytest.mark.parametrize(("said", "seen"), [({"errors": ["Timeout"]}, "Timeout"), ({"exceedMaxStation": True}, "many")])
def test_a_search_that_gave_up_is_not_taken_for_no_results(tmp_path, replicas, monkeypatch, said, seen):
    usual, gave_up = replica.Kemidata.answer, Response.json({"results": [], **said})
    monkeypatch.setattr(
        replica.Kemidata, "answer", lambda *ask: gave_up if ask[1].address.endswith("/search") else usual(*ask)
    )
    with pytest.raises(FetchError, match=seen):
        run(demo_lake(tmp_path), NAME, replicas, attempts=1)


def test_periods_that_overlap_on_the_server_are_noticed(tmp_path, replicas, monkeypatch):
    exact = replica._matching_rows

    def generous(rows, body):
        if last := body["period"]["toDate"]:
            body["period"]["toDate"] = str(date.fromisoformat(last) + timedelta(365))
        return exact(rows, body)

    monkeypatch.setattr(replica, "_matching_rows", generous)
    with pytest.raises(GateError, match="two downloads or files"):
        run(demo_lake(tmp_path, SMALL_PIECES), NAME, replicas)


def test_results_of_another_medium_than_was_asked_for_are_left_out(tmp_path, replicas, world):
    marine = len(world.layer(NAME)) // 4
    replicas.change(LAYER, "Medie", "Marin", rows=marine)
    (report,) = run(demo_lake(tmp_path), NAME, replicas)
    assert (report.rows, sum(report.rejects.values())) == (len(world.layer(NAME)) - marine, marine)


def test_only_an_exact_result_is_a_measured_value(lake, tmp_path):
    sea = export(tmp_path / "sea.csv", "=", medium="Marin")
    (report,) = import_files(lake, NAME, export(tmp_path / "lakes.csv", "\xa0=", "", "<", "<=", ">"), sea)
    rows = query(lake, f"SELECT qualifier, measured_value, is_below_limit FROM {TABLE} ORDER BY 1")
    assert [tuple(row.values()) for row in rows] == [
        *(("<", None, True), ("<=", None, True), ("=", 0.5, False), ("=", 0.5, False), (">", None, False))
    ]
    assert report.rejects == {"no readable medium": 1}


def test_a_file_without_the_signs_is_refused(lake, tmp_path):
    with pytest.raises(ReadError, match="Resultat-attribut"):
        import_files(lake, NAME, export(tmp_path / "a.csv", "<", header=HEADER.replace("Resultat-attribut", "Tegn")))


def test_files_that_overlap_are_refused(lake, tmp_path):
    with pytest.raises(GateError, match="two downloads or files"):
        import_files(lake, NAME, export(tmp_path / "a.csv", "<", "="), export(tmp_path / "b.csv", "<"))
