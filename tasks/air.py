"""The two steps of an air-quality run. R2's keys come from the worker's environment, and are no parameter."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from prefect.logging import get_run_logger

from landbruget.air_quality import jobs, pipeline
from landbruget.air_quality.jobs import Job
from landbruget.air_quality.moepp.windows import LOG
from landbruget.engine.fetch import Fetched
from landbruget.lake.lake import Lake
from landbruget.runtime.home import Home
from landbruget.schema.results import StepResult
from tasks.enrich import build_as_task
from tasks.support.context import replicas_url, source_url
from tasks.support.step import hide, step


@step("fetch moepp")
def download(job: Job) -> Fetched:
    """Download the measurements that are due into bronze."""
    with _logged():
        return pipeline.download(job, _lake(job), source_url(), None if job.replay else replicas_url())


@step("clean, build gold and publish")
def publish(job: Job, runs: Sequence[str]) -> list[StepResult]:
    """Clean these bronze runs and build gold, in one commit."""
    return pipeline.publish(job, _lake(job), runs, build_as_task)


def _lake(job: Job) -> Lake:
    if job.to_r2:
        hide({"secret": jobs.variable("MOEPP_R2_SECRET")})
    return pipeline.lake_for(job, Home.locate())


class _Forward(logging.Handler):
    """Sends records to the run's log, also from the threads that make requests, which do not know their run."""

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
