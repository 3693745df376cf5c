"""The report and the exports on a national lake: time, peak memory and size, and how soon a phone shows the pages."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks import phone
from benchmarks.national_gold import fill
from landbruget.runtime.home import Home

COMMAND = str(Path(sys.executable).with_name("landbruget"))


def measure(label: str, out: Path, *arguments: str) -> None:
    began = time.monotonic()
    process = subprocess.Popen([COMMAND, *arguments, "-o", out], stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    assert status == 0, f"{label} failed"
    seconds, sizes = time.monotonic() - began, [path.stat().st_size for path in out.rglob("*") if path.is_file()]
    print(
        f"{label:28} {seconds:6.1f} s {used.ru_utime + used.ru_stime:6.1f} s of CPU "
        f"{used.ru_maxrss / 1024:6.0f} MB peak {sum(sizes) / 1e6:6.0f} MB in {len(sizes):,} files",
        flush=True,
    )
    shutil.rmtree(out)


def browse() -> None:
    with subprocess.Popen([COMMAND, "report", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            phone.browse(server.stdout.readline().strip())
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fields", type=int, default=618_000)
    parser.add_argument("--firms", type=int, default=61_000)
    parser.add_argument("--formats", nargs="*", default=["parquet", "gpkg", "csv", "xlsx", "pmtiles", "json"])
    parser.add_argument("--keep", type=Path, help="Make the home in this folder, and keep it.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        home, out = Home(options.keep or Path(folder) / "home"), Path(folder) / "out"
        os.environ["LANDBRUGET_HOME"] = str(home.path)
        # In a process of its own, since a child's peak memory starts at its parent's.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(fill, home, options.fields, options.firms).result()
        measure("report", out, "report")
        measure("report, lake unchanged", out, "report")
        browse()
        for form in options.formats:
            measure(f"export as {form}", out, "export", "--format", form, *["field_environment"] * (form != "json"))


if __name__ == "__main__":
    main()
