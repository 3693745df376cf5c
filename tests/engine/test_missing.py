"""What a model is told of the rows that its inputs lack."""

from dataclasses import replace

import pytest
import shapely

from cli.summary import summarise
from landbruget.denmark import DENMARK
from landbruget.engine.enrich import enrich
from landbruget.engine.stale import update_gold
from landbruget.runtime.errors import LandbrugetError
from landbruget.schema.columns import YEAR, Code, Flag, Integer
from landbruget.schema.datasets import Dataset
from landbruget.schema.models import Model
from landbruget.schema.results import Outcome
from landbruget.schema.tables import Merge, Table
from tests.support.lakes import values
from tests.support.pipeline import import_files
from tests.support.toy import PLOTS, load, plot, plots, square, toy

FIRM, OTHER = "12345674", "10000009"
ANSWERS = Table("gold.answers", "Answers.", (Code("id", doc="Of whom."), Flag("answer", doc="It.")), ("id",))
KNOWN = """SELECT plot AS id, is_known_at('silver.plots', gaps) AS answer
    FROM silver.plots LEFT JOIN gaps_near('silver.plots', 'plot'{}) USING (plot)"""
CROPS = "PROD_AAR;CVR;EAEller Alternativ Type;Areal\n"


@pytest.fixture
def dataset(tmp_path):
    def make(sql, source=None, table=ANSWERS):
        source = source or toy()
        (tmp_path / "model.sql").write_text(sql)
        return Dataset("denmark", (source,), (Model(table, tmp_path / "model.sql", (source.tables[0].name,)),), {})

    return make


def unknown(lake):
    return [int(name) for (name,) in values(lake, "SELECT id FROM gold.answers WHERE NOT answer ORDER BY id::INT")]


def flat(number):
    """A polygon without area, along the diagonal of a plot."""
    west, south, east, north = shapely.from_wkt(square(number)).bounds
    return f"POLYGON (({west} {south}, {east} {north}, {west} {south}, {west} {south}))"


@pytest.mark.parametrize(
    ("lost", "expected"),
    [
        (plot(3, Nr=None), [3]),
        (plot(99, wkt=flat(3)), [3]),
        (plot(99, wkt=shapely.from_wkt(square(3)).exterior.wkt), [3]),
        (plot(99, wkt=shapely.box(501_350, 6_200_000, 990_000, 6_200_010).wkt), [7]),
        (plot(99, wkt=None), list(range(8))),
        (plot(99, wkt=shapely.box(10, 55, 11, 56).wkt), list(range(8))),
        (plot(3), []),
    ],
    ids=["no key", "collapsed", "a line", "partly outside", "no shape", "wholly outside", "a harmless repeat"],
)
def test_a_layer_is_unknown_where_a_rejected_row_may_lie(lake, dataset, lost, expected):
    assert sum(load(lake, [*plots(8), lost]).rejects.values()) == 1
    enrich(dataset(KNOWN.format("")), lake)
    assert unknown(lake) == expected


def test_a_distance_widens_what_is_unknown(lake, dataset):
    load(lake, [*plots(8), plot(3, Nr=None)])
    enrich(dataset(KNOWN.format(", metres := 150")), lake)
    assert unknown(lake) == [2, 3, 4]


def test_a_row_that_no_figure_counts_is_no_loss(lake, dataset):
    source = toy(uncounted="remark = 'cancelled'")
    load(lake, [*plots(8), plot(99, wkt=None, Bemaerkning="cancelled")], source=source)
    enrich(dataset(KNOWN.format(""), source), lake)
    assert unknown(lake) == []


def test_the_note_on_a_row_without_a_place_names_the_setting_that_mends_it(lake, dataset):
    load(lake, [*plots(8), plot(99, wkt=None)])
    (report,) = enrich(dataset(KNOWN.format("")), lake)
    lines, _ = summarise({"gold": [report]}, 100)
    assert "set `allow_unplaced = 1` under `[sources.plots]`" in " ".join(" ".join(lines).split())
    lake.home.settings_file.write_text("[sources.plots]\nallow_unplaced = 1")
    enrich(dataset(KNOWN.format("")), lake)
    assert unknown(lake) == []
    load(lake, [*plots(8), plot(98, wkt=None), plot(99, wkt=None)])
    enrich(dataset(KNOWN.format("")), lake)
    assert len(unknown(lake)) == 8


