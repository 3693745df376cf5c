"""The two steps of an air-quality run. R2's keys come from the worker's environment, and are no parameter."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from prefect.logging import get_run_logger

from landbruget.air_quality import jobs, pipeline
from landbruget.air_quality.jobs import Job
from landbruget.air_quality.moepp.windows import LOG
from landbruget.demo.replicas import mirror_url
from landbruget.engine.fetch import Fetched
from landbruget.runtime.home import Home
from landbruget.schema.results import StepResult
from tasks.support.context import SOURCE_URL
from tasks.support.step import guarded, step


@step("fetch moepp")
def download(job: Job) -> Fetched:
    home, url = Home.locate(), SOURCE_URL.get()
    with guarded({"url": url, **_secrets(job)}), _logged():
        mirror = mirror_url(home) if home.synthetic and not job.replay else None
        return pipeline.download(job, pipeline.lake_for(job, home), url, mirror)


@step("clean, build gold and publish")
def publish(job: Job, runs: Sequence[str]) -> list[StepResult]:
    with guarded(_secrets(job)):
        return pipeline.publish(job, pipeline.lake_for(job, Home.locate()), runs)


def _secrets(job: Job) -> dict[str, str]:
    return {"secret": jobs.variable("MOEPP_R2_SECRET")} if job.to_r2 else {}


class _Forward(logging.Handler):
    """Requests are made in threads that do not know their run."""

    def __init__(self) -> None:
        super().__init__()
        self._run = get_run_logger()

    def emit(self, record: logging.LogRecord) -> None:
        self._run.log(max(record.levelno, logging.INFO), "%s", record.getMessage())


@contextmanager
def _logged() -> Iterator[None]:
    LOG.addHandler(handler := _Forward())
    try:
        yield
    finally:
        LOG.removeHandler(handler)
