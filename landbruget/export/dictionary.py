"""Generates the data dictionary from the declarations: `python -m landbruget.export.dictionary FOLDER`."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from landbruget import datasets
from landbruget.schema.columns import Column
from landbruget.schema.datasets import DEFAULT, Dataset
from landbruget.schema.models import Model
from landbruget.schema.sources import Source
from landbruget.schema.tables import Filled, History, Merge, Replace, Table

GENERATED = "<!-- Generated: python -m landbruget.export.dictionary docs/dictionary -->"
INTRODUCTION = """\
No source has been checked against its live service. *Evidence* is the best that its format has been checked against.
Geometry is in EPSG:25832, and timestamps are in UTC unless their column says otherwise. Columns marked *personal* never
leave the lake. Every silver table also has the [lineage columns]({docs}/lake.md#silver-and-gold)."""
MODES = {Replace: "A load replaces", Merge: "A load merges into", History: "History is kept in"}


def pages(dataset: Dataset) -> dict[str, str]:
    """Return the Markdown pages of a dataset's dictionary, by file name."""
    blocks = {
        "README.md": _index(dataset),
        **{f"{source.name}.md": _source(source) for source in dataset.sources},
        **{f"{model.table.name}.md": _model(dataset, model) for model in dataset.models},
    }
    return {name: "\n\n".join([GENERATED, *parts]) + "\n" for name, parts in blocks.items()}


def _grid(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def _index(dataset: Dataset) -> list[str]:
    sources = [
        (f"[{s.name}]({s.name}.md)", s.title, s.pipeline, s.licence.name, str(s.evidence)) for s in dataset.sources
    ]
    models = [(f"[{m.table.name}]({m.table.name}.md)", m.table.doc.partition(". ")[0]) for m in dataset.models]
    others = ", ".join(f"[{name}]({name}/README.md)" for name in datasets.NAMES if name != DEFAULT)
    is_default = dataset.name == DEFAULT
    return [
        "# Data dictionary" if is_default else f"# Data dictionary: {dataset.name}",
        INTRODUCTION.format(docs=".." if is_default else "../.."),
        *([f"The other lakes have their own: {others}."] if is_default and others else []),
        _grid(("Gold", "Holds"), models),
        _grid(("Source", "Holds", "Flow", "Licence", "Evidence"), sources),
    ]


def _source(source: Source) -> list[str]:
    facts = {
        "Publisher": source.publisher,
        "Licence": f"{source.licence.name}. {source.licence.note}",
        "Evidence": str(source.evidence),
        "Unconfirmed": source.unconfirmed,
        "Endpoint": ", ".join(f"`{url}`" for url in source.feed.urls) or "none; it is loaded from files",
        "Cadence": source.cadence.name.lower() if source.feed.urls else "",
        "Credential": f"`landbruget credentials set {source.credential.name}`" if source.credential else "",
        "Layers": ", ".join(f"`{layer}`" for layer in source.feed.layers),
    }
    listed = "\n".join(f"- **{name}:** {fact}" for name, fact in facts.items() if fact)
    tables = [block for table in source.tables for block in (f"## `{table.name}`", *_table(table))]
    return [f"# {source.name}: {source.title}", listed, *tables]


def _model(dataset: Dataset, model: Model) -> list[str]:
    inputs = f"Requires {_names(model.requires)}." + (
        f" Uses {_names(model.optional)} if present." if model.optional else ""
    )
    origins = [
        (f"[{s.name}]({s.name}.md)", s.publisher, s.licence.name, str(s.evidence))
        for s in dataset.origins(model.table.name)
    ]
    sources_table = _grid(("Made from", "Publisher", "Licence", "Evidence"), origins)
    return [f"# `{model.table.name}`", *_table(model.table), inputs, sources_table]


def _table(table: Table) -> list[str]:
    read = table.schema == "silver"
    about = f"Key: {_names(table.stored_key)}."
    if read:
        about += f" {MODES[type(table.write)]} {f'each `{table.partition}`' if table.partition else 'the table'}."
    if table.national_rows:
        about += f" About {table.national_rows:,} rows{' a year' * (table.partition == 'year')} nationally."
    columns = [c for c in table.stored_columns if not c.name.startswith("_bronze")]
    header = ("Column", "Type", "Unit", "Meaning", "On the wire")[: 4 + read]
    gates = [f"`{e.column}` is {e.share:.0%} filled" if isinstance(e, Filled) else e.says for e in table.gates]
    return [
        f"{table.doc} {about}",
        _grid(header, [_column(column)[: len(header)] for column in columns]),
        *([f"Gates of its own: {'; '.join(gates)}."] if gates else []),
    ]


def _column(column: Column) -> tuple[str, ...]:
    meaning = column.doc + " *Personal.*" * column.personal
    return f"`{column.name}`", column.type.lower(), column.unit or "", meaning, _names(column.wire)


def _names(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def folder_of(name: str, root: Path) -> Path:
    """Return the folder of a dataset's dictionary under `root`."""
    return root if name == DEFAULT else root / name


def write(dataset: Dataset, folder: Path) -> None:
    """Write a dataset's pages to `folder`, in place of those that were generated before."""
    folder.mkdir(parents=True, exist_ok=True)
    for old in folder.glob("*.md"):
        if old.read_text(encoding="utf-8").startswith(GENERATED):
            old.unlink()
    for name, text in pages(dataset).items():
        (folder / name).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    for name in datasets.NAMES:
        write(datasets.load(name), folder_of(name, Path(sys.argv[1])))
