import logging
import shutil
import socket
import traceback
from dataclasses import replace

import pytest

from landbruget.runtime import progress
from landbruget.runtime.errors import GateError, LandbrugetError, UsageError
from landbruget.upload.connection import connection_options
from landbruget.upload.ledger import UploadRefusedError
from landbruget.upload.postgres import upload
from landbruget.upload.run import DatabaseUnavailableError, explain_error
from tests.support.lakes import new_lake, put
from tests.support.postgres import PASSWORD
from tests.upload.farms import PLOTS, TOTALS, contents, cover, dataset, fill, plots


def needs_replace(lake, database, message):
    before = contents(database)
    with pytest.raises(UploadRefusedError, match=message):
        upload(dataset(), lake, database.url)
    assert contents(database) == before
    upload(dataset(), lake, database.url, replace=True)


def test_another_lake_needs_replace_and_then_the_partitions_that_it_lacks_go(lake, database, tmp_path):
    put(lake, PLOTS, plots(2), partition="2023")
    upload(dataset(), lake, database.url)
    other = new_lake(tmp_path / "other")
    fill(other, 3)
    needs_replace(other, database, "another lake")
    upload(dataset(), other, database.url)
    assert contents(database) == (3, 3)


def test_an_older_snapshot_needs_replace(lake, database, tmp_path):
    backup = new_lake(tmp_path / "backup")
    shutil.copytree(lake.home.path, backup.home.path)
    fill(lake, 7)
    upload(dataset(), lake, database.url)
    needs_replace(backup, database, "this lake is older")
    upload(dataset(), backup, database.url)
    assert contents(database) == (5, 5)


def test_gold_on_an_extract_needs_replace_to_go_over_gold_on_complete_data(lake, database):
    cover(lake, PLOTS, "2024", ["silver.fields 2024"])
    upload(dataset(), lake, database.url)
    cover(lake, PLOTS, "2024", ["silver.bnbo", "silver.fields 2024"])
    upload(dataset(), lake, database.url)
    fill(lake, 2)
    cover(lake, PLOTS, "2024", ["silver.fields 2024"])
    needs_replace(lake, database, r"all of silver\.bnbo,")
    assert contents(database) == (2, 2)


def test_an_extract_needs_replace_to_go_over_a_complete_table(lake, database):
    upload(dataset(), lake, database.url)
    put(lake, PLOTS, plots(1), partition="2024", complete=False)
    needs_replace(lake, database, "extract")


def test_the_demo_is_marked_and_never_overwrites_real_data(lake, database, tmp_path):
    demo = new_lake(tmp_path / "demo")
    fill(demo, 2)
    demo.home.demo_file.write_text("{}")
    marked = "SELECT obj_description('plots'::regclass) LIKE 'SYNTHETIC%'"
    upload(dataset(), demo, database.url)
    assert database.sql(marked) == [(True,)]
    needs_replace(lake, database, "another lake")
    assert database.sql(marked) == [(False,)]
    with pytest.raises(UploadRefusedError, match="synthetic"):
        upload(dataset(), demo, database.url, replace=True)
    assert contents(database) == (5, 5)


@pytest.mark.parametrize(("kind", "in_place_of_ours"), [("VIEW", False), ("TABLE", True)])
def test_a_foreign_table_or_view_stops_the_upload_even_with_replace(lake, database, kind, in_place_of_ours):
    if in_place_of_ours:
        upload(dataset(), lake, database.url)
        database.sql("DROP TABLE totals")
    database.sql(f"CREATE {kind} totals AS SELECT 'theirs' AS cvr, 1 AS area_ha", "operator")
    with pytest.raises(UploadRefusedError, match=r"public\.totals"):
        upload(dataset(), lake, database.url, replace=True)
    assert database.sql("TABLE totals") == [("theirs", 1)]


def test_two_datasets_share_a_database_but_no_table(lake, database, tmp_path):
    other = new_lake(tmp_path / "other")
    fill(other, 3)
    upload(dataset(PLOTS), lake, database.url)
    upload(dataset(TOTALS, name="charities"), other, database.url)
    with pytest.raises(UploadRefusedError, match=r"public\.totals"):
        upload(dataset(), lake, database.url, replace=True)
    assert contents(database) == (5, 3)


@pytest.mark.parametrize("second", ["1", None])
def test_a_repeated_or_missing_key_is_refused_before_anything_is_sent(lake, database, second):
    put(lake, TOTALS, [{"cvr": "1", "area_ha": 1.0}, {"cvr": second, "area_ha": 2.0}])
    heard = []
    with progress.listening(lambda _, doing, *__: heard.append(doing)), pytest.raises(GateError, match="1 of 2 rows"):
        upload(dataset(), lake, database.url)
    assert heard == ["connecting"]


def test_a_personal_key_is_refused(lake, database):
    with pytest.raises(LandbrugetError, match="key of public columns"):
        upload(dataset(replace(PLOTS, key=("owner",))), lake, database.url)


def test_an_empty_home_uploads_nothing_even_with_replace(database, tmp_path):
    with pytest.raises(LandbrugetError, match="Nothing is published"):
        upload(dataset(), new_lake(tmp_path), database.url, replace=True)


def failure(lake, url, kind, caplog):
    with caplog.at_level(logging.DEBUG), pytest.raises(kind) as caught:
        upload(dataset(), lake, url)
    assert caught.value.__context__ is None and caught.value.__cause__ is None
    assert "Kode" not in "".join(traceback.format_exception(caught.value)) + caplog.text
    return caught.value


def test_a_failure_to_connect_is_retryable_and_hides_the_password(lake, database, caplog):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        down = replace(database, port=closed.getsockname()[1]).url
        for url in (down, database.url.replace(PASSWORD, "wrong-Kode")):
            error = failure(lake, url, DatabaseUnavailableError, caplog)
            assert error.retryable and "Check the URL" in str(error)


@pytest.mark.parametrize("password", ["a@Kode", "Kode/a", "Kode%zz", "1/Kode", "a Kode"])
def test_a_password_that_breaks_the_url_is_not_quoted(password):
    with pytest.raises(UsageError, match="percent-encoded") as caught:
        connection_options(f"postgresql://operator:{password}@127.0.0.1/postgres")
    assert "Kode" not in str(caught.value) and caught.value.__context__ is None


@pytest.mark.parametrize("url", ["", "https://project.example"])
def test_what_is_no_database_url_is_refused(url):
    with pytest.raises(UsageError, match="postgresql://"):
        connection_options(url)


@pytest.mark.parametrize(
    ("rest", "mode"),
    [
        ("db.example/postgres", "verify-full"),
        ("localhost,db.example/postgres", "verify-full"),
        ("localhost/postgres?hostaddr=192.0.2.1", "verify-full"),
        ("db.example/postgres?sslmode=disable", "disable"),
        ("db.example/postgres?sslmode=require", "require"),
        ("127.0.0.1:5432/postgres", None),
    ],
)
def test_the_server_is_verified_beyond_loopback_unless_the_url_says_otherwise(rest, mode):
    assert connection_options(f"postgresql://user:word@{rest}").get("sslmode") == mode


@pytest.mark.parametrize("sqlstate", ["53100", "25006"])
def test_a_full_or_read_only_database_is_explained_as_lack_of_room_and_not_tried_again(sqlstate):
    error = explain_error(sqlstate, "as the server words it")
    assert (error.retryable, "500 MB" in str(error), "API route" in str(error)) == (False, True, True)
