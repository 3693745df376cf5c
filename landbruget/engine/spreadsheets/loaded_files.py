"""The files whose rows make up a table, and what one more file does to them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from landbruget.engine.silver.load import reading
from landbruget.engine.silver.merge import settle_repeats
from landbruget.engine.silver.rejects import SHARED, rejected_rows
from landbruget.engine.silver.stage import Staged, stage
from landbruget.engine.spreadsheets import Spreadsheets, file_rules
from landbruget.engine.spreadsheets.declaration import FileMetadata
from landbruget.engine.spreadsheets.file_rules import FILE, Rule, Rules
from landbruget.engine.spreadsheets.intake import STORED_AS, Arrival, file_id
from landbruget.engine.spreadsheets.overlaps import (
    MAX_REPEATED,
    counted_once,
    is_redated,
    overlap,
    repeated_sheets,
    same_values,
)
from landbruget.lake import gates
from landbruget.lake.bronze import Run
from landbruget.lake.lake import Lake
from landbruget.lake.versions import Version
from landbruget.runtime import duck
from landbruget.runtime.errors import ReadError
from landbruget.runtime.text import counted
from landbruget.schema.columns import OTHER_ATTRIBUTES
from landbruget.schema.names import listed, without_cpr
from landbruget.schema.results import GateResult, Outcome, StepResult
from landbruget.schema.sources import Source


@dataclass(frozen=True)
class LoadedFile:
    """A file, and the rows that it has in the table."""

    arrival: Arrival
    rows: str
    """A table expression."""
    rejects: str
    partitions: Sequence[str]
    shares_rows: bool = False
    is_remainder: bool = False
    """It is what a later file left of this one: the years that the later one does not hold."""
    is_unsettled: bool = False
    """The file is refused now, and these are the rows that were published before."""

    @property
    def file_id(self) -> str:
        return remainder_id(self.arrival) if self.is_remainder else self.arrival.file_id


@dataclass(frozen=True)
class Handover:
    """What becomes of a loaded file's rows when a new file takes its place."""

    held: LoadedFile
    kept: Collection[int | None]
    """The years that stay, since the new file does not hold them."""
    verdict: GateResult | None = None


def remainder_id(arrival: Arrival) -> str:
    """Return the file id for the rows that stay when a newer file takes over a file's other years."""
    return file_id(arrival.run)


