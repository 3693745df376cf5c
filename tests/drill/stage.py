"""What a drill runs, and the undisturbed runs that its trials are held against."""

import json
import shutil
import subprocess
import sys
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property
from pathlib import Path

from filelock import FileLock

from landbruget.demo import fvst, size
from landbruget.demo.replicas import prepare_home, running
from landbruget.denmark import DENMARK
from landbruget.lake import bronze, resume
from landbruget.lake.fingerprints import code_fingerprint, fingerprint
from landbruget.lake.lake import Lake
from landbruget.lake.transaction import LakeTransaction
from landbruget.runtime.home import Home
from landbruget.schema.datasets import Dataset
from tests.drill.readers import LakeReader
from tests.support.commands import BIN, variables

ROOT = Path(__file__).parents[2]
PATIENCE_SECONDS = 900
NEWS = {
    "bnbo": ("dai:status_bnbo", "Status_bnbo", "Indsats gennemført", 12),
    "soil_types": ("landbrugsdrift:DJF_FGJOR", "JORDHT", 7, 30),
    "spf_health": ("spf:herds", "healthStatus", "Blå SPF + Myc + Ap2 + Ap6 + Ap12", 1),
}
"""What the agencies change in a week: a layer, an attribute, its new value, and in how many rows."""


class Command:
    """A running command, with both of its streams in `output` once it has ended."""

    def __init__(self, arguments, home):
        self.process = subprocess.Popen(
            list(map(str, arguments)),
            env=variables(home, LANDBRUGET_RETRY_SECONDS="1"),
            cwd=ROOT,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.output = ""
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def _listen(self):
        self.output = self.process.communicate()[0]

    @property
    def code(self):
        return self.process.poll()

    def wait(self):
        self._listener.join(PATIENCE_SECONDS)
        assert not self._listener.is_alive(), f"the command hung for {PATIENCE_SECONDS} s"
        return self

    def succeed(self):
        assert self.wait().code == 0, f"an undisturbed command ended with {self.code}:\n{self.output}"
        return self


@dataclass
class Stage:
    folder: Path
    dataset: Dataset = DENMARK
    program: Sequence[object] = (BIN / "landbruget",)
    news: Sequence[str] = ("bnbo", "soil_types", "spf_health")

    def start(self, home, *arguments, program=None):
        return Command([*(program or self.program), *arguments], home)

    @cached_property
    def kept(self):
        """Undisturbed runs are used again on the same day with the same engine, since the replicas follow the date."""
        code = code_fingerprint("landbruget.engine.clean", "landbruget.engine.enrich")
        path = self.folder / f"undisturbed-{fvst.today()}-{fingerprint(self.dataset.tables, self.news, code)[:8]}"
        path.mkdir(parents=True, exist_ok=True)
        return path

    def once(self, name, make):
        """What `make` returns, as JSON. It is given a home of that name."""
        path = self.kept / f"{name}.json"
        with FileLock(self.kept / f"{name}.lock"):
            if not path.exists():
                shutil.rmtree(self.kept / name, ignore_errors=True)
                print(f"Making the undisturbed run '{name}'", file=sys.stderr, flush=True)
                path.write_text(json.dumps(make(Home(self.kept / name))))
        return json.loads(path.read_bytes())

    @cached_property
    def first(self):
        """The tables and the requests of a first run."""
        return self.once("first", lambda home: self._undisturbed(self.empty(home), weekly=False))

    @cached_property
    def second(self):
        """The same of the run a week later."""
        made = self.once("second", lambda home: self._undisturbed(self.week_old(home), weekly=True))
        changed = {name for name, rows in made["tables"].items() if rows != self.first["tables"][name]}
        assert all(self.dataset.source(name).tables[0].name in changed for name in self.news), "news went unnoticed"
        assert sum(name.startswith("gold.") for name in changed) > 1, "old and new gold could not be seen to mix"
        return made

    def _undisturbed(self, home, *, weekly):
        with running(home) as replicas:
            if weekly:
                self.break_news(replicas)
            self.start(home, "demo").succeed()
            return {"tables": LakeReader(Lake(home)).read(), "requests": replicas.requests()}

    def empty(self, home):
        prepare_home(home, size.FEWEST_FIELDS)
        return home

    def copy(self, name, home):
        assert getattr(self, name)
        shutil.copytree(self.kept / name, home.path, dirs_exist_ok=True)
        return home

    def week_old(self, home):
        self.make_due(self.copy("first", home), self.news)
        return home

    def break_news(self, replicas):
        for name in self.news:
            replicas.change(*NEWS[name])

    def make_due(self, home, names):
        """As if their time-to-live had passed: the versions are dated back, and no download is recent any more."""
        lake = Lake(home)
        with LakeTransaction(lake) as transaction:
            for source in map(self.dataset.source, names):
                age = source.cadence.value + timedelta(days=1)
                versions = [version for table in source.tables for version in transaction.base.of(table.name)]
                transaction.state = transaction.state.updated(
                    replace(each, as_of=each.as_of - age) for each in versions
                )
                for run in bronze.runs(lake, source.name):
                    resume.mark_unusable(run)
            transaction.commit("time passes")
