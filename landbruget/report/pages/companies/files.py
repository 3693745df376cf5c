"""Writes the firms' profiles, some to a file.

Ranks and the days of the fetches change for most firms in every run, so they are kept apart from the figures. Only the
firms whose own rows have changed are then read again.
"""

from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice
from operator import attrgetter
from pathlib import Path
from typing import Any

import orjson

from landbruget.denmark.gold.companies.topics import TOPICS
from landbruget.export.documents import COMPANIES, RANKINGS, public_profiles
from landbruget.export.snapshot import Snapshot
from landbruget.lake.checksums import row_sum
from landbruget.lake.fingerprints import fingerprint
from landbruget.query.company import Fact
from landbruget.query.provenance import Provenance
from landbruget.report.data.facts import FactReader
from landbruget.report.data.series import FIRM_SERIES
from landbruget.report.draft import Draft
from landbruget.report.site import Site, write_json
from landbruget.runtime import duck

MOST_FIRMS_A_FILE = 36
FILES_A_PASS, FIRMS_A_PASS = 200, 1000
OWN = ("value", "at_least", "at_most")
APART = ("source_date", "national_rank", "national_ties", "national_firms")
SHARED = tuple(name for name in Fact._fields if name not in OWN + APART)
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
WITH_FACTS = sorted({topic.table for topic in TOPICS}.union(*(series.tables for series in FIRM_SERIES)))
Firm = dict[str, Any]
"""A firm's entry in a file. Each of its `facts` is the `SHARED` fields as a tuple, followed by its `OWN`."""


def write_profiles(site: Site, draft: Draft) -> list[str]:
    """Write the files that have changed. Return the name of each, which is the lowest CVR that it could hold."""
    snapshot = site.snapshot
    readers = [FactReader(site, series, "cvr") for series in FIRM_SERIES]
    general, digests = _write_days(snapshot, readers, draft.path / "days.json"), _digests(snapshot)
    files = dict(_split(sorted(digests)))
    entries = {f"{start}#{cvr}": general + digests[cvr] for start, cvrs in files.items() for cvr in cvrs}
    stale = {entry.partition("#")[2] for entry in draft.changed(entries)}
    whole = {f"{start}.json": fingerprint(general, [digests[cvr] for cvr in cvrs]) for start, cvrs in files.items()}
    changed = draft.changed(whole)
    fresh = _firms(snapshot, readers, None if len(stale) == len(digests) else stale)
    for start, cvrs in files.items():
        if (name := f"{start}.json") in changed:
            kept = {} if stale.issuperset(cvrs) else _unpack(draft.built / name)
            write_json(draft.path / name, _pack(next(fresh) if cvr in stale else kept[cvr] for cvr in cvrs))
    fresh.close()
    _write_ranks(snapshot, files, draft.path)
    return list(files)


