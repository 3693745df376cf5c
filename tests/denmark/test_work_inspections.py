"""Exports of workplace decisions, imported and from the inbox."""

import csv
import os
from collections import Counter

import pytest

from landbruget.demo.documents import workbook
from landbruget.demo.replicas import prepare_home, supply
from landbruget.denmark import DENMARK
from landbruget.engine.clean import clean
from landbruget.readers.repeats import Repeats
from landbruget.runtime.errors import ReadError, UsageError
from landbruget.schema.results import Outcome
from tests.support.lakes import query, values
from tests.support.pipeline import demo_lake, import_files, run

NAME = "work_inspections"
HEADER = (
    "Dato,Antal,Afgørelse,Arbejdsmiljøproblem (emne),Påklaget,Efterkommet,Produktionsenhed,P-nummer,Branche,"
    "Produktionenhedens adresse"
)
# The P-number has the shape of a CPR number.
REST = "Demo,1001019996,Avl,Demovej 1"
JANUARY = (
    f"2026-01-02,1,Påbud,Asbest,,,{REST}",
    f"2026-01-20,1,Påbud,Støj,,,{REST}",
    f"2026-01-20,1,Påbud,Støj,,,{REST}",
    f"20-01-2026,2,Påbud,Støj,Påklaget,Efterkommet,{REST}",
)
MARCH = (f"2026-01-20,4,PÅBUD,Støj,,Efterkommet,{REST}", f"2026-03-01,1,Påbud,,Ikke påklaget,Afventer,{REST}")
AFTER_JANUARY = [("asbest", 1, 0, 0), ("støj", 4, 2, 2)]
AFTER_BOTH = [("asbest", 1, 0, 0), ("støj", 4, 0, 4), (None, 1, 0, None)]


def export(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join([HEADER, *lines]), encoding="utf-8")
    return path


def counts(lake):
    sql = f"SELECT topic, decisions, appealed_decisions, complied_decisions FROM silver.{NAME} ORDER BY decided_on"
    return [tuple(row.values()) for row in query(lake, sql)]


def test_the_demo_loads_its_own_export_and_no_other_file(tmp_path, world, replicas):
    lake = demo_lake(tmp_path)
    supply(lake.home, replicas)
    export(lake.home.inbox / NAME / "real.csv", JANUARY)
    (report,) = run(lake, NAME, replicas)
    assert report.notes == ()

    def total(rows, complied):
        totals = Counter()
        for row in rows:
            key = (row["decided_on"], row["p_number"], row["decision"].lower(), row["topic"].lower(), row["unit_name"])
            totals.update({(*key, "all"): row["decisions"], (*key, "complied"): complied(row)})
        return totals

    assert total(query(lake, f"FROM silver.{NAME}"), lambda row: row["complied_decisions"]) == total(
        world.layer(NAME).to_pylist(), lambda row: row["decisions"] * row["complied"]
    )


def test_a_home_with_a_file_in_its_inbox_cannot_become_the_demos(lake):
    export(lake.home.inbox / NAME / "real.csv", JANUARY)
    with pytest.raises(UsageError, match="holds real data"):
        prepare_home(lake.home)


def test_repeats_within_an_export_add_up(tmp_path, lake):
    import_files(lake, NAME, export(tmp_path / "a.csv", JANUARY))
    assert counts(lake) == AFTER_JANUARY
    assert {row["p_number"] for row in query(lake, f"FROM silver.{NAME}")} == {"1001019996"}


@pytest.mark.parametrize("imports", ["j m", "m j", "jm", "mj"])
def test_exports_accumulate_and_the_later_state_stands_in_any_order(tmp_path, lake, imports):
    files = {"j": export(tmp_path / "j.csv", JANUARY), "m": export(tmp_path / "m.csv", MARCH)}
    for together in imports.split():
        import_files(lake, NAME, *(files[name] for name in together))
    assert counts(lake) == AFTER_BOTH


