"""What must hold in every trial. Each check raises AssertionError with what it saw."""

import hashlib
import re
import shutil
from dataclasses import dataclass, field

from landbruget.engine.enrich import enrich
from landbruget.lake.lake import Lake
from landbruget.schema.datasets import Dataset
from tests.drill.readers import LakeReader
from tests.support.lakes import Only

UNCLEAR = re.compile(r"Traceback|Unexpected \w+:|Exception ignored")


def gold_of(tables):
    return {name: rows for name, rows in tables.items() if name.startswith("gold.")}


def differing(one, other):
    return sorted(name for name in one.keys() | other.keys() if one.get(name) != other.get(name))


@dataclass
class WholeVersions:
    """Judges each sight of the lake against the undisturbed runs before and after."""

    dataset: Dataset
    old: dict
    new: dict
    sights: int = 0
    _gold: dict | None = None
    _unjudged: dict = field(default_factory=dict)
    """Gold that was built while a source had failed, and so has no undisturbed twin."""
    _deprived: set = field(default_factory=set)
    """Sources that ran without a failed layer, or the keys of a source that had failed, and rightly hold less."""

    def expect_failed_layer(self, source):
        feed = self.dataset.source(source).feed
        if feed.has_independent_parts and list(getattr(feed, "downloads", ())) != [""]:
            self._deprived.add(source)

    def __call__(self, seen):
        self.sights += 1
        old, new = ({s.name for s in self.dataset.sources if _is(s, seen, like)} for like in (self.old, self.new))
        for source in self.dataset.sources:
            if source.name not in old | new | self._deprived:
                needs = {other.name for other in self.dataset.before(source)}
                assert needs - new and not self.old, f"a reader saw {source.name} neither as it was nor as it should be"
                self._deprived.add(source.name)
        gold, before = gold_of(seen), gold_of(self.old) if self._gold is None else self._gold
        self._gold = gold
        if gold != before:
            assert not self._unjudged, "a reader saw gold change twice in one run"
            self._judge_gold(gold, old if self.old else set(), new)

    def _judge_gold(self, gold, old, new):
        """Gold has just changed, so all of it must follow from the silver beside it."""
        for name in (model.table.name for model in self.dataset.models):
            origins = {source.name for source in self.dataset.origins(name)}
            if like := self.new if origins <= new else self.old if origins <= old else None:
                assert gold.get(name) == like.get(name), f"a reader saw {name} of another generation than its silver"
            else:
                self._unjudged[name] = gold.get(name)

    def settle(self, lake, spare):
        """Once a run has ended: gold with no twin must equal a new build of it, in a copy in the home `spare`."""
        if not self._unjudged:
            return
        shutil.copytree(lake.path, (copy := Lake(spare)).path, ignore=shutil.ignore_patterns("bronze"))
        those = Only(**vars(self.dataset))
        those.names = set(self._unjudged)
        enrich(those, copy, force=True)
        rebuilt = LakeReader(copy).read()
        wrong = [name for name, rows in self._unjudged.items() if rebuilt.get(name) != rows]
        assert not wrong, f"a reader saw {', '.join(wrong)} of another generation than its silver"
        self._unjudged = {}


def _is(source, seen, like):
    names = [each.name for table in source.tables for each in (table, table.rejects)]
    return all(seen.get(name) == like.get(name) for name in names)


def whole_upload(old, new, seen):
    assert seen in (None, old, new), f"a reader saw half an upload: {', '.join(differing(seen, new))} are not new"


def bronze_of(lake):
    """A hidden file is a draft, which nothing reads."""
    files = (path for path in lake.path.glob("bronze/**/[!.]*") if path.is_file())
    return {str(path.relative_to(lake.path)): hashlib.sha256(path.read_bytes()).hexdigest() for path in files}


def bronze_unchanged(before, after):
    changed = [name for name in before if after.get(name) != before[name]]
    assert not changed, f"bronze was changed or lost: {', '.join(changed[:5])}"


def clear_ending(code, output, codes, cause):
    assert code in codes, f"expected the exit code {' or '.join(map(str, codes))}, but it was {code}"
    assert not UNCLEAR.search(output), "the run printed a traceback or an unexpected error"
    assert code != 1 or re.search(cause, output), f"the run failed without saying why: expected {cause!r}"


def same_gold(seen, undisturbed, after):
    wrong = differing(gold_of(seen), gold_of(undisturbed))
    assert not wrong, f"after {after}, these differ from an undisturbed run's: {', '.join(wrong)}"
