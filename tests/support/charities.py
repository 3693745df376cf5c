"""The charity pipeline's stages in a row, against the replicas and without Prefect."""

from landbruget.charities import collecting, narrating
from landbruget.charities.eins import read_list
from landbruget.charities.narratives.writing import Endpoint
from landbruget.charities.sources import SOURCES
from landbruget.demo import API_KEY, MODEL_URL
from landbruget.demo.replicas import prepare_home
from landbruget.demo.sources.charities import listing
from landbruget.lake.lake import Lake
from landbruget.runtime.home import Home

MODEL = Endpoint(MODEL_URL, "demo-model", API_KEY)


def listed_lake(folder, world):
    lake = Lake(Home(folder / "home"), "charities")
    prepare_home(lake.home)
    collecting.enrol(lake, read_list(listing(world), "demo.txt"))
    return lake


def crawl(lake, replicas, *names, eins=None, force=False):
    options = {"secrets": {"api_key": API_KEY}, "mirror": replicas.url, "force": force}
    return [r for name in names or [s.name for s in SOURCES] for r in collecting.crawl(lake, name, eins, **options)]


def narrate(lake, replicas, *kinds, model=MODEL, eins=None, **options):
    kinds = kinds or ("baseline", "rich")
    return [r for kind in kinds for r in narrating.narrate(lake, kind, eins, model, mirror=replicas.url, **options)]