@pytest.mark.parametrize("imports", ["e l", "l e", "el", "le", "inbox"])
def test_a_later_export_stands_for_the_units_and_days_that_it_covers(tmp_path, lake, imports):
    other = REST.replace("1001019996", "1000000001")
    earlier = [f"2025-05-0{day},1,Påbud,Støj,,,{unit}" for day, unit in ((1, REST), (2, REST), (3, other))]
    later = [f"2025-05-02,1,Strakspåbud,Støj,,,{REST}", f"2025-05-09,1,Påbud,Støj,,,{REST}"]
    folder = lake.home.inbox / NAME if imports == "inbox" else tmp_path
    files = {"l": export(folder / "l.csv", later), "e": export(folder / "e.csv", earlier)}
    if imports == "inbox":
        run(lake, NAME)
    else:
        for together in imports.split():
            import_files(lake, NAME, *(files[name] for name in together))
    rows = values(lake, f"SELECT day(decided_on), decision FROM silver.{NAME} ORDER BY 1")
    assert rows == [(1, "påbud"), (2, "strakspåbud"), (3, "påbud"), (9, "påbud")]


@pytest.mark.parametrize("day", ["2. maj 2025", "45779", "02.05.2025"])
def test_a_day_is_read_as_in_any_other_table(tmp_path, lake, day):
    import_files(lake, NAME, export(tmp_path / "a.csv", [f"{day},1,Påbud,Støj,,,{REST}"]))
    assert values(lake, f"SELECT decided_on::VARCHAR FROM silver.{NAME}") == [("2025-05-02",)]


def test_an_export_that_was_pasted_twice_is_refused(tmp_path, lake):
    with pytest.raises(ReadError, match="Rows 4 to 5 repeat rows 2 to 3"):
        import_files(lake, NAME, export(tmp_path / "a.csv", MARCH * 2))