def _split(cvrs: Sequence[str], start: int = 0, width: int = 2**27) -> Iterator[tuple[str, Sequence[str]]]:
    """Halve the range of numbers until few firms are in each part, so that a new firm moves none in other files."""
    if len(cvrs) > MOST_FIRMS_A_FILE:
        below = sum(int(cvr) < start + width // 2 for cvr in cvrs)
        yield from _split(cvrs[:below], start, width // 2)
        yield from _split(cvrs[below:], start + width // 2, width // 2)
    elif cvrs:
        yield f"{start:08}", cvrs


def _digests(snapshot: Snapshot) -> dict[str, str]:
    """Return a digest of each firm's rows, in all the tables that its entry is made of."""
    sums = [
        f"SELECT cvr, hash('{name}', {row_sum(versions[0].columns)}) AS digest "
        f"FROM {snapshot.lake.rows(snapshot.dataset.tables[name], versions)} GROUP BY cvr"
        for name in (COMPANIES, *WITH_FACTS, *(table for table, _ in LISTS.values()))
        if (versions := snapshot.state.of(name))
    ]
    query = f"""SELECT cvr, sum(digest)::VARCHAR FROM ({" UNION ALL ".join(sums)})
        SEMI JOIN {snapshot.rows(COMPANIES)} USING (cvr) GROUP BY cvr"""
    return dict(snapshot.con.execute(query).fetchall())


def _write_days(snapshot: Snapshot, readers: Sequence[FactReader], path: Path) -> str:
    """Write when each figure's sources were fetched, by year. Return a digest of all else that the firms share."""
    dated = [name for name in WITH_FACTS if "year" in snapshot.dataset.tables[name].key]
    query = " UNION ".join(["SELECT NULL", *(f"SELECT year FROM {snapshot.rows(name)}" for name in dated)])
    years = [year for (year,) in snapshot.con.execute(f"{query} ORDER BY 1").fetchall()]
    general: list[object] = [version.content for version in snapshot.state.of("gold.cvr_coverage")]
    days: list[object] = []
    with snapshot.lake.connect() as con:
        provenance = Provenance(snapshot.dataset, con, snapshot.state)
        for topic in TOPICS:
            origins = {year: provenance.of(topic, year) for year in years}
            general += [origin._replace(fetched_on=None) for origin in origins.values()]
            fetched = {year: origin.fetched_on for year, origin in origins.items() if origin.fetched_on}
            days.append((topic.section, [figure.name for figure in topic.figures], fetched))
    for series, reader in zip(FIRM_SERIES, readers, strict=True):
        credits = {year: reader.credit(year) for year in years}
        general += [credit["sources"] for credit in credits.values()]
        days.append((series.section, list(series.figures), {year: c["fetched"] for year, c in credits.items()}))
    write_json(path, days)
    return fingerprint(general)[:16]


def _write_ranks(snapshot: Snapshot, files: dict[str, Sequence[str]], folder: Path) -> None:
    """Write the ranks beside each file of firms."""
    starts = list(files)
    for some in (starts[at : at + FILES_A_PASS] for at in range(0, len(starts), FILES_A_PASS)):
        query = f"""
            SELECT cvr, '[' || string_agg(rank, ',' ORDER BY rank) || ']' FROM (
                SELECT cvr, json_array(ranking, year, national_rank, national_ties, national_firms)::VARCHAR AS rank
                FROM {snapshot.rows(RANKINGS)} WHERE cvr BETWEEN '{some[0]}' AND '{files[some[-1]][-1]}')
            GROUP BY cvr"""
        ranks = dict(snapshot.con.execute(query).fetchall())
        for start in some:
            ranked = {cvr: orjson.Fragment(ranks[cvr]) for cvr in files[start] if cvr in ranks}
            write_json(folder / f"{start}-ranks.json", ranked)


def _firms(snapshot: Snapshot, readers: Sequence[FactReader], cvrs: set[str] | None) -> Generator[Firm, None, None]:
    """Yield the entries of some firms, or of all, in CVR order."""
    con, own, shared = snapshot.con, attrgetter(*OWN), attrgetter(*SHARED)
    for name, (table, query) in LISTS.items():
        rows = query.format(snapshot.rows(table))
        con.execute(f"CREATE OR REPLACE TEMP TABLE {name} AS FROM ({rows}) WHERE cvr IS NOT NULL ORDER BY ALL")
    with_subject = cache(_with_subject)
    remaining = public_profiles(snapshot, cvrs=cvrs, all_years=True, ranked=False)
    while batch := {profile.company["cvr"]: profile for profile in islice(remaining, FIRMS_A_PASS)}:
        among = f"cvr IN (SELECT unnest({list(batch)}))"
        for cvr, fact in chain.from_iterable(reader.read(among) for reader in readers):
            batch[cvr].facts.append(_as_profile_fact(fact))
        lists: dict[str, dict[str, list[object]]] = defaultdict(lambda: {name: [] for name in LISTS})
        for name in LISTS:
            for row in duck.records(con, f"FROM {name} WHERE {among} ORDER BY ALL"):
                lists[row.pop("cvr")][name].append(row)
        for cvr, profile in batch.items():
            company = {name: value for name, value in profile.company.items() if name not in APART}
            facts = [(with_subject(shared(fact)), *own(fact)) for fact in profile.facts]
            yield {**company, **lists[cvr], "facts": facts}


def _as_profile_fact(fact: dict[str, Any]) -> Fact:
    origin = {"label": fact["subject"] or "", "source": ", ".join(fact["sources"])}
    return Fact._make(map({**fact, **origin}.get, Fact._fields))


def _with_subject(row: tuple[Any, ...]) -> tuple[Any, ...]:
    """Replace a fact's English label by the crop or species that it names, if any. The page has its own labels."""
    section, figure, label, *rest = row
    return section, figure, label.removesuffix(LABELS.get(figure, "")).removesuffix(": ") or None, *rest


def _pack(firms: Iterable[Firm]) -> dict[str, object]:
    sets: dict[tuple[Any, ...], int] = {}
    packed = {
        firm["cvr"]: {**firm, "facts": [(sets.setdefault(shared, len(sets)), *own) for shared, *own in firm["facts"]]}
        for firm in firms
    }
    # The sets repeat few values, such as periods and sources, so each of those is written once too.
    values: dict[tuple[type, Any], int] = {}
    coded = [[values.setdefault((type(each), each), len(values)) for each in row] for row in sets]
    shared = ["subject" if name == "label" else name for name in SHARED]
    return {"own": OWN, "shared": shared, "values": [each for _, each in values], "sets": coded, "firms": packed}


def _unpack(path: Path) -> dict[str, Firm]:
    file = orjson.loads(path.read_bytes())
    sets = [tuple(map(file["values"].__getitem__, codes)) for codes in file["sets"]]
    return {
        cvr: {**firm, "facts": [(sets[number], *own) for number, *own in firm["facts"]]}
        for cvr, firm in file["firms"].items()
    }
