"""Cases for the readers of XBRL, JSON-stat and web pages, whose syntax a library reads."""

import json
from functools import partial
from itertools import product
from xml.etree import ElementTree

import orjson
import pyarrow as pa

from landbruget.demo.sources.statistics import _dataset
from landbruget.demo.virk import _xbrl
from landbruget.denmark.sources.companies.accounts import FIGURES, figures
from landbruget.denmark.sources.statistics.cells import from_cube
from landbruget.readers import html, xbrl
from landbruget.readers.jsonstat import read_cube
from landbruget.runtime.errors import ReadError
from tests.fuzz import damage
from tests.fuzz.references import or_none

FIRM = {"cvr": 12345674, "year": 2024, "revenue": 9, "gross_profit": None, "profit": -5, "equity": 70, "assets": 800}
REPORT = _xbrl(FIRM, "fsa").encode()
AXES = {"OMRÅDE": {"000": "Hele landet", "081": "Nordjylland"}, "Tid": {"2023": "2023", "2024": "2024", "2025": "2025"}}
CELLS = [{"a": a, "t": t, "value": n * 1.5 or None} for n, (a, t) in enumerate(product(*AXES.values()))]
CUBE = json.dumps(_dataset("AFG", AXES, pa.Table.from_pylist(CELLS))).encode()
PAGE = (
    "<html><body><dl><dt>CVR:</dt><dd>1<br/>2</dd><dd>Sø</dd></dl><script>no</script><table><thead><tr><th>Dato</th>"
    "<th>Type</th></tr></thead><tr><td>i går</td><td><a href='x'>Tilsyn</a></td></tr><tr><td colspan='2'>Ingen</td>"
    "</tr></table></body></html>"
).encode()


def documents(rng):
    check, body = rng.choice(
        [
            (_check_xbrl, partial(damage.either, REPORT, rng, damage.in_xml, (), ("decimals", "unitRef", "id"))),
            (_check_cube, partial(damage.either, CUBE, rng, damage.in_json, ("status", "unit", "index", "0"))),
            (_check_page, partial(damage.either, PAGE, rng, damage.in_xml, ("tr", "table"), ("colspan",))),
        ]
    )
    return (body := body()), partial(check, body)


def _check_xbrl(body):
    found = [(fact.name, fact.value) for fact in xbrl.facts(body, FIGURES)]
    if (expected := _facts(body)) is not None:
        assert found == expected, (found, expected)
    pa.table({name: pa.array([value], pa.string()) for name, value in figures(body, {}).items()})
    return expected is not None


def _facts(body):
    try:
        root = ElementTree.fromstring(body)
    except ElementTree.ParseError:
        return None
    contexts = {each.get("id") for each in root.findall(f"{xbrl.INSTANCE}context")}
    facts = [each for each in root.iter() if each.tag in FIGURES and each.get("contextRef") in contexts]
    return [(each.tag, each.text.strip()) for each in facts if (each.text or "").strip()]


def _check_cube(body):
    try:
        dataset = orjson.loads(body)
    except orjson.JSONDecodeError:
        raise ReadError("not JSON") from None
    cube = read_cube(dataset)
    records = from_cube(cube)
    records.rows.validate(full=True)
    assert isinstance(records.layer, str | None)
    # Whatever is accepted must place each code where its index says.
    for place, value in zip(product(*cube.axes.values()), cube.values, strict=True):
        assert _cell(dataset, place) == [value], "a cell is misplaced"
    return True


@or_none
def _cell(dataset, place):
    dimension, position = dataset["dimension"], 0
    for name, size, code in zip(dict.fromkeys(dimension["id"]), dimension["size"], place, strict=True):
        position = position * size + dimension[name]["category"]["index"][code]
    return [dataset["value"][int(position)]]


def _check_page(body):
    root = html.parse(body)
    rows = [row for table in root.iter("table") for row in html.table_rows(table)]
    texts = html.labelled([*html.definitions(root), *((name, html.text(cell)) for row in rows for name, cell in row)])
    orjson.dumps(texts)
    return False
