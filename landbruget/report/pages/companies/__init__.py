"""The page for searching firms and seeing their figures over the years."""

from collections import defaultdict
from functools import partial
from itertools import chain, count, islice
from operator import attrgetter
from pathlib import Path
from typing import Any

from landbruget.denmark.gold.companies.topics import TOPICS
from landbruget.export.documents import COMPANIES, public_profiles
from landbruget.query.company import Fact, Profile
from landbruget.report.data.facts import FactReader
from landbruget.report.data.series import FIRM_SERIES
from landbruget.report.site import Page, Site, write_json
from landbruget.runtime import duck

FIRMS_A_FILE = 25
OWN = ("value", "at_least", "at_most", "national_rank", "national_ties")
SHARED = tuple(name for name in Fact._fields if name not in OWN)
"""The fields that many firms' facts have in common. To save space, a file lists each combination once."""
LABELS = {figure.name: figure.label for topic in TOPICS for figure in topic.figures}
LISTS = {
    "doubts": ("gold.doubtful_rows", "SELECT cvr, year, source, doubt_reason, count(*) AS rows FROM {} GROUP BY ALL"),
    "support": ("gold.company_support", "FROM {}"),
    "owners": (
        "gold.company_owners",
        "SELECT cvr, owner_cvr, owner_name, owned_from, owned_to, capital_band, votes_band FROM {}",
    ),
    "groups": (
        "gold.company_groups",
        "SELECT cvr, max(year) AS year, arg_max(group_cvr, year) AS head FROM {} GROUP BY cvr",
    ),
}
"""The further rows that a profile holds: the table of each list, and a query over it that gives `cvr`."""
Lists = dict[str, dict[str, list[dict[str, Any]]]]


def prepare(site: Site) -> dict[str, object]:
    snapshot = site.snapshot
    if COMPANIES not in snapshot.tables:
        return {"starts": []}
    # A profile also says when its sources were fetched.
    read = [(v.key, v.meaning, v.as_of.date()) for _, v in sorted(snapshot.state.versions.items())]
    paying = ("cap_payments", "slaughter_premiums", "de_minimis", "project_grants")
    return {
        "starts": site.data("companies", read, partial(_write, site)),
        "support": site.credit("gold.company_support", paying),
        "register": site.credit(COMPANIES, ["companies"]),
        "origins": {table.name: source.name for source in snapshot.dataset.sources for table in source.tables},
    }


def _write(site: Site, folder: Path) -> list[str]:
    """Write the profiles in batches, and return the first CVR in each file."""
    snapshot, readers = site.snapshot, [FactReader(site, series, "cvr") for series in FIRM_SERIES]
    remaining, starts = public_profiles(snapshot, all_years=True), []
    for name, (table, query) in LISTS.items():
        rows = query.format(snapshot.rows(table))
        snapshot.con.execute(f"CREATE OR REPLACE TEMP TABLE {name} AS FROM ({rows}) WHERE cvr IS NOT NULL ORDER BY ALL")
    for number in count():
        if not (batch := list(islice(remaining, FIRMS_A_FILE))):
            break
        starts.append(batch[0].company["cvr"])
        among = f"cvr BETWEEN '{starts[-1]}' AND '{batch[-1].company['cvr']}'"
        facts = {profile.company["cvr"]: profile.facts for profile in batch}
        for cvr, fact in chain.from_iterable(reader.read(among) for reader in readers):
            facts.get(cvr, []).append(_as_profile_fact(fact))
        write_json(folder / f"{number}.json", _pack(batch, _lists(snapshot.con, among)))
    return starts


def _as_profile_fact(fact: dict[str, Any]) -> Fact:
    origin = {"label": fact["subject"] or "", "source": ", ".join(fact["sources"]), "source_date": fact["fetched"]}
    return Fact._make({**fact, **origin}.get(name) for name in Fact._fields)


def _lists(con: duck.Connection, among: str) -> Lists:
    found: Lists = defaultdict(lambda: {name: [] for name in LISTS})
    for name in LISTS:
        for row in duck.records(con, f"FROM {name} WHERE {among}"):
            found[row.pop("cvr")][name].append(row)
    return found


def _pack(batch: list[Profile], lists: Lists) -> dict[str, object]:
    own, common = attrgetter(*OWN), attrgetter(*SHARED)
    sets: dict[tuple[Any, ...], int] = {}
    firms = {
        profile.company["cvr"]: {
            **profile.company,
            **lists[profile.company["cvr"]],
            "facts": [(sets.setdefault(common(fact), len(sets)), *own(fact)) for fact in profile.facts],
        }
        for profile in batch
    }
    # The sets repeat few values, such as periods and sources, so each of those is written once too.
    values: dict[tuple[type, Any], int] = {}
    coded = [[values.setdefault((type(each), each), len(values)) for each in _with_subject(row)] for row in sets]
    shared = ["subject" if name == "label" else name for name in SHARED]
    return {"own": OWN, "shared": shared, "values": [each for _, each in values], "sets": coded, "firms": firms}


def _with_subject(row: tuple[Any, ...]) -> tuple[Any, ...]:
    """Replace a fact's English label by the crop or species that it names, if any. The page has its own labels."""
    section, figure, label, *rest = row
    return section, figure, label.removesuffix(LABELS.get(figure, "")).removesuffix(": ") or None, *rest


PAGE = Page(20, prepare)
