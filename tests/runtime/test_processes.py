import os
import signal
import subprocess
import sys
from functools import partial

import psutil
import pytest

from landbruget.lake.gates import GatesFailed
from landbruget.runtime import progress
from landbruget.runtime.errors import LandbrugetError
from landbruget.runtime.processes import run_in_process
from landbruget.schema.results import Outcome, StepResult
from tests.support.commands import eventually

ORPHANS = """
from functools import partial
from landbruget.runtime.processes import run_in_process
run_in_process(partial(exec, "import os, sys, time; print(os.getpid(), flush=True); time.sleep(300)"))"""


def test_the_result_and_the_progress_come_back_and_printing_disturbs_neither():
    heard = []
    assert run_in_process(os.getppid) == os.getpid()
    code = (
        "from landbruget.runtime import progress; print('noise', flush=True); progress.advance('chr', 'fetching', 1, 2)"
    )
    with progress.listening(lambda *said: heard.append(said)):
        assert run_in_process(partial(exec, code)) is None
    assert heard == [("chr", "fetching", 1, 2)]


def test_a_failed_gate_comes_back_with_its_report():
    report = StepResult("silver.herds", Outcome.FAILED, why="too few")
    with pytest.raises(GatesFailed) as raised:
        run_in_process(partial(exec, "raise error", {"error": GatesFailed(report)}))
    assert (raised.value.report, str(raised.value)) == (report, "silver.herds: too few")


def test_a_killed_process_is_an_error_that_is_worth_a_retry():
    with pytest.raises(LandbrugetError, match="ended with code -9") as raised:
        run_in_process(partial(signal.raise_signal, signal.SIGKILL))
    assert raised.value.retryable


def test_the_process_ends_with_a_killed_parent():
    with subprocess.Popen([sys.executable, "-c", ORPHANS], stderr=subprocess.PIPE) as parent:
        child = psutil.Process(int(parent.stderr.readline()))
        parent.kill()
    eventually(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)
