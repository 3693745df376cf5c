"""Builds a lake's site in the home. Each build regenerates only the data whose inputs have changed."""

import os
import posixpath
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from importlib import import_module
from importlib.metadata import distribution
from pathlib import Path
from pkgutil import iter_modules

import orjson
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from landbruget import datasets
from landbruget.export.delivery import Place, deliver
from landbruget.export.snapshot import open_snapshot
from landbruget.lake.lake import Lake
from landbruget.lake.stores import Folder
from landbruget.report import catalogue, pages
from landbruget.report.draft import files_in
from landbruget.report.options import Options
from landbruget.report.site import DIGESTS, Page, Site
from landbruget.runtime.files import atomic_write
from landbruget.runtime.slots import slot
from landbruget.schema import areas
from landbruget.schema.datasets import DEFAULT

HERE = Path(__file__).parent
FRONT_PAGE = "index.html"
LIBRARIES = {
    "libraries/maplibre-gl.js": ("maplibre", "maplibre/srcjs/maplibre-gl.js"),
    "libraries/maplibre-gl.css": ("maplibre", "maplibre/srcjs/maplibre-gl.css"),
    "libraries/chart.js": ("chartkick", "chartkick/django/static/chartkick/Chart.bundle.js"),
}
"""The scripts that draw maps and charts, each with the Python package that brings it and its place there."""
IMPORT = re.compile(r'^import [^;]*?"([./\w-]+\.js)";', re.MULTILINE)


@contextmanager
def build_site(lake: Lake, options: Options) -> Iterator[Site]:
    """Bring a lake's site up to date and yield it. Other builds wait until the block ends."""
    name = "report" if lake.name == DEFAULT else f"report-{lake.name}"
    with (
        lake.home.for_work() as work,
        slot(work.folder("locks"), name),
        open_snapshot(datasets.load(lake.name), lake) as snapshot,
    ):
        site = Site(snapshot, work.folder(name), options)
        found = _pages(lake.name)
        _replace_files(site, {**_assets(found), **dict(_documents(site, found))})
        yield site


def publish(site: Site, place: Place, *, overwrite: bool) -> None:
    """Copy the built site to a folder or bucket. A folder keeps the files that have the same size and time."""
    copy, kept = site.snapshot.scratch / "site", []
    for name in files_in(site.folder):
        source, target = site.folder / name, copy / name
        if source.name == DIGESTS:
            continue
        seen = source.stat()
        if isinstance(place, Folder) and _is_copy(place.path / name, seen):
            kept.append(name)
        else:
            target.parent.mkdir(parents=True, exist_ok=True)
            os.utime(shutil.copyfile(source, target), ns=(seen.st_atime_ns, seen.st_mtime_ns))
    deliver(copy, place, overwrite=overwrite, listed=[""], kept=kept)


def _is_copy(path: Path, original: os.stat_result) -> bool:
    try:
        seen = path.stat()
    except OSError:
        return False
    return (seen.st_size, seen.st_mtime_ns) == (original.st_size, original.st_mtime_ns)


def _pages(lake: str) -> dict[str, Page]:
    found = {
        module.name: import_module(f"{pages.__name__}.{module.name}").PAGE for module in iter_modules(pages.__path__)
    }
    return {name: page for name, page in sorted(found.items(), key=lambda pair: pair[1].position) if lake in page.lakes}


def _assets(found: dict[str, Page]) -> dict[str, bytes]:
    """Return the scripts, styles and pictures that the pages use, by their names in the site."""
    folders = [HERE / "static", *(HERE / "pages" / name for name in found)]
    own = (path for folder in folders for path in folder.iterdir() if path.suffix in (".js", ".css", ".svg"))
    return {
        **{path.relative_to(HERE).as_posix(): path.read_bytes() for path in own},
        **{
            name: Path(str(distribution(package).locate_file(file))).read_bytes()
            for name, (package, file) in LIBRARIES.items()
        },
    }


def _documents(site: Site, found: dict[str, Page]) -> Iterator[tuple[str, bytes]]:
    """Yield each page in each language, and the texts that its scripts read."""
    dataset, templates = site.snapshot.dataset, _templates()
    languages, front = catalogue.languages(dataset), next(iter(found))
    data = {name: page.prepare(site) for name, page in found.items()}
    files = {
        language: {name: f"{'index' if name == front else name}{f'.{language}' * bool(place)}.html" for name in found}
        for place, language in enumerate(languages)
    }
    about = _about(site)
    for language in languages:
        texts = catalogue.texts(language, dataset)
        scripted = {key: text for key, text in texts.items() if not key.startswith("methods.")}
        yield f"texts/{language}.js", b"export default " + orjson.dumps(scripted) + b";\n"
        for name in found:
            own = {path.name for path in (HERE / "pages" / name).iterdir()}
            script = f"pages/{name}/page.js" if "page.js" in own else "static/page.js"
            document = templates.get_template(f"pages/{name}/page.html" if "page.html" in own else "frame.html").render(
                name=name,
                pages=found,
                files=files,
                language=language,
                texts=texts,
                own=own,
                modules=[*_imported(script), f"texts/{language}.js"],
                policy=site.options.policy,
                site={**about, "files": files[language]},
                data=data[name],
            )
            yield files[language][name], document.encode()


def _about(site: Site) -> dict[str, object]:
    """Return what every page knows about the site."""
    snapshot = site.snapshot
    versions = [version for table in snapshot.tables for version in snapshot.versions(table)]
    return {
        "lake": snapshot.lake.name,
        "synthetic": snapshot.lake.home.synthetic,
        "built": datetime.now(UTC).replace(microsecond=0),
        "snapshot": snapshot.state.snapshot,
        "limited_to": areas.names(area for version in versions for area in version.areas),
        "publishers": {source.name: source.publisher for source in snapshot.dataset.sources},
        "addresses": site.options.addresses,
    }


def _imported(script: str) -> list[str]:
    """Return a script and all that it imports. A page names them all, so that the browser asks for them at once."""
    found = [script]
    for name in found:  # which grows
        for relative in IMPORT.findall((HERE / name).read_text(encoding="utf-8")):
            if (other := posixpath.normpath(posixpath.join(name, "..", relative))) not in found:
                found.append(other)
    return found


def _replace_files(site: Site, files: dict[str, bytes]) -> None:
    """Write the files, and delete what an earlier build left."""
    for name, content in files.items():
        if (site.folder / name).is_file() and (site.folder / name).read_bytes() == content:
            continue
        (site.folder / name).parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(site.folder / name) as temporary:
            temporary.write_bytes(content)
    for folder in site.folder.glob("data/*"):
        if folder.name not in site.rebuilt:
            shutil.rmtree(folder)
    for pattern in ("*.html", "static/*", "pages/*/*"):
        for path in site.folder.glob(pattern):
            if path.relative_to(site.folder).as_posix() not in files:
                path.unlink()


def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(HERE), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.policies["json.dumps_function"] = lambda value, **_: orjson.dumps(value).decode()
    return templates
