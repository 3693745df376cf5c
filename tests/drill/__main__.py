"""`python -m tests.drill --runs 40 --seed N`: the demo, each time with one random fault."""

import argparse
import shutil
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.drill.drawing import draw, run
from tests.drill.stage import Stage


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.drill", description=__doc__)
    parser.add_argument("--runs", type=int, default=40, help="every eleven trials have each kind of fault once")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--trial", type=int, nargs="+", metavar="N", help="run only these trials of the seed")
    parser.add_argument("--jobs", type=int, default=1, help="trials side by side")
    parser.add_argument("--list", action="store_true", help="only show the trials")
    parser.add_argument("--folder", type=Path, help="keeps the undisturbed runs for next time, and failed trials")
    options = parser.parse_args()
    plans = [draw(options.seed, number) for number in options.trial or range(1, options.runs + 1)]
    if options.list:
        print(*plans, sep="\n")
        return 0
    stage = Stage((options.folder or Path(tempfile.mkdtemp(prefix="landbruget-drill-"))).resolve())

    def passes(plan):
        began = time.monotonic()
        try:
            verdict, passed = f"ok: {run(stage, plan)}", True
        except Exception as error:
            verdict, passed = "\n    ".join([f"FAILED: {error!r}", *getattr(error, "__notes__", ())]), False
        print(f"{plan} [{time.monotonic() - began:.0f} s] {verdict}", flush=True)
        return passed

    assert stage.second
    with ThreadPoolExecutor(options.jobs) as pool:
        passed = sum(pool.map(passes, plans))
    print(f"{passed} of {len(plans)} trials passed with seed {options.seed}.")
    if passed == len(plans) and not options.folder:
        shutil.rmtree(stage.folder)
    return passed < len(plans)


sys.exit(main())
