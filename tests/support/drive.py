"""A replica of Drive whose files a test can change."""

import threading
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from landbruget.clients.drive import DriveFolder
from landbruget.clients.http import HttpSession
from landbruget.demo import drive, google
from landbruget.demo.control import Replicas
from landbruget.demo.replicas import listen
from landbruget.demo.server import Server
from landbruget.schema.feeds import Session
from tests.support.lakes import query

ROOT = google.FOLDER_ID


def premiums(*animals):
    """A file of slaughter premiums, with a row for each of these numbers of animals."""
    rows = [f"2023;12345674;A{count};{count};{count * 100}" for count in animals]
    return "\n".join(["PROD_AAR;CVR;CapNumber;AntalDyr;Beløb_DKK", *rows, ""]).encode()


def animals(lake):
    """What the lake holds of such files."""
    if not lake.state().of("silver.slaughter_premiums"):
        return []
    return [row["animals"] for row in query(lake, "SELECT animals FROM silver.slaughter_premiums ORDER BY 1")]


@dataclass
class Cloud:
    server: Server
    replicas: Replicas
    session: Session
    items: dict = field(default_factory=dict)

    def put(self, file_id, name, content=None, parent=ROOT, **fields):
        self.items[file_id] = drive.item(file_id, name, parent, content, **fields)
        self._serve()

    def remove(self, file_id):
        del self.items[file_id]
        self._serve()

    def folder(self, folder_id=ROOT, **key):
        return DriveFolder(self.session, {**google.key(), **key}, folder_id)

    def downloads(self):
        """The ids that were downloaded since the last call."""
        asked = [entry["address"].split("/")[4] for entry in self.replicas.requests(layer=drive.LAYER, asks="page")]
        self.replicas.clear_requests()
        return asked

    def _serve(self):
        layers, rows = self.server.store.layers, drive.table(self.items.values())
        layers[drive.LAYER] = replace(layers[drive.LAYER], rows=lambda _: rows)


@contextmanager
def serving(world, locks):
    listener, url = listen()
    with listener, Server(listener, world) as server, HttpSession({}, locks, mirror=url, backoff_seconds=0) as session:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        cloud = Cloud(server, Replicas(url), session)
        cloud.put(ROOT, "Files", parent=None)
        try:
            yield cloud
        finally:
            server.shutdown()
