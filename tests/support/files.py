"""Files dropped into a lake, without Prefect."""

from pathlib import PurePosixPath

from landbruget.denmark import DENMARK
from landbruget.engine.drive.classify import take
from landbruget.engine.spreadsheets.intake import IncomingFile

C = "12345674"
NO_YEAR = "CVR;EAEller Alternativ Type;Areal"
CROPS = f"PROD_AAR;{NO_YEAR}"
DOCKING = "dikonoegle;chrnr;dato_kontrol;resultat_samlet_pr_diko_opgave"


def table(*lines):
    return "\n".join(lines)


def cells(text):
    return [line.split(";") for line in text.splitlines()]


def drop(lake, files, **options):
    """`files` are bytes or text by their path in the shared folder. Gives the reports by file name."""
    folder, dropped = lake.home.path.with_name("dropped"), []
    folder.mkdir(exist_ok=True)
    for number, (path, content) in enumerate(files.items()):
        (folder / str(number)).write_bytes(content.encode() if isinstance(content, str) else content)
        dropped.append(IncomingFile(path, PurePosixPath(path).name, folder / str(number), path.rpartition("/")[0]))
    return {report.partition: report for each in take(DENMARK, lake, dropped, **options).values() for report in each}
