"""One trial: a home, readers that watch it, a run that meets a fault, and a clean run afterwards."""

import time
from contextlib import ExitStack, suppress

import psutil

from deployments.local import embedded
from landbruget.demo.replicas import FOLDER, running
from landbruget.lake.lake import Lake
from landbruget.runtime.home import Home
from landbruget.runtime.presence import Presence
from tests.drill import checks
from tests.drill.readers import LakeReader, polling
from tests.drill.stage import PATIENCE_SECONDS
from tests.support.commands import eventually

POLL_SECONDS = 0.005


class MissedError(Exception):
    """The fault did not strike, so the trial does not count."""


class Trial(ExitStack):
    def __init__(self, stage, folder, random, *, first, lasting):
        """`first` is a run in an empty home. A fault that is not `lasting` goes away during the run."""
        super().__init__()
        self.stage, self.folder, self.random, self.first, self.lasting = stage, folder, random, first, lasting
        self.home = Home(folder / "home")
        self.lake = Lake(self.home)
        self.story = []
        self.commands = []

    def open(self, *, due=(), uploading=False):
        """Fill the home, and start the replicas and the reader. Before an upload, the lake is up to date."""
        stage = self.stage
        new = (stage.first if self.first else stage.second)["tables"]
        if uploading:
            stage.copy("first" if self.first else "second", self.home)
        elif self.first:
            stage.empty(self.home)
        else:
            stage.make_due(stage.week_old(self.home), set(due) - set(stage.news))
        old = new if uploading else {} if self.first else stage.first["tables"]
        self.reader, self.judge = LakeReader(self.lake), checks.WholeVersions(stage.dataset, old, new)
        self.bronze = checks.bronze_of(self.lake)
        self.callback(self._wait_for_servers)
        self.replicas = self.enter_context(running(self.home))
        if not self.first:
            stage.break_news(self.replicas)
        self._watch = self.enter_context(ExitStack())
        self._watch.enter_context(polling(self.reader, self.judge, POLL_SECONDS * 4))

    def _wait_for_servers(self):
        """They end by themselves once nobody uses them, and write to the home until then."""
        presence = Presence(self.home.folder(FOLDER))

        def has_ended():
            with presence.guard():
                return not presence.address()

        eventually(has_ended)
        embedded.wait_until_down(self.home)

    def keep_prefect_up(self):
        """As `serve` would, which spares the clean run a start. For faults that cannot harm that server."""
        presence = embedded.presence_of(self.home)
        with presence.guard():
            self.enter_context(presence.new_lock("user"))

    def start(self, *arguments, program=None):
        command = self.stage.start(self.home, *arguments or ["demo"], program=program)
        self.commands.append(command)
        self.callback(command.process.kill)
        return command

    def until(self, command, condition, what):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            if command.code is not None:
                raise MissedError(f"the run ended before {what}")
            assert time.monotonic() < deadline, f"the run hung before {what}"
            time.sleep(POLL_SECONDS)

    def start_until(self, moments):
        """A run, at the moment when it has written a new file for each pattern in turn."""
        what, patterns = self.random.choice(moments)
        self.story.append(what)
        there = {path for pattern in patterns for path in self.home.path.glob(pattern)}
        command = self.start()
        for pattern in patterns:
            self.until(command, lambda pattern=pattern: set(self.home.path.glob(pattern)) - there, what)
        return command

    def moments(self):
        """One of each stage, from the first flow to the last commit."""
        stage, lake = self.stage, self.lake.path.relative_to(self.home.path)
        source = self.random.choice(
            stage.dataset.sources if self.first else list(map(stage.dataset.source, stage.news))
        )
        gold = sorted(checks.gold_of(stage.first["tables"]))
        built = gold if self.first else checks.differing(*map(checks.gold_of, (self.judge.old, self.judge.new)))
        model = self.random.choice(built)
        table, commit = source.tables[0].name, f"{lake}/draft/*"
        silver, gold = (f"{lake}/data/{name.replace('.', '/')}/**/*.parquet" for name in (table, model))
        return [
            ("as the run begins", ["prefect/running/*.run"]),
            (f"as {source.name} is fetched", [f"{lake}/bronze/{source.name}/*/*/*"]),
            (f"as {table} is written", [silver]),
            (f"in the commit after {table}", [silver, commit]),
            (f"as {model} is written", [gold]),
            ("in the commit of gold", [gold, commit]),
        ]

    def ended(self, command, codes, cause=""):
        """The checks after the disturbed run."""
        command.wait()
        self.story.append(f"exit {command.code}")
        self._watch.close()
        checks.clear_ending(command.code, command.output, codes, cause)
        if command.code == 0:
            checks.same_gold(self.reader.read(), self.judge.new, "a run that claimed success")
        self.judge.settle(self.lake, Home(self.folder / "spare"))
        self._keep_bronze()

    def recover(self):
        self.replicas.clear_faults()
        with polling(self.reader, self.judge, POLL_SECONDS * 4):
            clean = self.start().wait()
        checks.clear_ending(clean.code, clean.output, [0], "")
        checks.same_gold(self.reader.read(), self.judge.new, "the next clean run")
        self._keep_bronze()

    def _keep_bronze(self):
        before, self.bronze = self.bronze, checks.bronze_of(self.lake)
        checks.bronze_unchanged(before, self.bronze)


def is_in_a_flow(command):
    """Each flow holds its mark open."""
    with suppress(psutil.Error):
        return any(file.path.endswith(".run") for file in psutil.Process(command.process.pid).open_files())
