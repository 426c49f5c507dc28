"""Under a memory limit a command finishes, or says what to do."""

import os
import subprocess
import sys

import duckdb
import pytest

import etl
from etl import memory, workers
from etl.engine import sessions
from tests.store.test_faults import ETL, EXAMPLES, facts

MB = memory.MB
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces ulimit -v")


def limited(kilobytes, *command):
    shell = ["sh", "-c", f'ulimit -v {kilobytes}; exec "$@"', "sh"]
    return subprocess.run([*shell, *command], capture_output=True, text=True)


@on_linux
@pytest.mark.slow
def test_runs_and_reports_finish_in_the_address_space_that_is_advised(example_db, tmp_path):
    db = tmp_path / "facts.duckdb"
    from_python = [sys.executable, "-c", "import etl, sys; etl.run(*sys.argv[1:], workers=2)", EXAMPLES, db]
    for command in (from_python, [*ETL, "--db", db, "report"], [*ETL, "--db", db, "export", "facts", "--out", "out"]):
        ended = limited(1_500_000, *command)
        assert ended.returncode == 0, ended.stderr
    assert facts(db) == facts(example_db)


@on_linux
@pytest.mark.parametrize(("kilobytes", "command"), [(100_000, ["cost"]), (700_000, ["run", EXAMPLES])])
def test_a_limit_that_is_too_small_gets_one_line(kilobytes, command):
    ended = limited(kilobytes, *ETL, *command)
    assert ended.returncode == 1
    [line] = ended.stderr.splitlines()
    assert "not enough memory: ulimit" in line and "Raise it to 1,500 MB" in line


@pytest.mark.parametrize(
    "error",
    [
        MemoryError(),
        duckdb.OutOfMemoryException("Out of Memory Error: failed to allocate\nPossible solutions:"),
        ImportError("libopenblas.so: failed to map segment from shared object"),
        RuntimeError("can't start new thread"),
    ],
)
def test_each_way_of_running_out_is_told_alike(cli, monkeypatch, error):
    def status(db):
        raise error

    monkeypatch.setattr(etl, "status", status, raising=False)
    assert cli("status", code=1).stderr == f"Error: {memory.shortage()}\n"


def test_a_built_in_rule_that_runs_out_is_not_blamed(tmp_path, monkeypatch):
    def evaluate(*_):
        raise MemoryError

    monkeypatch.setattr(sessions, "evaluate", evaluate)
    with pytest.raises(etl.EtlError, match=r"^not enough memory"):
        etl.run(next(EXAMPLES.rglob("*.jsonl")), tmp_path / "facts.duckdb")


def test_the_limits_of_a_container_are_found_in_either_version(tmp_path):
    files = {"a/b/memory.max": "max", "a/memory.max": "7", "memory/memory.limit_in_bytes": "9", "c/memory.max": "1"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert memory.group_limits("0::/a/b\n", tmp_path) == [7]
    assert memory.group_limits("4:memory:/docker/unseen\n3:cpu:/c\n", tmp_path) == [9]


def test_many_cores_start_no_more_than_fits(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(memory, "process_limit", lambda: None)
    monkeypatch.setattr(memory, "shared_limit", lambda: 1500 * MB)
    assert workers.core_count() == 2
    assert memory.duckdb_settings() == {"memory_limit": "600MB", "threads": "3"}
    monkeypatch.setattr(memory, "shared_limit", lambda: 300 * MB)
    with pytest.raises(etl.EtlError, match=r"has 300 MB\. Give it 1,500 MB"):
        etl.run(EXAMPLES)
