"""Feeds a reader damaged input. It must give a clear error or a right answer, quickly and in little memory.

python -m tests.fuzz.run gml --seconds 600
"""

import argparse
import faulthandler
import os
import random
import resource
import tempfile
import time
import traceback
from collections import Counter
from itertools import count
from pathlib import Path

from landbruget.runtime.errors import LandbrugetError

TARGETS = ("gml", "json_maps", "wkb", "xlsx", "csv_tables", "rds", "documents")
MAX_CPU_SECONDS = 5
MAX_PEAK_MB = 1000
HANG_SECONDS = 300


def case(target, seed, number):
    """The input, and a call that checks it and tells whether a second reader could confirm the answer."""
    # Imported late, since Numba reads its settings on import.
    from tests.fuzz import documents, maps, tables

    (make,) = (
        getattr(module, target) for module in (documents, maps, tables) if callable(getattr(module, target, None))
    )
    return make(random.Random(f"{target} {seed} {number}"))


def outcome(check):
    try:
        return "confirmed" if check() else "read"
    except LandbrugetError:
        return "refused"


def fuzz(target, seed, first, seconds, folder):
    tally, faults, end = Counter(), Counter(), time.process_time() + seconds
    for number in count(first):
        body, check = case(target, seed, number)
        (folder / f"{target}-last").write_text(f"{number}\n")  # which tells the case after a crash or a hang
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
        start, peak = time.process_time(), _peak_mb()
        try:
            result = outcome(check)
            assert not tally[result] or time.process_time() - start < MAX_CPU_SECONDS, "slow"  # The first compiles.
            assert _peak_mb() <= max(peak, MAX_PEAK_MB), "memory"
        except Exception as error:
            ours = [
                frame for frame in traceback.extract_tb(error.__traceback__) if "site-packages" not in frame.filename
            ]
            result, kind = "faulty", f"{type(error).__name__} at {Path(ours[-1].filename).name}:{ours[-1].lineno}"
            faults[kind] += 1
            if faults[kind] <= 3:
                (folder / f"{target}-{seed}-{number}").write_bytes(body)
                print(f"case {number}: {kind}: {str(error)[:200]!r}", flush=True)
        tally[result] += 1
        if time.process_time() > end:
            break
    return tally, faults


def _peak_mb():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--seconds", type=float, default=600, help="of processor time")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--first", type=int, default=0, help="with --seconds 0, the one case to run")
    parser.add_argument("--folder", type=Path, default=Path(tempfile.gettempdir()) / "landbruget-fuzz")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    # Numba's cache does not know whether what it holds checks bounds.
    os.environ.update(NUMBA_BOUNDSCHECK="1", NUMBA_CACHE_DIR=str(options.folder / "numba"))
    faulthandler.enable()
    case(options.target, options.seed, 0)

    wall, cpu = time.monotonic(), time.process_time()
    tally, faults = fuzz(options.target, options.seed, options.first, options.seconds, options.folder)
    wall, cpu = time.monotonic() - wall, time.process_time() - cpu
    print(
        f"{options.target}: {tally.total():,} cases in {wall:.0f} s, {cpu:.0f} s of CPU, {_peak_mb()} MB: {dict(tally)}"
    )
    if faults:
        raise SystemExit(f"{dict(faults)}. Examples are in {options.folder}.")


if __name__ == "__main__":
    main()
