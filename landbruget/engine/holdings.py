"""The files whose rows make up a table, and what one more file does to them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from landbruget.engine import file_rules
from landbruget.engine.arrivals import STORED_AS, Arrival
from landbruget.engine.file_rules import FILE, Rule, Rules
from landbruget.engine.loading import reading, rejected_rows
from landbruget.engine.spreadsheets import Given, Spreadsheets
from landbruget.engine.staging import Staged, stage
from landbruget.engine.writing import settle_repeats
from landbruget.lake import gates
from landbruget.lake.bronze import Run
from landbruget.lake.lake import Lake
from landbruget.lake.versions import Version
from landbruget.runtime import duck
from landbruget.runtime.errors import ReadError
from landbruget.schema.reports import Outcome, Report, Verdict
from landbruget.schema.sources import Source

MAX_REPEATED = 0.5
# So few rows can agree by chance, as those without a company number do.
FEW = 3


@dataclass(frozen=True)
class Held:
    arrival: Arrival
    rows: str
    """A table expression."""
    rejects: str
    partitions: Sequence[str]


@dataclass
class Holdings:
    con: duck.Connection
    scratch: Path
    lake: Lake
    source: Source
    feed: Spreadsheets
    rules: Rules
    files: dict[str, Held]
    """By file id."""

    def add(self, arrival: Arrival) -> Report:
        """Raises ReadError or GateError if the file is refused, and then nothing has changed."""
        rule, table = self._rule(arrival), self.feed.table
        if needless := self._needless(arrival, rule):
            return Report(table.name, needless[0], arrival.name, needless[1])
        staged = self._stage(arrival, rule)
        last = self.files.get(arrival.file_id)
        replaced = [held for held in self.files.values() if held is not last and _replaces(rule, held.arrival)]
        others = [held for held in self.files.values() if held is not last and held not in replaced]

        self.con.execute("CREATE OR REPLACE VIEW part AS FROM staged")
        self.con.execute("CREATE OR REPLACE VIEW this AS FROM staged WHERE _reject IS NULL")
        before = self._measured(last.rows) if last else None
        version, (rejects, verdicts, notes) = self._measured("this"), reading(self.con, table, "", staged)
        verdicts += gates.judge(self.con, table, version, may_be_empty=False)
        verdicts += gates.drift(table, version, before, force=arrival.forced or rule.force)
        if not rule.keep_both:
            verdicts += self._repeated_sheets(staged)
            if rivals := [held for held in others if not self._rule(held.arrival).keep_both]:
                year = self.feed.year_column
                shared, repeats = self._repeats("this", [held.rows for held in rivals], year.quoted if year else "0")
                verdicts.append(self._repeated_files(arrival, rivals, repeats))
                notes += [f"{n:,} of its rows may also be in {rivals[i].arrival.name}" for i, n in shared.items()]
        notes += [f"--force overrode the gate '{v.gate}': {v.detail}" for v in verdicts if v.overridden]
        notes += ["in place of its last version"] * bool(last) + [f"in place of {h.arrival.name}" for h in replaced]
        report = Report(
            table.name, Outcome.PUBLISHED, arrival.name, "", version.rows, rejects, tuple(verdicts), tuple(notes)
        )
        gates.enforce(report, f"The file is kept in bronze/{arrival.holder}.")
        self.files = {held.arrival.file_id: held for held in [*others, self._hold(arrival)]}
        return report

    def _rule(self, arrival: Arrival) -> Rule:
        return self.rules.of(arrival.name, arrival.file_id)

    def _needless(self, arrival: Arrival, rule: Rule) -> tuple[Outcome, str] | None:
        loaded = [held.arrival for held in self.files.values()]
        if rule.withdrawn:
            return Outcome.SKIPPED, f"withdrawn in {FILE}"
        for other in loaded:
            if other.file_id != arrival.file_id:
                if _replaces(self._rule(other), arrival):
                    return Outcome.SKIPPED, f"replaced by {other.name} in {FILE}"
                if other.sha256 == arrival.sha256 and arrival.file_id not in self.files and not _replaces(rule, other):
                    return Outcome.UNCHANGED, f"the same bytes as {other.name}"
            elif (other.sha256, other.name) == (arrival.sha256, arrival.name) and arrival.year in (None, other.year):
                return Outcome.UNCHANGED, "the same bytes as before"
        return None

    def _stage(self, arrival: Arrival, rule: Rule) -> Staged:
        if arrival.refusal:
            raise ReadError(arrival.refusal)
        feed = replace(self.feed, given=Given(arrival.name, arrival.file_id, arrival.year, rule))
        try:
            staged = stage(
                self.con, self.scratch, replace(self.source, feed=feed), feed.table, Run(self.lake, arrival.holder)
            )
        except ReadError as error:
            raise type(error)(str(error).removeprefix(f"{STORED_AS}: ")) from None
        settle_repeats(self.con, feed.table)
        return staged

    def _measured(self, rows: str) -> Version:
        """Drift is judged against the file's own last version, not against its partition."""
        columns = self.feed.table.columns
        count, *filled = duck.row(
            self.con, f"SELECT count(*), {', '.join(f'count({c.quoted})' for c in columns)} FROM {rows}"
        )
        shares = {column.name: each / max(count, 1) for column, each in zip(columns, filled, strict=True)}
        return Version(self.feed.table.name, "", "", {}, count, "", shares, complete=True)

    def _repeated_files(self, arrival: Arrival, others: Sequence[Held], repeats: dict[int, int]) -> Verdict:
        described = " and ".join(
            f"{count:,} rows of {others[place].arrival.name} (id {others[place].arrival.file_id})"
            for place, count in repeats.items()
        )
        ids = ", ".join(f'"{others[place].arrival.file_id}"' for place in repeats)
        advice = (
            f'Under ["{arrival.file_id}"] in {FILE}, set replaces = [{ids}] or keep_both = true, '
            f"and then use `landbruget run {self.source.name}`"
        )
        return Verdict(
            "new rows", not repeats, f"it repeats {described}. {advice}" if repeats else "it repeats no file"
        )

    def _repeated_sheets(self, staged: Staged) -> Iterator[Verdict]:
        sheets = [
            f"(SELECT DISTINCT split_part(row_id, '~', 1) AS row_id FROM this "
            f"WHERE _bronze_row BETWEEN {first} AND {last})"
            for first, last in staged.layers.values()
        ]
        names = list(staged.layers)
        for place in range(1, len(sheets)):
            if repeats := self._repeats(sheets[place], sheets[:place])[1]:
                detail = f"the sheet {names[place]} repeats {names[min(repeats)]}"
                yield Verdict("new rows", False, f"{detail}. Set its sheet, or keep_both = true, in {FILE}")

    def _repeats(self, new: str, olds: Sequence[str], year: str = "0") -> tuple[dict[int, int], dict[int, int]]:
        """The rows shared with each of `olds`, and the same for those that are largely repeated, in all or in a year.

        Extracts for 2019-2021 and 2021-2023 share only a third of their rows, and all of 2021.
        """
        (count,) = duck.row(self.con, f"SELECT count(*) FROM {new}")
        listed = " UNION ALL ".join(
            f"SELECT {place} AS place, {year} AS period, row_id FROM {old}" for place, old in enumerate(olds)
        )
        shared = self.con.execute(f"""
            SELECT place, sum(same), sum(size),
                bool_or(same > {FEW} AND same > {MAX_REPEATED} * least(size, new_size))
            FROM (
                SELECT place, period, count(new.row_id) AS same, count(*) AS size
                FROM ({listed}) LEFT JOIN (SELECT row_id FROM {new}) AS new USING (row_id) GROUP BY ALL) olds
            LEFT JOIN (SELECT {year} AS period, count(*) AS new_size FROM {new} GROUP BY 1) news
                ON olds.period IS NOT DISTINCT FROM news.period
            GROUP BY 1 HAVING sum(same) > 0 ORDER BY 1""").fetchall()
        together = sum(same for _, same, _, _ in shared) > MAX_REPEATED * count
        return {place: same for place, same, _, _ in shared if same > FEW}, {
            place: same for place, same, size, a_year in shared if together or a_year or same > MAX_REPEATED * size
        }

    def _hold(self, arrival: Arrival) -> Held:
        name = duck.quote(f"file {arrival.file_id}")
        found = self.con.execute("SELECT DISTINCT _partition FROM this ORDER BY 1").fetchall()
        partitions = [partition for (partition,) in found]
        placed = f"CASE WHEN _reject IS NULL THEN _partition ELSE {duck.literal(partitions[0])} END AS _partition"
        self.con.execute(f"CREATE OR REPLACE TABLE {name} AS SELECT * EXCLUDE (_row) REPLACE ({placed}) FROM staged")
        rejects = rejected_rows(self.feed.table, name)
        return Held(arrival, f"(FROM {name} WHERE _reject IS NULL)", f"({rejects})", partitions)


def _replaces(rule: Rule, other: Arrival) -> bool:
    return any(file_rules.names(pattern, other.name, other.file_id) for pattern in rule.replaces)
