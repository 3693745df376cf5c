"""The charity pipeline's stages in a row, against the replicas and without Prefect."""

import json
from collections import defaultdict
from datetime import date

from landbruget.charities import collection, narration
from landbruget.charities.assessment import assess
from landbruget.charities.eins import Entry
from landbruget.charities.lists import read_list
from landbruget.charities.llm.chat import Chat, Endpoint
from landbruget.charities.llm.judge import CONTROL, EXAM
from landbruget.charities.sources import SOURCES
from landbruget.demo import API_KEY, MODEL_URL
from landbruget.demo.replicas import prepare_home
from landbruget.demo.sources.charities import listing
from landbruget.lake.lake import Lake
from landbruget.runtime.home import Home

MODEL = Endpoint(MODEL_URL, "demo-model", API_KEY)
ENTRY = Entry("070000001")


def listed_lake(folder, world):
    lake = Lake(Home(folder / "home"), "charities")
    prepare_home(lake.home)
    collection.enrol(lake, read_list(listing(world), "demo.txt"))
    return lake


def crawl(lake, replicas, *names, eins=None, force=False, model=None):
    options = {"secrets": {"api_key": API_KEY}, "mirror": replicas.url, "force": force, "model": model}
    return [r for name in names or [s.name for s in SOURCES] for r in collection.crawl(lake, name, eins, **options)]


def narrate(lake, replicas, *kinds, model=MODEL, eins=None, **options):
    kinds = kinds or ("baseline", "rich")
    return [r for kind in kinds for r in narration.narrate(lake, kind, eins, model, mirror=replicas.url, **options)]


def held(**tables):
    """One charity's silver rows, with only the columns that a test cares about."""
    declared = {table.short_name: table for source in SOURCES for table in source.tables}
    tables = {"organisations": [{"name": "Example Aid", "subsection": 3}], **tables}
    rows = defaultdict(list)
    for name, given in tables.items():
        blank = dict.fromkeys(column.name for column in declared[name].stored_columns)
        dated = {"period_end": date(2024, 12, 31)} if "period_end" in blank else {}
        rows[name] = [{**blank, "source_url": f"https://{name}.example/", **dated, **row} for row in given]
    return rows


def claimed(*pairs):
    return [{"kind": kind, "value": value, "quote": value} for kind, value in pairs]


def assessed(as_of=date(2026, 1, 1), entry=ENTRY, **tables):
    return assess(entry, held(**tables), as_of)


def lantern():
    """The fictional Example Lantern Fund's rows."""
    programs = ["Food pantry", "Counseling for survivors of terrorism", "A reading club called Little Stars"]
    filed = {"revenue_usd": 1_250_400, "expenses_usd": 1_200_000, "program_expenses_usd": 900_000, "board_size": 7}
    filed |= {"mission": "To ease poverty among widows in Oklahoma and Yemen.", "programs": json.dumps(programs)}
    filed |= {"city": "Tulsa", "state": "OK", "founded_year": 2009, "net_assets_usd": 400_000, "employees": 12}
    return {
        "organisations": [{"name": "Example Lantern Fund", "subsection": 3, "ntee_code": "K31"}],
        "filings": [filed],
    }


class Scripted(Chat):
    """A chat model whose answers come from a function of the schema's name and the data, with no server or lake."""

    def __init__(self, reply):
        self.model = self.identity = "scripted"
        self.reply, self.requests = reply, []

    def answer(self, name, request, keep=None, **about):
        self.requests.append(request)
        said = self.reply(
            request["response_format"]["json_schema"]["name"], json.loads(request["messages"][1]["content"])
        )
        return said if isinstance(said, str) else json.dumps(said)


def verdict(data, is_supported):
    """What a judge answers that gets the exam right, and otherwise says as it is told."""
    for case in EXAM:
        if case["facts"] == list(data["facts"].values()) and data["sentence"] != CONTROL:
            is_supported = data["sentence"] in case["supported"]
    if not isinstance(is_supported, bool):
        return is_supported
    return {"facts": [1], "verdict": "supported" if is_supported else "unsupported"}
