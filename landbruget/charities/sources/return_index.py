"""The IRS's yearly lists of e-filed returns. Each is up to 100 MB, so a session reads it once, and only if needed."""

import re
import threading
from collections.abc import Iterable
from weakref import WeakKeyDictionary

from landbruget.clients.replies import describe
from landbruget.runtime.errors import FetchError
from landbruget.schema.feeds import Reply, Session

HEADER = b"RETURN_ID,FILING_TYPE,EIN,TAX_PERIOD,SUB_DATE,TAXPAYER_NAME,RETURN_TYPE,DLN,OBJECT_ID"
# A name may hold commas without being quoted, so a line is read from both ends.
LINE = re.compile(rb"^[^,\n]*,[^,\n]*,(\d{1,9}),(\d{6}),.*,990(?:EZ|PF)?,[^,\n]*,(\d{18})\b", re.MULTILINE)

_lists: WeakKeyDictionary[Session, dict[str, bytearray]] = WeakKeyDictionary()
_reading = threading.Lock()


def newest(session: Session, url: str, ein: str, years: Iterable[int]) -> int | None:
    """Return the object id of the 990, 990-EZ or 990-PF for the latest period, among those listed in these years."""
    lists = (_listed(session, f"{url.rstrip('/')}/{year}/index_{year}.csv") for year in years)
    found = [each for listed in lists for each in re.findall(rb";%d (\d+) (\d+)" % int(ein), listed)]
    return int(max(found)[1]) if found else None


def _listed(session: Session, url: str) -> bytearray:
    """The EIN, period and object id of each return, packed, since a year has some 700,000."""
    with _reading:
        held = _lists.setdefault(session, {})
        if url not in held:
            body, held[url] = session.get(url, accept=(404,), check=_check).body, bytearray()
            for line in LINE.finditer(body):
                held[url] += b";%d %s %s" % (int(line[1]), line[2], line[3])
        return held[url]


def _check(reply: Reply) -> None:
    """A year has no list until its first batch is out."""
    if reply.status != 404 and HEADER not in reply.body[:200]:
        raise FetchError(f"Expected the IRS's list of returns, but saw {describe(reply.body)}. Run again later.")