def test_a_change_in_the_rejects_alone_rebuilds_gold(lake, dataset):
    for rows, expected in (([*plots(8), plot(3, Nr=None)], [3]), (plots(8), [])):
        load(lake, rows)
        enrich(dataset(KNOWN.format("")), lake)
        assert unknown(lake) == expected


def test_in_a_merge_a_row_is_lost_until_it_comes_in_readable_form(lake):
    source = toy(write=Merge())
    for rows, expected in (([*plots(8), plot(9, wkt=None)], True), ([plot(8)], True), ([plot(9)], False)):
        load(lake, rows, source=source)
        assert values(lake, "SELECT is_lost FROM rejects.plots") == [(expected,)]


@pytest.mark.parametrize(
    ("line", "subject", "expected"),
    [
        (f"2022;{FIRM};A;10;5", (FIRM, 2022), [f"2022 {FIRM}"]),
        (f";{FIRM};A;10", (FIRM, None), [f"2022 {FIRM}", f"2023 {FIRM}"]),
        (f"2023;0101701234;{FIRM};A;10", (None, 2023), [f"2023 {OTHER}", f"2023 {FIRM}"]),
        (";;A;10", ("", None), []),
    ],
    ids=["a cell too many", "no year", "shifted cells", "nobody's"],
)
def test_a_firm_may_lack_the_rejected_rows_that_may_be_its_own(lake, dataset, tmp_path, line, subject, expected):
    good = [f"{year};{cvr};{kind};1" for year in (2022, 2023) for cvr in (FIRM, OTHER) for kind in "ABCDEFGHIJ"]
    (tmp_path / "crops.csv").write_text(CROPS + "\n".join([*good[:30], line, *good[30:]]))
    import_files(lake, "catch_crops", tmp_path / "crops.csv")
    assert values(lake, "SELECT cvr, year FROM rejects.catch_crops WHERE is_lost") == [subject]
    sql = """SELECT DISTINCT year, year || ' ' || cvr AS id,
        may_lack('silver.catch_crops', 'cvr', cvr, in_year := year) AS answer FROM silver.catch_crops"""
    by_year = replace(ANSWERS, columns=(YEAR, *ANSWERS.columns), partition="year")
    enrich(dataset(sql, DENMARK.source("catch_crops"), by_year), lake)
    assert values(lake, "SELECT id FROM gold.answers WHERE answer ORDER BY id") == [(each,) for each in expected]


def test_asking_of_a_subject_that_an_input_lacks_is_an_error(lake, dataset):
    load(lake, plots(1))
    with pytest.raises(LandbrugetError, match="has no subject chr"):
        enrich(dataset("SELECT plot AS id, may_lack('silver.plots', 'chr', cvr) AS answer FROM silver.plots"), lake)


DOUBLED = toy(columns=(*PLOTS.columns, Integer.derived("twice", "2 * plot::INT", doc="A new column.")))
USES_IT = "SELECT plot AS id, twice > 2 AS answer FROM silver.plots"


def test_silver_that_other_code_made_is_rebuilt_before_gold(lake, dataset):
    load(lake, plots(4))
    update_gold(dataset(USES_IT, DOUBLED), lake)
    assert unknown(lake) == [0, 1]


def test_gold_stands_if_the_silver_that_it_needs_cannot_be_rebuilt(lake, dataset):
    load(lake, plots(4))
    update_gold(dataset("SELECT plot AS id, false AS answer FROM silver.plots"), lake)
    refusing = toy(DOUBLED.tables[0], key=("year", "remark"))
    reports = update_gold(dataset(USES_IT, refusing), lake)
    assert [(each.subject, each.outcome) for each in reports] == [
        ("silver.plots", Outcome.FAILED),
        ("gold.answers", Outcome.WAITING),
    ]
    assert unknown(lake) == [0, 1, 2, 3]
