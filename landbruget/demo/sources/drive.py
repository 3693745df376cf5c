"""The demo's shared Drive folder, which holds the files of every source that defines `files`."""

import hashlib
from pathlib import PurePosixPath

import pyarrow as pa

from landbruget.demo import drive, google, sources
from landbruget.demo.service import Layer
from landbruget.demo.world import World


def build(world: World) -> pa.Table:
    modules = [module for name in sources.names() if hasattr(module := sources.load(name), "files")]
    contents = {PurePosixPath(path): body for module in modules for path, body in module.files(world).items()}
    folders = {folder for path in contents for folder in path.parents if folder.name}
    items = [
        *(
            drive.item(_id(path), path.name, _id(path.parent), contents.get(path))
            for path in [*contents, *sorted(folders)]
        ),
        drive.item(google.FOLDER_ID, "Aktindsigt (demo)", None),
        drive.item("loop", "All files", google.FOLDER_ID, target=google.FOLDER_ID),
        drive.item("lock", "~$Draft.xlsx", google.FOLDER_ID, b"\x04demo"),
        drive.item("trashed", "Old.csv", google.FOLDER_ID, b"CVR;Areal\n", trashed=True),
    ]
    return drive.table({**item, "driveId": "demo-drive"} for item in items)


def _id(path: PurePosixPath) -> str:
    return hashlib.sha256(str(path).encode()).hexdigest()[:33] if path.name else google.FOLDER_ID


LAYERS = [
    Layer(drive.Drive(), drive.LAYER, lambda world: world.layer("drive")),
    Layer(google.Tokens(), "google_accounts", lambda _: pa.table({"client_email": [google.EMAIL]})),
]