@dataclass
class LoadedFiles:
    """The files of a table, to which new ones are added one by one."""

    con: duck.Connection
    scratch: Path
    lake: Lake
    source: Source
    feed: Spreadsheets
    rules: Rules
    files: dict[str, LoadedFile]
    """By the file id of their rows."""
    years_loaded: Mapping[Arrival, int] = field(default_factory=dict)
    """The year that an overwritten version was loaded as. A `year` that is set later is about its successor."""

    def add(self, arrival: Arrival) -> StepResult:
        """Add a file. If it is refused, ReadError or GateError is raised and nothing has changed."""
        rule, table = self._rule(arrival), self.feed.table
        accept_loss = rule.accept_loss
        if arrival.is_elsewhere:
            return self._moved(arrival, accept_loss=accept_loss)
        if needless := self._needless(arrival, rule):
            return StepResult(table.name, needless[0], arrival.name, needless[1])
        staged = self._stage(arrival, rule)
        self.con.execute("CREATE OR REPLACE VIEW part AS FROM staged")
        self.con.execute("CREATE OR REPLACE VIEW this AS FROM staged WHERE _reject IS NULL")
        outgoing = [held for held in self.files.values() if self._gives_way(held, arrival) or self._is_copied(held)]
        others = [held for held in self.files.values() if held not in outgoing]
        handovers = [self._handover(held, arrival, accept_loss=accept_loss) for held in outgoing]

        version, (rejects, verdicts, notes) = self._measured("this"), reading(self.con, table, "", staged)
        verdicts += gates.judge(self.con, table, version, may_be_empty=False, rejects=rejects)
        verdicts += [handover.verdict for handover in handovers if handover.verdict]
        verdicts += gates.drift(table, version, self._before(arrival, handovers), accept_loss=accept_loss)
        shared: list[str] = []
        if not rule.keep_both:
            if sheets := next(repeated_sheets(self.con, self.feed, staged), None):
                detail = f"the sheet {sheets[0]} repeats {sheets[1]}. Set its sheet, or keep_both = true, in {FILE}"
                verdicts.append(GateResult("new rows", False, detail))
            if rivals := self._rivals(others):
                verdict, shared = self._repeated_files(arrival, rivals)
                verdicts.append(verdict)
        notes += shared + [f"--accept-loss overrode the gate '{v.gate}': {v.detail}" for v in verdicts if v.overridden]
        report = StepResult(table.name, Outcome.PUBLISHED, arrival.name, "", version.rows, rejects, tuple(verdicts))
        unread = [f"{part} in {arrival.name}" for _, part in staged.unread]
        if staged.unknown and OTHER_ATTRIBUTES not in table.columns:
            unread.append(f"{listed(sorted(staged.unknown))} (unknown columns) in {arrival.name}")
        report = replace(report, notes=tuple(notes), unread=tuple(map(without_cpr, unread)))
        gates.enforce(report, f"The file is kept in bronze/{arrival.holder}.", of_files=True)
        for each in handovers:
            whose = "its earlier version" if each.held.arrival.file_id == arrival.file_id else each.held.arrival.name
            kept = f"keeps {_listed(each.kept)} from {whose} (id {remainder_id(each.held.arrival)})"
            report = replace(
                report, notes=(kept, *report.notes) if each.kept else (*report.notes, f"in place of {whose}")
            )
        remainders = [self._remainder(each.held, each.kept) for each in handovers if each.kept]
        self.files = {held.file_id: held for held in [*others, *remainders, self._hold(arrival, bool(shared))]}
        return report

    def keep_published(self, arrival: Arrival, published: Mapping[Arrival, LoadedFile]) -> None:
        """Keep the published rows of a file that is refused now, and nothing that they would repeat."""
        standing = replace(published[arrival], is_unsettled=True)
        self.con.execute(f"CREATE OR REPLACE VIEW this AS FROM {standing.rows}")
        files = []
        for held in self.files.values():
            gives_way = self._gives_way(held, arrival)
            if held.arrival in published:
                files.append(replace(published[held.arrival], is_unsettled=held.is_unsettled) if gives_way else held)
            elif not gives_way and not overlap(self.con, self.feed, held.rows).shared:
                files.append(held)
        self.files = {held.file_id: held for held in [*files, standing]}

    def count_once(self) -> None:
        """Count each shared row once. Call it last, since a later version may no longer have a shared row."""
        files = list(self.files.values())
        for place, held in enumerate(files):
            for earlier in self._rivals(files[:place]) * held.shares_rows:
                self.con.execute(f"""
                    UPDATE {_staged(held.file_id)} AS new SET _reject = '{SHARED}'
                    FROM {earlier.rows} AS old WHERE new._reject IS NULL AND {same_values(self.feed)}""")

    def _rivals(self, files: Sequence[LoadedFile]) -> list[LoadedFile]:
        return [held for held in files if not self._rule(held.arrival).keep_both]

    def _rule(self, arrival: Arrival) -> Rule:
        rule = self.rules.of(arrival.name, arrival.file_id)
        year = rule.year and self.years_loaded.get(arrival, rule.year)
        return replace(rule, year=year, accept_loss=rule.accept_loss or arrival.forced)

    def _moved(self, arrival: Arrival, *, accept_loss: bool) -> StepResult:
        report = StepResult(self.feed.table.name, Outcome.SKIPPED, arrival.name, "it now holds another source's table")
        if not accept_loss:
            advice = f"and its earlier rows stay here unless you set accept_loss = true for it in {FILE}"
            return replace(report, why=f"{report.why}, {advice}")
        self.files.pop(arrival.file_id, None)
        return replace(report, outcome=Outcome.PUBLISHED, rows=0)

    def _gives_way(self, held: LoadedFile, arrival: Arrival) -> bool:
        return held.arrival.file_id == arrival.file_id or _replaces(
            self._rule(arrival), held.arrival.name, held.file_id
        )

    def _is_copied(self, held: LoadedFile) -> bool:
        """Whether the new file brings back the rows of an overwritten one under a name of its own."""
        if not held.is_remainder:
            return False
        found = overlap(self.con, self.feed, held.rows)
        return found.equal > MAX_REPEATED * found.size and not found.differing

    def _handover(self, held: LoadedFile, arrival: Arrival, *, accept_loss: bool) -> Handover:
        """Decide which years a new file takes over.

        A file removes no year that it does not hold. If it seems to correct the year, the operator must say.
        """
        old, new = self._years(held.rows), self._years("this")
        lacking = old - new - ({None} if old & new else set())
        is_settling = held.is_unsettled and held.arrival.sha256 == arrival.sha256
        if not lacking or is_settling or self.rules.of("", remainder_id(held.arrival)).withdrawn:
            return Handover(held, ())
        is_named = not old & new and held.arrival.file_id != arrival.file_id
        is_doubtful = is_named or is_redated(self.con, self.feed, held.rows, self._of_years(held, lacking))
        if accept_loss and (is_doubtful or old & new):
            detail = f"the rows of {_listed(lacking)} in {held.arrival.name} go"
            return Handover(held, (), GateResult("years", True, detail, overridden=True))
        if not is_doubtful or self._rule(arrival).keep_both:
            return Handover(held, lacking)
        detail = (
            f"it would remove {_listed(lacking)}, which was loaded from {held.arrival.name}. If the rows were filed "
            f'under the wrong year, repeat with --accept-loss, or set accept_loss = true under ["{arrival.file_id}"] '
            f"in {FILE}. If both years hold, set keep_both = true there"
        )
        return Handover(held, lacking, GateResult("years", False, detail))

    def _years(self, rows: str) -> set[int | None]:
        return {year for (year,) in self.con.execute(f"SELECT DISTINCT {self.feed.row_year} FROM {rows}").fetchall()}

    def _of_years(self, held: LoadedFile, years: Iterable[int | None]) -> str:
        wanted = [year or 0 for year in years]
        return f"(FROM {held.rows} WHERE list_contains({wanted}::BIGINT[], coalesce({self.feed.row_year}, 0)))"

    def _before(self, arrival: Arrival, handovers: Sequence[Handover]) -> Version | None:
        """Return the rows of the file's earlier versions that it replaces, against which its drift is judged."""
        replaced = [
            f"FROM {self._of_years(each.held, years)}"
            for each in handovers
            if each.held.arrival.file_id == arrival.file_id and (years := self._years(each.held.rows) - {*each.kept})
        ]
        return self._measured(f"({' UNION ALL BY NAME '.join(replaced)})") if replaced else None

    def _remainder(self, held: LoadedFile, years: Collection[int | None]) -> LoadedFile:
        """Copies the rows of some years to a file id of their own."""
        table, new_id, rows = self.feed.table, remainder_id(held.arrival), self._of_years(held, years)
        name, earlier = _staged(new_id), duck.quote(f"rejects {new_id}")
        partitions = [each for each in held.partitions if not table.partition or int(each) in years]
        is_whole = self._years(held.rows) <= set(years)
        year = table.year_column
        # A row that could not be read may be of any year.
        is_about = f"{year} IS NULL OR {year} IN (SELECT {year} FROM {rows})" if year else "false"
        self.con.execute(f"""
            CREATE OR REPLACE TABLE {earlier} AS
            SELECT * REPLACE (
                replace(row_key, '{held.file_id}', '{new_id}') AS row_key, '{partitions[0]}' AS partition
            ) FROM {held.rejects} WHERE {is_whole} OR {is_about}""")
        columns = ", ".join(column.quoted for column in table.stored_columns)
        self.con.execute(f"""
            CREATE OR REPLACE TABLE {name} AS
            SELECT * REPLACE ('{new_id}' AS file_id), NULL::VARCHAR AS _reject,
                {table.partition or "''"}::VARCHAR AS _partition
            FROM (SELECT {columns} FROM {rows})""")
        rejects = f"(FROM {earlier} UNION ALL BY NAME {rejected_rows(table, name)})"
        kept = f"(FROM {name} WHERE _reject IS NULL)"
        return replace(held, rows=kept, rejects=rejects, partitions=partitions, is_remainder=True)

    def _needless(self, arrival: Arrival, rule: Rule) -> tuple[Outcome, str] | None:
        loaded = [held.arrival for held in self.files.values() if not held.is_remainder]
        if rule.withdrawn:
            return Outcome.SKIPPED, f"withdrawn in {FILE}"
        for other in loaded:
            if other.file_id != arrival.file_id:
                if _replaces(self._rule(other), arrival.name, arrival.file_id):
                    return Outcome.SKIPPED, f"replaced by {other.name} in {FILE}"
                is_new = arrival.file_id not in self.files and not _replaces(rule, other.name, other.file_id)
                if other.sha256 == arrival.sha256 and is_new:
                    return Outcome.UNCHANGED, f"the same bytes as {other.name}"
            elif (other.sha256, other.name) == (arrival.sha256, arrival.name) and arrival.year in (None, other.year):
                return Outcome.UNCHANGED, "the same bytes as before"
        return None

    def _stage(self, arrival: Arrival, rule: Rule) -> Staged:
        if arrival.refusal:
            raise ReadError(arrival.refusal)
        feed = replace(
            self.feed, given=FileMetadata(arrival.name, arrival.file_id, arrival.year, rule, arrival.folders)
        )
        try:
            staged = stage(
                self.con, self.scratch, replace(self.source, feed=feed), feed.table, Run(self.lake, arrival.holder)
            )
        except ReadError as error:
            raise type(error)(str(error).removeprefix(f"{STORED_AS}: ")) from None
        settle_repeats(self.con, feed.table, "arrived" if rule.keep_both else counted_once(self.con, feed, staged))
        return staged

    def _measured(self, rows: str) -> Version:
        """Measure a file's rows, since drift is judged against the file's own last version and not its partition."""
        columns = self.feed.table.columns
        count, *filled = duck.row(
            self.con, f"SELECT count(*), {', '.join(f'count({c.quoted})' for c in columns)} FROM {rows}"
        )
        shares = {column.name: each / max(count, 1) for column, each in zip(columns, filled, strict=True)}
        return Version(self.feed.table.name, "", "", {}, count, "", shares, complete=True)

    def _repeated_files(self, arrival: Arrival, others: Sequence[LoadedFile]) -> tuple[GateResult, list[str]]:
        """Gate on the rows that other files have too.

        Rows that another file has too count once. If they are many or differ, only the operator can settle it.
        """
        (count,) = duck.row(self.con, "SELECT count(*) FROM this")
        overlaps = [(held, overlap(self.con, self.feed, held.rows)) for held in others]
        together = sum(found.shared for _, found in overlaps) > MAX_REPEATED * count
        repeated = [
            (held, found.shared)
            for held, found in overlaps
            if found.shared and (together or found.shared > MAX_REPEATED * found.size or found.differing)
        ]
        described = " and ".join(
            f"{counted(n, 'row')} of {held.arrival.name} (id {held.file_id})" for held, n in repeated
        )
        ids = ", ".join(f'"{held.file_id}"' for held, _ in repeated)
        detail = (
            f'it repeats {described}. Under ["{arrival.file_id}"] in {FILE}, set replaces = [{ids}] or '
            f"keep_both = true, and then use `landbruget run {self.source.name}`"
        )
        notes = [
            f"{found.equal:,} of its rows are in {held.arrival.name} too, and count once"
            for held, found in overlaps
            if found.equal
        ]
        return GateResult("new rows", not repeated, detail if repeated else "it repeats no file"), notes

    def _hold(self, arrival: Arrival, shares_rows: bool) -> LoadedFile:
        name = _staged(arrival.file_id)
        found = self.con.execute("SELECT DISTINCT _partition FROM this ORDER BY 1").fetchall()
        partitions = [partition for (partition,) in found]
        placed = f"CASE WHEN _reject IS NULL THEN _partition ELSE {duck.literal(partitions[0])} END AS _partition"
        self.con.execute(f"CREATE OR REPLACE TABLE {name} AS SELECT * EXCLUDE (_row) REPLACE ({placed}) FROM staged")
        rejects = rejected_rows(self.feed.table, name)
        return LoadedFile(arrival, f"(FROM {name} WHERE _reject IS NULL)", f"({rejects})", partitions, shares_rows)


def _staged(file: str) -> str:
    return duck.quote(f"file {file}")


def _replaces(rule: Rule, name: str, file: str) -> bool:
    return any(file_rules.names(pattern, name, file) for pattern in rule.replaces)


def _listed(years: Iterable[int | None]) -> str:
    return ", ".join(sorted(str(year or "rows without a year") for year in years))