def test_a_loaded_export_that_later_code_doubts_stays_and_blocks_no_other(tmp_path, lake, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(Repeats, "pasted", lambda *_, **__: None)
        import_files(lake, NAME, export(tmp_path / "a.csv", JANUARY[:2] * 2))
    reports = clean(DENMARK.source(NAME), lake, replay=True)
    assert [r.outcome for r in reports if "repeat rows" in r.why] == [Outcome.WAITING]
    import_files(lake, NAME, export(tmp_path / "m.csv", MARCH))
    assert counts(lake) == [("asbest", 2, 0, 0), *AFTER_BOTH[1:]]


def test_a_loaded_export_with_stray_quotes_is_named_and_blocks_no_rebuild(tmp_path, lake, monkeypatch):
    rows = [JANUARY[0], f'2026-01-20,1,Påbud,"Støj,,,{REST}', f'2026-01-21,1,Påbud,Støv",,,{REST}']
    with pytest.raises(ReadError, match="stray quotes"):
        import_files(lake, NAME, export(tmp_path / "a.csv", rows))
    with monkeypatch.context() as earlier:
        earlier.setattr("landbruget.readers.sheets._holds_rows", lambda *_: False)
        import_files(lake, NAME, tmp_path / "a.csv")
    reports = clean(DENMARK.source(NAME), lake, replay=True)
    assert Outcome.WAITING in {r.outcome for r in reports if "stray quotes" in r.why}
    assert counts(lake)[0] == ("asbest", 1, 0, 0)


def test_a_refusal_names_no_setting_that_does_not_apply(tmp_path, lake):
    rows = [line.split(",") for line in (HEADER, *MARCH)]
    (tmp_path / "a.xlsx").write_bytes(workbook({"A": rows[:2], "B": rows[1:2]}))
    with pytest.raises(ReadError, match=r"Give it the same headers, or remove it\.$"):
        import_files(lake, NAME, tmp_path / "a.xlsx")


def test_a_run_takes_new_and_changed_files_from_the_inbox(lake):
    def outcome():
        (report,) = run(lake, NAME)
        return report.outcome, report.why

    inbox = lake.home.inbox / NAME
    skipped = (Outcome.SKIPPED, f"no new export; save the table of Tilsynsindblikket as CSV in {inbox}")
    assert outcome() == skipped
    export(inbox / "tilsyn.csv", JANUARY)
    (inbox / "~$tilsyn.xlsx").write_bytes(b"held open")
    assert (outcome()[0], counts(lake)) == (Outcome.PUBLISHED, AFTER_JANUARY)
    (inbox / "tilsyn.csv").rename(inbox / "januar.csv")
    assert outcome() == skipped

    os.utime(export(inbox / "z, saved first.csv", [line.replace(",4,", ",3,") for line in MARCH]), (1, 1))
    export(inbox / "januar.csv", MARCH)
    assert (outcome()[0], counts(lake)) == (Outcome.PUBLISHED, AFTER_BOTH)
    assert outcome() == skipped
    assert clean(DENMARK.source(NAME), lake, replay=True)[0].outcome is Outcome.UNCHANGED


def test_what_is_not_read_of_the_inbox_or_a_workbook_is_named(lake):
    inbox = export(lake.home.inbox / NAME / "2025" / "a.csv", MARCH).parent.parent
    (inbox / "svar.zip").write_bytes(b"")
    sheets = {"Tilsyn": list(csv.reader([HEADER, *JANUARY])), "Andet": [["a", "b"]]}
    (inbox / "tilsyn.xlsx").write_bytes(workbook(sheets))
    skipped, loaded = run(lake, NAME)
    assert skipped.why.endswith(": 2025, svar.zip")
    assert (loaded.unread, counts(lake)) == (("Andet (other headers) in tilsyn.xlsx",), AFTER_JANUARY)


def test_a_wrong_file_in_the_inbox_is_named_and_holds_nothing_up_once_removed(lake):
    export(lake.home.inbox / NAME / "tilsyn.csv", JANUARY)
    (wrong := lake.home.inbox / NAME / "notes.csv").write_text("a,b\n1,2")
    with pytest.raises(ReadError, match=r"notes\.csv"):
        run(lake, NAME)
    wrong.unlink()
    run(lake, NAME)
    assert counts(lake) == AFTER_JANUARY


def test_dates_that_may_have_the_month_first_are_refused(tmp_path, lake):
    lines = [f"5/2/2026,1,Påbud,Asbest,,,{REST}"]
    with pytest.raises(ReadError, match="could be 2026-02-05 or 2026-05-02"):
        import_files(lake, NAME, export(tmp_path / "a.csv", lines))
    import_files(lake, NAME, export(tmp_path / "b.csv", [*lines, f"25/2/2026,1,Påbud,Asbest,,,{REST}"]))
    assert {row["decided_on"].month for row in query(lake, f"FROM silver.{NAME}")} == {2}


def test_real_rows_load_under_the_agencys_headers(tmp_path, lake, real_data):
    _, *lines = (real_data / "work_safety" / "arbejdstilsynet_inspections.csv").read_text("utf-8").splitlines()
    import_files(lake, NAME, export(tmp_path / "real.csv", lines))
    rows, real = query(lake, f"FROM silver.{NAME}"), list(csv.reader(lines))
    assert sorted((str(r["decided_on"]), r["p_number"], r["topic"], r["address"]) for r in rows) == sorted(
        (line[0], line[7], line[3], line[9]) for line in real
    )
    totals = [sum(row[name] for row in rows) for name in ("decisions", "appealed_decisions", "complied_decisions")]
    assert (len(rows), totals) == (20, [22, 0, 11])


def test_an_unknown_word_is_counted_in_the_account(tmp_path, lake):
    (report,) = import_files(lake, NAME, export(tmp_path / "m.csv", MARCH))
    assert report.notes == ("1 row with an unknown word in Efterkommet, so compliance is left null", "an extract")
