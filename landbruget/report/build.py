"""Builds the site in the home. Each build regenerates only the data whose inputs have changed."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

import orjson
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from landbruget import datasets
from landbruget.export.delivery import Place, deliver
from landbruget.export.snapshot import open_snapshot
from landbruget.lake.lake import Lake
from landbruget.report import pages
from landbruget.report.site import Page, Site
from landbruget.runtime.files import atomic_write
from landbruget.runtime.home import Home
from landbruget.runtime.slots import slot

HERE = Path(__file__).parent
FRONT_PAGE = "index.html"
# The map library starts its workers from a blob, and its stylesheet holds its icons.
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' data:; "
    "worker-src blob:; base-uri 'none'; form-action 'none'"
)


@contextmanager
def build_site(home: Home, year: int | None = None) -> Iterator[Site]:
    """Bring the site up to date with the lakes and yield it. Other builds wait until the block ends."""
    with (
        home.for_work() as work,
        slot(work.folder("locks"), "report"),
        open_snapshot(datasets.load(), Lake(home)) as denmark,
    ):
        site = Site(denmark, work.folder("report"), year)
        _write(site)
        yield site


def publish(site: Site, place: Place, *, overwrite: bool) -> None:
    """Copy the built site to a folder or bucket."""
    copy = shutil.copytree(site.folder, site.denmark.scratch / "site", copy_function=shutil.copyfile)
    deliver(copy, place, overwrite=overwrite, listed=[""])


def _write(site: Site) -> None:
    found: dict[str, Page] = {
        module.name: import_module(f"{pages.__name__}.{module.name}").PAGE for module in iter_modules(pages.__path__)
    }
    names = sorted(found, key=lambda name: found[name].position)
    files = {name: FRONT_PAGE if name == names[0] else f"{name}.html" for name in names}
    frame = {
        "menu": [(name, found[name].title, files[name]) for name in names],
        "synthetic": site.denmark.lake.home.synthetic,
        "built": datetime.now(UTC),
        "policy": POLICY,
    }
    templates, texts = _templates(), {}
    for name in names:
        assets = {path.name for path in (HERE / "pages" / name).iterdir()}
        own = {"name": name, "title": found[name].title, "assets": assets, "attribution": None, "data": None}
        template = templates.get_template(f"pages/{name}/page.html")
        texts[files[name]] = template.render({**frame, **own, **found[name].prepare(site)}).encode()
    for path in HERE.rglob("*"):
        if path.suffix in (".js", ".css", ".svg"):
            texts[path.relative_to(HERE).as_posix()] = path.read_bytes()
    for name, text in texts.items():
        (site.folder / name).parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(site.folder / name) as temporary:
            temporary.write_bytes(text)
    for folder in site.folder.glob("data/*"):
        if folder.name not in site.rebuilt:
            shutil.rmtree(folder)


def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(HERE), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.policies["json.dumps_function"] = lambda value, **_: orjson.dumps(value).decode()
    templates.filters["count"] = lambda number: "–" if number is None else f"{number:,}"
    templates.filters["day"] = lambda moment: f"{moment.day} {moment:%b %Y}"
    return templates
