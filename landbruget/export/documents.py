"""Writes static JSON: a file for each company and for each ranking, which any web server can offer as an API."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import orjson

from landbruget.denmark.gold.companies.topics import TOPICS
from landbruget.export.attribution import Attribution
from landbruget.export.snapshot import Snapshot
from landbruget.query.company import Profile, profiles
from landbruget.runtime import duck, progress

COMPANIES, PROFILES = "gold.companies", "gold.company_profiles"
RANKINGS, LISTS = "gold.rankings", "gold.ranking_lists"
READS = {COMPANIES: (COMPANIES, PROFILES, RANKINGS, *(topic.table for topic in TOPICS)), RANKINGS: (RANKINGS, LISTS)}
"""The tables that go into each folder."""
INDEX = "index.json"
NOTICE = (
    "A figure that is absent or null is unknown, not zero. A firm that is advertising_protected must not be used "
    "for marketing, and whoever receives its data must be told so."
)


def public_profiles(snapshot: Snapshot, cvrs: Collection[str] | None = None, **options: Any) -> Iterator[Profile]:
    """Yield what `profiles` does, with only the public columns."""
    # Profiles are read through the catalog, which checks no file.
    for version in snapshot.state.versions.values():
        if version.table.startswith("gold."):
            snapshot.lake.sound_file(version)
    shown = [*(column.name for column in snapshot.tables[COMPANIES].public_columns), "source_date"]
    total = len(cvrs or ()) or sum(version.rows for version in snapshot.versions(COMPANIES))
    for done, profile in enumerate(profiles(snapshot.lake, cvrs, **options)):
        progress.advance("files", "writing profiles", done, total)
        yield Profile({name: profile.company[name] for name in shown}, profile.facts)


def ranking_lists(snapshot: Snapshot) -> list[dict[str, Any]]:
    """Return the rows of `gold.ranking_lists`, one for each ranking and year."""
    return duck.records(snapshot.con, f"FROM {snapshot.rows(LISTS)} ORDER BY ranking, year DESC")


def ranking_rows(snapshot: Snapshot, heading: dict[str, Any]) -> str:
    """Return a table expression over the firms in one of the `ranking_lists`."""
    chosen = f"ranking = {duck.literal(heading['ranking'])} AND year = {heading['year']:d}"
    return f"(SELECT * EXCLUDE (ranking, year) FROM {snapshot.rows(RANKINGS)} WHERE {chosen})"


def write_companies(snapshot: Snapshot, folder: Path, year: int | None) -> int:
    """Write a file for each firm and an index, and return the number of files."""
    attribution, index = Attribution.of(snapshot, [COMPANIES, PROFILES]), []
    head = _head(attribution)
    folder.mkdir()
    for profile in public_profiles(snapshot, year=year):
        firm, facts = profile.company, [fact._asdict() for fact in profile.facts]
        (folder / f"{firm['cvr']}.json").write_bytes(orjson.dumps({**head, "company": firm, "facts": facts}))
        index.append({name: firm[name] for name in ("cvr", "name", "municipality", "advertising_protected")})
    (folder / INDEX).write_bytes(orjson.dumps({**head, "sources": attribution.sources, "companies": index}))
    return len(index) + 1


def write_rankings(snapshot: Snapshot, folder: Path, year: int | None) -> int:
    """Write a file for each list that has firms and an index of all lists, and return the number of files."""
    attribution = Attribution.of(snapshot, [RANKINGS])
    index = [heading for heading in ranking_lists(snapshot) if year in (None, heading["year"])]
    folder.mkdir()
    for heading in index:
        heading["file"] = f"{heading['ranking']}_{heading['year']}.json" if heading["firms_ranked"] else None
        if heading["file"]:
            firms = duck.records(snapshot.con, f"FROM {ranking_rows(snapshot, heading)} ORDER BY national_rank, cvr")
            (folder / heading["file"]).write_bytes(
                orjson.dumps({**_head(attribution), "list": heading, "firms": firms})
            )
    (folder / INDEX).write_bytes(
        orjson.dumps({**_head(attribution), "sources": attribution.sources, "rankings": index})
    )
    return sum(bool(heading["file"]) for heading in index) + 1


def _head(attribution: Attribution) -> dict[str, object]:
    return {
        "synthetic": attribution.synthetic,
        "attribution": attribution.one_line,
        "lake": attribution.lake,
        "snapshot": attribution.snapshot,
        "notice": NOTICE,
    }


WRITERS = {COMPANIES: write_companies, RANKINGS: write_rankings}
