"""What the pool promises, shown with functions of the standard library as tasks."""

import os
import subprocess
import sys

import psutil
import pytest

from etl.errors import EtlError
from etl.workers import Workers


def test_every_result_arrives_and_tasks_are_taken_as_needed():
    tasks = iter([3, 0, 2, 1])
    with Workers(2) as workers:
        results = workers.start(range, tasks)
        assert next(tasks) == 2
        assert sorted(results) == [0, 0, 1, 2]


def test_a_worker_that_dies_is_a_clear_error():
    with Workers(1) as workers, pytest.raises(EtlError, match="--workers 1"):
        list(workers.start(os._exit, [1]))


def test_a_script_runs_once_and_its_workers_end_when_it_is_killed(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "from etl.workers import Workers\n"
        "with Workers(1) as workers:\n"
        "    print(list(workers.start(range, [2])), flush=True)\n"
        "    input()\n"
    )
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, script], stdin=pipe, stdout=pipe, stderr=pipe) as run:
        assert run.stdout.readline().strip() == b"[0, 1]"
        assert len(psutil.Process(run.pid).children(recursive=True)) == 1
        run.kill()
        # The worker shares stderr, which therefore ends only when the worker does.
        assert run.communicate(timeout=60) == (b"", b"")
