"""Every text exists in both languages, including those for names that come from gold."""

import re
from pathlib import Path

import pytest

from landbruget import report
from landbruget.denmark import DENMARK
from landbruget.denmark.gold.companies.checks import CHECKED
from landbruget.denmark.gold.companies.topics import TOPICS
from landbruget.denmark.gold.pesticides.columns import DOUBTS
from landbruget.denmark.gold.pesticides.fields import STATUSES
from landbruget.report.catalogue import own_texts
from landbruget.report.data.fields import SHARES
from landbruget.report.data.series import FIRM_SERIES, SERIES
from landbruget.report.pages import downloads, groups, rankings
from landbruget.report.pages.map.zones import LAYERS

FOLDER = Path(report.__file__).parent
DANISH, ENGLISH = (own_texts(language, DENMARK) for language in ("da", "en"))
SAME_IN_DANISH = {"%", "B", "B/ha", "ha", "kg", "kg N", "kg N/ha", "l", "currency"}


def test_the_catalogues_have_the_same_texts_with_the_same_gaps():
    assert sorted(DANISH.keys() ^ ENGLISH.keys()) == []
    gaps = re.compile(r"{(\w+)}").findall
    assert [key for key in DANISH if set(gaps(DANISH[key])) != set(gaps(ENGLISH[key]))] == []


def test_every_text_that_a_script_names_exists():
    code = "".join(path.read_text() for path in FOLDER.rglob("*.js"))
    groups_of_texts = "|".join({key.split(".")[0] for key in DANISH})
    named = set(re.findall(rf'"((?:{groups_of_texts})\.[\w.]+)"', code))
    assert len(named) > 150
    assert sorted(named - DANISH.keys() - {key.rpartition(".")[0] for key in DANISH}) == []


def wording(text):
    return re.sub(r"(\{\}|\d{4})-\d\d-\d\d|\{\}|\d+", "#", text)


ALL_SERIES = (*SERIES, *FIRM_SERIES, *groups.SERIES)
PERIODS = [re.fullmatch(r"(?:format\()?'([^']*)'(?:,.*)?", each.period) for each in (*TOPICS, *ALL_SERIES)]
UNITS = [str(f.column.unit) for topic in TOPICS for f in topic.figures] + [
    u for s in ALL_SERIES for u in s.figures.values()
]
NAMES = {
    "figures": [name for series in ALL_SERIES for name in series.figures],
    "sections": [series.section for series in ALL_SERIES],
    "periods": [wording(found[1]) for found in PERIODS if found],
    "rules": [wording(rule) for rule in rankings.RULES.values() if rule],
    "units": set(UNITS) - SAME_IN_DANISH,
    "doubts": [*DOUBTS, *(doubt.reason for checked in CHECKED for doubt in checked.doubts)],
    "field.status": STATUSES,
    "field.share": SHARES,
    "zones": LAYERS,
    "downloads.tables": [f"{name}.title" for name in downloads.TABLES],
}


@pytest.mark.parametrize("group", NAMES)
def test_every_name_from_gold_has_a_text(group):
    assert NAMES[group]
    assert sorted({name for name in NAMES[group] if f"{group}.{name}" not in DANISH}) == []
