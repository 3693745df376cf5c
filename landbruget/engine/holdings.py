"""The files whose rows make up a table, and what one more file does to them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

from landbruget.engine import file_rules
from landbruget.engine.arrivals import STORED_AS, Arrival
from landbruget.engine.file_rules import FILE, Rule, Rules
from landbruget.engine.loading import reading
from landbruget.engine.rejects import SHARED, rejected_rows
from landbruget.engine.spreadsheets import Given, Spreadsheets
from landbruget.engine.staging import Staged, stage
from landbruget.engine.writing import settle_repeats
from landbruget.lake import gates
from landbruget.lake.bronze import Run
from landbruget.lake.lake import Lake
from landbruget.lake.versions import Version
from landbruget.runtime import duck
from landbruget.runtime.errors import ReadError
from landbruget.runtime.text import counted
from landbruget.schema.layouts import FILE_ID, FILE_NAME
from landbruget.schema.reports import Outcome, Report, Verdict
from landbruget.schema.sources import Source

MAX_REPEATED = 0.5
# Sheets that are parts of one table may be about so many of the same things.
FEW = 3


@dataclass(frozen=True)
class Held:
    arrival: Arrival
    rows: str
    """A table expression."""
    rejects: str
    partitions: Sequence[str]
    shares_rows: bool = False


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
        if arrival.is_elsewhere:
            self.files.pop(arrival.file_id, None)
            return Report(table.name, Outcome.PUBLISHED, arrival.name, "it now holds another source's table", rows=0)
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
        verdicts += gates.drift(table, version, before, accept_loss=arrival.forced or rule.accept_loss)
        shared: list[str] = []
        if not rule.keep_both:
            verdicts += self._repeated_sheets(staged)
            if rivals := self._rivals(others):
                verdict, shared = self._repeated_files(arrival, rivals)
                verdicts.append(verdict)
        notes += shared + [f"--accept-loss overrode the gate '{v.gate}': {v.detail}" for v in verdicts if v.overridden]
        notes += ["in place of its last version"] * bool(last) + [f"in place of {h.arrival.name}" for h in replaced]
        report = Report(
            table.name, Outcome.PUBLISHED, arrival.name, "", version.rows, rejects, tuple(verdicts), tuple(notes)
        )
        gates.enforce(report, f"The file is kept in bronze/{arrival.holder}.")
        self.files = {held.arrival.file_id: held for held in [*others, self._hold(arrival, bool(shared))]}
        return report

    def count_once(self) -> None:
        """When all files have been added, since a later version may no longer have a row that was shared."""
        files = list(self.files.values())
        for place, held in enumerate(files):
            for earlier in self._rivals(files[:place]) * held.shares_rows:
                self.con.execute(f"""
                    UPDATE {_staged(held.arrival)} AS new SET _reject = '{SHARED}'
                    FROM {earlier.rows} AS old WHERE new._reject IS NULL AND {self._same}""")

    def _rivals(self, files: Sequence[Held]) -> list[Held]:
        return [held for held in files if not self._rule(held.arrival).keep_both]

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

    def _repeated_files(self, arrival: Arrival, others: Sequence[Held]) -> tuple[Verdict, list[str]]:
        """Rows that another file has too count once. If they are many or differ, only the operator can settle it."""
        (count,) = duck.row(self.con, "SELECT count(*) FROM this")
        # Rows without a company number seem to be about the same one.
        named = "new.cvr IS NOT NULL" if any(column.name == "cvr" for column in self.feed.table.columns) else "true"
        differing = f"count(new.row_id) FILTER ({named} AND NOT ({self._same}))"
        counts = f"SELECT count(new.row_id), count(*), count(*) FILTER ({self._same}), {differing} FROM this AS new"
        overlaps = {
            held.arrival: duck.row(self.con, f"{counts} RIGHT JOIN {held.rows} AS old ON old.row_id = new.row_id")
            for held in others
        }
        together = sum(shared for shared, *_ in overlaps.values()) > MAX_REPEATED * count
        repeated = {
            other: shared
            for other, (shared, size, _, differ) in overlaps.items()
            if shared and (together or shared > MAX_REPEATED * size or differ)
        }
        described = " and ".join(
            f"{counted(n, 'row')} of {other.name} (id {other.file_id})" for other, n in repeated.items()
        )
        ids = ", ".join(f'"{other.file_id}"' for other in repeated)
        detail = (
            f'it repeats {described}. Under ["{arrival.file_id}"] in {FILE}, set replaces = [{ids}] or '
            f"keep_both = true, and then use `landbruget run {self.source.name}`"
        )
        notes = [
            f"{equal:,} of its rows are in {other.name} too, and count once"
            for other, (_, _, equal, _) in overlaps.items()
            if equal
        ]
        return Verdict("new rows", not repeated, detail if repeated else "it repeats no file"), notes

    @property
    def _same(self) -> str:
        columns = (column.quoted for column in self.feed.table.columns if column not in (FILE_ID, FILE_NAME))
        return " AND ".join(f"old.{name} IS NOT DISTINCT FROM new.{name}" for name in columns)

    def _repeated_sheets(self, staged: Staged) -> Iterator[Verdict]:
        sheets = [
            (name, f"SELECT DISTINCT split_part(row_id, '~', 1) FROM this WHERE _bronze_row BETWEEN {first} AND {last}")
            for name, (first, last) in staged.layers.items()
        ]
        for (old, olds), (new, news) in combinations(sheets, 2):
            counts = (f"(SELECT count(*) FROM ({rows}))" for rows in (f"{olds} INTERSECT {news}", olds, news))
            shared, *sizes = duck.row(self.con, f"SELECT {', '.join(counts)}")
            if shared > min(FEW, MAX_REPEATED * min(sizes)):
                detail = f"the sheet {new} repeats {old}. Set its sheet, or keep_both = true, in {FILE}"
                yield Verdict("new rows", False, detail)
                return

    def _hold(self, arrival: Arrival, shares_rows: bool) -> Held:
        name = _staged(arrival)
        found = self.con.execute("SELECT DISTINCT _partition FROM this ORDER BY 1").fetchall()
        partitions = [partition for (partition,) in found]
        placed = f"CASE WHEN _reject IS NULL THEN _partition ELSE {duck.literal(partitions[0])} END AS _partition"
        self.con.execute(f"CREATE OR REPLACE TABLE {name} AS SELECT * EXCLUDE (_row) REPLACE ({placed}) FROM staged")
        rejects = rejected_rows(self.feed.table, name)
        return Held(arrival, f"(FROM {name} WHERE _reject IS NULL)", f"({rejects})", partitions, shares_rows)


def _staged(arrival: Arrival) -> str:
    return duck.quote(f"file {arrival.file_id}")


def _replaces(rule: Rule, other: Arrival) -> bool:
    return any(file_rules.names(pattern, other.name, other.file_id) for pattern in rule.replaces)
