"""Answers a story from the public tables, and saves the answer as a workbook for an editor."""

from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from landbruget.export.attribution import Attribution
from landbruget.export.delivery import deliver
from landbruget.export.snapshot import Snapshot
from landbruget.export.workbook import Book
from landbruget.lake.stores import Folder
from landbruget.query.near.places import Place
from landbruget.runtime import duck
from landbruget.runtime.errors import LandbrugetError, UsageError
from landbruget.schema.stories import Story


@dataclass(frozen=True)
class Answer:
    """A story's table, with all that must be said beside it."""

    story: Story
    title: str
    columns: list[str]
    rows: list[tuple[Any, ...]]
    notes: list[str]
    attribution: Attribution


def answer(snapshot: Snapshot, story: Story, year: int | None = None, place: Place | None = None) -> Answer:
    """Run a story's queries for a year, by default the first that it offers."""
    con, main = snapshot.con, story.reads[0]
    con.execute("CREATE SCHEMA gold; SET preserve_insertion_order = true")
    for name in story.reads:
        con.execute(f"CREATE VIEW {name} AS FROM {snapshot.rows(name)}")
    for name in story.details:
        rows = snapshot.lake.rows(snapshot.dataset.tables[name], snapshot.state.of(name))
        con.execute(f"CREATE VIEW {name} AS FROM {rows}")
    con.execute("SET VARIABLE subject = ?", [place and place._asdict()])
    years = [each for (each,) in con.execute(story.years).fetchall()]
    if not years:
        raise LandbrugetError(
            f"{main} has no figures for this. It is built from {', '.join(story.sources)}, "
            "and `landbruget status` shows what is loaded."
        )
    if year not in (None, *years):
        raise UsageError(f"There is no answer for {year}. Use --year with one of {', '.join(map(str, sorted(years)))}.")
    con.execute(f"SET VARIABLE year = {year or years[0]:d}")
    (about,), table = duck.records(con, story.about), con.sql(story.answer)
    attribution = Attribution.of(snapshot, story.reads)
    unused = about.pop("unused_sources", None) or ()
    titles = [snapshot.dataset.source(name).title for name in story.sources if name not in unused]
    attribution = replace(attribution, sources=[each for each in attribution.sources if each.title in titles])
    credited = "; ".join(f"{each.title} ({each.publisher}, fetched {each.fetched})" for each in attribution.sources)
    title = "SYNTHETIC: " * attribution.synthetic + about.pop("title")
    notes = [f"{label.capitalize()}: {text}" for label, text in about.items() if text]
    notes += [f"Source: {credited}. Calculated by landbruget. An empty cell is unknown, not zero."]
    return Answer(story, title, table.columns, table.fetchall(), [*attribution.warnings, *notes], attribution)


def save(found: Answer, name: str, path: Path, *, overwrite: bool) -> None:
    """Write an answer as an .xlsx file. Its second sheet has the licences and the snapshot."""
    with TemporaryDirectory(prefix="landbruget-") as scratch:
        staged = Path(scratch, "staged")
        staged.mkdir()
        book = Book(staged / path.name, Path(scratch))
        book.add_page(name, found.title, [found.columns, *found.rows], found.notes)
        book.close(found.attribution.lines(name, found.story.question))
        deliver(staged, Folder(path.parent), overwrite=overwrite)
