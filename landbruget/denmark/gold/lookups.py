"""Loads a small CSV file that is kept beside a model, such as a table of factors."""

from dataclasses import dataclass
from pathlib import Path

from landbruget.runtime.duck import Connection, literal


@dataclass(frozen=True)
class Lookup:
    """A step that makes the temporary table `name`. It holds the file's text, so an edit rebuilds the model."""

    name: str
    text: str

    @classmethod
    def read(cls, path: Path) -> "Lookup":
        return cls(path.stem, path.read_text(encoding="utf-8"))

    def run(self, con: Connection, scratch: Path) -> None:
        path = scratch / f"{self.name}.csv"
        path.write_text(self.text, encoding="utf-8")
        options = "comment = '#', delim = ',', header = true, auto_type_candidates = ['BIGINT', 'DOUBLE']"
        con.execute(f"CREATE TEMP TABLE {self.name} AS FROM read_csv({literal(path)}, {options})")
