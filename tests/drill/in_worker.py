"""`python -m tests.drill.in_worker fetch|clean SOURCE ARGUMENTS`: the command, with that one step in a worker process.

The drill's world is so small that no clean is long enough to get a process, and whether a fetch does depends on timing.
"""

import sys

from cli.main import main
from tasks.support import processes

step, source = sys.argv.pop(1), sys.argv.pop(1)
chosen = {"fetch": processes._fetch, "clean": processes._clean}[step]


def run(job, *, is_long):
    return processes.run_in_process(job) if job.func is chosen and source in job.args else job()


processes._run = run
main()
