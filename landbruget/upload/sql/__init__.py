"""The SQL that an upload runs inside the database. The direct route installs it; for the API it is a migration."""

from importlib.resources import files

from landbruget.runtime.hashing import short_hash
from landbruget.upload.layout import TYPES

UPLOAD_LOCK = int.from_bytes(b"landbrug")


def _read(*names: str) -> str:
    text = "\n".join((files(__name__) / f"{name}.sql").read_text("utf-8") for name in names)
    return text.replace("@lock@", str(UPLOAD_LOCK)).replace("@types@", "|".join(dict.fromkeys(TYPES.values())))


_PRIVATE = _read("ledger", "staging", "applying")
VERSION = short_hash(_PRIVATE, 12)
PRIVATE = _PRIVATE.replace("@version@", VERSION)
MIGRATION = f"{PRIVATE}\n{_read('api')}"
