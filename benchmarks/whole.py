"""The whole product as its users call it: a cold run, a rerun, a week with a change, and then every command.

    python -m benchmarks.whole [--fields 618000] [--seed 1] [--keep FOLDER] [--only-run]

A cold run counts only if the replicas had every answer ready, so the first one at a size renders and is repeated.
`--keep` keeps those answers. They hold for a day, since the livestock follows the calendar.
"""

import argparse
import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.tape import Playing, playing
from benchmarks.watched import Watched, watch
from landbruget.demo.replicas import FOLDER, prepare_home
from landbruget.lake.lake import Lake
from landbruget.runtime import duck
from landbruget.runtime.home import Home
from landbruget.runtime.presence import Presence
from tests.support.postgres import server

YEAR = 2026
COLD, RERUN = "cold run", "rerun with nothing due"
LONGEST_STEPS = 8
QUESTION = "SELECT year, round(sum(wetland_m2) / 1e4) AS wetland_ha FROM gold.field_environment GROUP BY year"
Results = dict[str, Watched]


@contextmanager
def served(home: Home, tape: Path, fields: int, seed: int, latency: float = 0) -> Iterator[Playing]:
    """The demo joins replicas that are announced in its home, instead of starting its own."""
    prepare_home(home, fields, seed)
    presence = Presence(home.folder(FOLDER))
    with (
        playing(tape, fields, seed, latency=latency) as replicas,
        presence.new_lock("server") as alive,
        presence.new_lock("user"),
    ):
        presence.announce(replicas.url, Path(alive.lock_file).name)
        yield replicas


def measure(folder: Path, fields: int, seed: int, *, commands: bool = True) -> Results:
    world = folder / f"{fields}-{seed}"
    home = Home(world / "home")
    for _ in range(4):
        shutil.rmtree(home.path, ignore_errors=True)
        with served(home, world / "tape", fields, seed) as replicas:
            recorded, cold = replicas.recorded(), watch(home, "demo", steps=True)
            if replicas.recorded() == recorded:
                print(f"\n{fields:,} fields, seed {seed}. The replicas took {_cpu(replicas.pid):.0f} s of CPU.")
                results = {COLD: _shown(COLD, cold), RERUN: _shown(RERUN, watch(home, "demo"))}
                print_steps(cold)
                return results | (dict(_commands(home, replicas)) if commands else {})
    raise SystemExit("Every run asked the replicas something new. See what `tape.key` should leave out.")


def _commands(home: Home, replicas: Playing) -> Iterator[tuple[str, Watched]]:
    def run(label: str, *arguments: object) -> tuple[str, Watched]:
        return label, _shown(label, watch(home, *arguments))

    with Lake(home).connect() as con:
        (cvr,) = duck.row(con, "SELECT cvr FROM gold.company_pesticides ORDER BY allocated_rows DESC, cvr LIMIT 1")
        (field,) = duck.row(con, f"SELECT min(field_id) FROM silver.fields WHERE cvr = '{cvr}' AND year = {YEAR}")
        (zones,) = duck.row(con, "SELECT count(*) FROM silver.bnbo")
    with server("-c shared_preload_libraries=postgis-3") as postgres, postgres.copy() as database:
        yield run("upload, the first", "upload", "--database-url", database.url)
        yield run("report, the first", "report", "-o", site := home.path.with_name("site"), "--overwrite")
        replicas.drop_last("dai:status_bnbo", max(zones // 50, 1))
        yield run("run bnbo, with 2% of the zones gone", "run", "bnbo", "--force")
        yield run("upload after that", "upload", "--database-url", database.url)
    yield run("report after that", "report", "-o", site, "--overwrite")
    shutil.rmtree(site)
    yield run("sources", "sources")
    yield run("status", "status")
    yield run("sql, a sum over all fields", "sql", QUESTION)
    yield run("company", "company", cvr)
    yield run("near", "near", "9.32,56.18")
    yield run("diff of a company table", "diff", "gold.company_environment")
    yield run("diff of all fields", "diff", "gold.field_environment")
    yield run("trace of a field", "trace", "gold.field_environment", YEAR, field)
    yield run("trace of a profile", "trace", "gold.company_profiles", cvr, YEAR)
    yield run("maintain", "maintain")
    with TemporaryDirectory(dir=home.path) as out:
        yield run("export of all public tables", "export", "-o", Path(out, "all"))
        for kind in ("gpkg", "pmtiles"):
            year = "gold.field_environment", "--year", YEAR
            yield run(f"export of a year's fields, {kind}", "export", *year, "-o", Path(out, f"fields.{kind}"))
        yield run("export of the profiles, xlsx", "export", "gold.company_profiles", "-o", Path(out, "firms.xlsx"))


def _cpu(pid: int) -> float:
    return sum(psutil.Process(pid).cpu_times()[:2])


def _shown(label: str, run: Watched) -> Watched:
    if run.failure:
        raise SystemExit(f"{run.failure}\nFailed: {label}.")
    print(f"{label:40}{run.seconds:8.1f} s{run.cpu_seconds:8.1f} s of CPU{run.peak_mb:7,} MB", flush=True)
    return run


def print_steps(run: Watched) -> None:
    """Sources and analyses run side by side, so their times overlap, and include waiting for a core."""
    loaded = max(when for when, subject, _ in run.steps if subject not in ("gold", "upload"))
    began = next(when for when, _, doing in run.steps if doing.startswith("fetching"))
    print(f"Start-up {began:.1f} s, sources {loaded - began:.1f} s, gold after them {run.seconds - loaded:.1f} s")
    by_subject, spent = defaultdict(list), defaultdict[str, float](float)
    for when, subject, doing in run.steps:
        by_subject[subject].append((when, doing))
    for subject, steps in by_subject.items():
        for (start, doing), (end, _) in pairwise(steps):
            stage, _, rest = doing.partition(" ")
            spent[f"{stage} {rest.split()[0] if stage == 'building' else subject}"] += end - start
    for stage in ("fetching", "cleaning", "building"):
        longest = sorted((name for name in spent if name.startswith(stage)), key=spent.__getitem__, reverse=True)
        print(f"  {stage}:", ", ".join(f"{name.split()[1]} {spent[name]:.1f}" for name in longest[:LONGEST_STEPS]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--fields", type=int, default=61_800)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the replicas' answers, and the lake")
    parser.add_argument("--only-run", action="store_true", help="leave out the commands")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        measure((options.keep or Path(scratch)).resolve(), options.fields, options.seed, commands=not options.only_run)


if __name__ == "__main__":
    main()
