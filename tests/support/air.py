"""The air-quality replica, serving rows that a test chooses. All answers are constructed, and none is a recording."""

import threading
from contextlib import contextmanager
from datetime import datetime, time, timedelta

import pyarrow as pa

from landbruget.air_quality import pipeline
from landbruget.air_quality.moepp import FEED, network
from landbruget.demo.control import Replicas
from landbruget.demo.replicas import listen
from landbruget.demo.server import Server
from landbruget.demo.sources.moepp import KEYS, LAYER
from landbruget.demo.store import Rows
from landbruget.demo.world import World
from landbruget.lake.lake import Lake
from tests.support.lakes import query

NAMES = {"CENTAR": "ЦЕНТАР", "LISICE": "ЛИСИЧЕ", "OHRID": "ОХРИД"}
SCHEMA = pa.schema(
    {"date": pa.timestamp("s"), "stationName": pa.string(), "stationNameEN": pa.string()}
    | dict.fromkeys(KEYS.values(), pa.float64())
)


def ago(days):
    return network.today() - timedelta(days)


def reading(moment, station="CENTAR", **values):
    named = {KEYS[name.upper()]: value for name, value in values.items()}
    return {"date": moment, "stationName": NAMES[station], "stationNameEN": station, **named}


def hours(first, last, station="CENTAR", **values):
    start = datetime.combine(first, time())
    return [reading(start + timedelta(hours=n), station, **values) for n in range(24 * ((last - first).days + 1))]


class Ministry:
    def __init__(self, server):
        self._store = server.store
        self.replicas = Replicas(server.url)
        self.url = self.replicas.mirror(FEED.url)

    def serve(self, *groups):
        rows = [row for group in groups for row in group]
        self._store.edited[LAYER] = Rows(pa.Table.from_pylist(rows, SCHEMA).sort_by("date"))

    def run(self, home, *arguments, **options):
        return pipeline.run(*arguments, url=self.url, home=home, **options)


@contextmanager
def ministry():
    listener, _ = listen()
    with listener, Server(listener, World(20)) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield Ministry(server)
        finally:
            server.faults.clear()
            server.shutdown()


def rows(home, sql):
    return [tuple(row.values()) for row in query(Lake(home, "air_quality"), sql)]
