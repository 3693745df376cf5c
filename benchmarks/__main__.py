"""Every stage and command at 1%, 10% and 100% of Denmark, beside the peers, and how the figures meet the goals.

    python -m benchmarks --seed N [--percent 1 10 100] [--parts whole peers fixed] [--keep FOLDER] [--real FOLDER]

`whole` and `peers` are run at each size, and `fixed` once. Each part of them is also a command of its own.
"""

import argparse
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import whole
from landbruget.demo.size import NATIONAL_FIELDS

PARTS = ("whole", "peers", "fixed")
PEERS = ("overlay", "field_tables", "overlay_command", "pages", "proximity", "cells", "upload")
FIXED = ("wfs --cap 2000", "wfs", "workbook", "area", "air", "crawl", "charities")
MAX_MB, MAX_GROWTH, MAX_RERUN_SHARE = 4096, 11, 0.05


def run(name: str, *arguments: object) -> bool:
    command = [*name.split(), *map(str, arguments)]
    print(f"\n## {' '.join(command)}", flush=True)
    return not subprocess.call([sys.executable, "-m", f"benchmarks.{command[0]}", *command[1:]])


def compare(sizes: dict[int, whole.Results]) -> None:
    print("\n| Seconds |", *(f"{percent}% |" for percent in sizes), "MB at the largest |")
    print("|---|" + "--:|" * (len(sizes) + 1))
    for label, largest in sizes[max(sizes)].items():
        print(f"| {label} |", *(f"{each[label].seconds:.1f} |" for each in sizes.values()), f"{largest.peak_mb:,} |")
    if national := sizes.get(100):
        cold = national[whole.COLD]
        print(f"\nPeak memory {cold.peak_mb:,} MB, of {MAX_MB:,} allowed")
        print(f"A rerun takes {national[whole.RERUN].seconds / cold.seconds:.1%}, of {MAX_RERUN_SHARE:.0%} allowed")
        if tenth := sizes.get(10):
            print(f"{cold.seconds / tenth[whole.COLD].seconds:.1f} times the 10% run, of {MAX_GROWTH} allowed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seed", type=int, required=True, help="one that nothing has been tuned to")
    parser.add_argument("--percent", type=int, nargs="+", default=[1, 10, 100])
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the replicas' answers: 20 GB at 100%%")
    parser.add_argument("--real", type=Path, metavar="FOLDER", help="GeoJSON files of real outlines")
    options = parser.parse_args()
    sizes, passed = dict[int, whole.Results](), list[bool]()
    with TemporaryDirectory() as scratch:
        for percent in options.percent:
            fields = NATIONAL_FIELDS * percent // 100
            if "whole" in options.parts:
                sizes[percent] = whole.measure((options.keep or Path(scratch)).resolve(), fields, options.seed)
            if "peers" in options.parts:
                passed += [run(name, "--fields", fields, "--seed", options.seed) for name in PEERS]
    if "fixed" in options.parts:
        passed.append(run("hard_shapes", "--seed", options.seed, *(["--real", options.real] if options.real else [])))
        passed += map(run, FIXED)
    if sizes:
        compare(sizes)
    if not all(passed):
        sys.exit(f"{passed.count(False)} of the benchmarks failed.")


if __name__ == "__main__":
    main()
