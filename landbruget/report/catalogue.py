"""Reads the site's texts. Each language has one catalogue, which is the folder `texts/<language>/`."""

from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from landbruget.denmark.gold.companies.topics import TOPICS
from landbruget.schema.datasets import DEFAULT, Dataset

FOLDER = Path(__file__).with_name("texts")
LANGUAGES = ("da", "en")
ENGLISH = "en"


def languages(dataset: Dataset) -> tuple[str, ...]:
    """Return the languages of a dataset's site. The first is that of `index.html`."""
    return LANGUAGES if dataset.name == DEFAULT else (ENGLISH,)


def own_texts(language: str, dataset: Dataset) -> dict[str, str]:
    """Return a language's texts by dotted key. English names figures and sources as their declarations do."""
    declared = {
        "figures": {figure.name: figure.label for topic in TOPICS for figure in topic.figures},
        "sections": {topic.section: topic.section for topic in TOPICS},
        "sources": {source.name: source.title for source in dataset.sources},
    }
    return dict(_flat(declared if language == ENGLISH else {})) | _written(language)


def texts(language: str, dataset: Dataset) -> dict[str, str]:
    """Return the texts to show. One that is not translated, such as that of an added source, is shown in English."""
    return own_texts(ENGLISH, dataset) | own_texts(language, dataset)


@cache
def _written(language: str) -> dict[str, str]:
    # This loader reads every value as text, so that `no` stays a word.
    files = (yaml.load(path.read_bytes(), yaml.CBaseLoader) for path in sorted((FOLDER / language).glob("*.yaml")))
    return {key: text for tree in files for key, text in _flat(tree)}


def _flat(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in tree.items():
        yield from _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]
