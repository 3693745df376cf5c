"""The page for searching companies and seeing their figures over the years."""

from functools import partial
from itertools import count, islice
from operator import attrgetter
from pathlib import Path

import orjson

from landbruget.export.attribution import Attribution
from landbruget.export.documents import COMPANIES, PROFILES, public_profiles
from landbruget.export.snapshot import Snapshot
from landbruget.query.company import Fact, Profile
from landbruget.report.site import Page, Site

FIRMS_A_FILE = 50
OWN = ("value", "at_least", "at_most", "national_rank", "national_ties")
SHARED = tuple(name for name in Fact._fields if name not in OWN)
"""The fields that many firms' facts have in common. To save space, a file lists each combination once."""
Entry = tuple[str, str | None, str | None, float | None, int | None, bool]
"""A firm in the search index: CVR, name, municipality, latest farmed area, its year, and whether it is an extract."""


def prepare(site: Site) -> dict[str, object]:
    """Write the page's data, and return its template's variables."""
    snapshot = site.denmark
    if COMPANIES not in snapshot.tables:
        return {"table": COMPANIES}
    # A profile also says when its sources were fetched.
    read = [(v.slot, v.meaning, v.as_of.date()) for _, v in sorted(snapshot.state.versions.items())]
    starts = site.data("companies", read, partial(_write, snapshot))
    return {
        "attribution": Attribution.of(snapshot, [COMPANIES, PROFILES]),
        "data": {"starts": starts, "own": OWN, "shared": SHARED},
    }


def _write(snapshot: Snapshot, folder: Path) -> list[str]:
    """Write the profiles in batches, and the search index. Return the first CVR in each file."""
    remaining, starts = public_profiles(snapshot, all_years=True), []
    index: list[Entry] = []
    for number in count():
        if not (batch := list(islice(remaining, FIRMS_A_FILE))):
            break
        (folder / f"{number}.json").write_bytes(orjson.dumps(_pack(batch)))
        starts.append(batch[0].company["cvr"])
        index += map(_index_entry, batch)
    index.sort(key=lambda firm: -(firm[3] or 0))
    (folder / "index.json").write_bytes(orjson.dumps(index))
    return starts


def _pack(batch: list[Profile]) -> dict[str, object]:
    own, common = attrgetter(*OWN), attrgetter(*SHARED)
    sets: dict[tuple[object, ...], int] = {}
    firms = {
        profile.company["cvr"]: {
            **profile.company,
            "facts": [(sets.setdefault(common(fact), len(sets)), *own(fact)) for fact in profile.facts],
        }
        for profile in batch
    }
    return {"sets": list(sets), "firms": firms}


def _index_entry(profile: Profile) -> Entry:
    firm, area = profile.company, next((fact for fact in profile.facts if fact.figure == "area_ha"), None)
    land = (area.value, area.year, area.is_extract) if area else (None, None, False)
    return firm["cvr"], firm["name"], firm["municipality"], *land


PAGE = Page("Companies", 20, prepare)
