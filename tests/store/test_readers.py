"""While a write is under way, or after it was cut off, readers have the last finished state."""

import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

import anyio
import duckdb
import pytest

import etl
from etl.engine import reading, updates
from etl.mcp_server.server import build
from etl.store import finished, writing
from etl.store import reading as store_reading
from etl.store.paths import locate
from tests.store.test_faults import EXAMPLES, facts
from tests.transcripts import Transcript

# Saves its progress at every chance, and stands still once it has derived its sessions.
HALTING = """
import signal, sys, etl
from etl.engine import updates
from etl.store import finished, writing
signal.signal(signal.SIGINT, signal.default_int_handler)  # A job in the background inherits that it is ignored.
writing.SAVE_SECONDS = finished.SHORT_WRITE_SECONDS = 0
updates.refresh_projects = lambda *_, **__: (print(flush=True), sys.stdin.read())
"""


@contextmanager
def halted(call):
    """Another process in the middle of this call. It is killed when the block ends."""
    with subprocess.Popen([sys.executable, "-c", HALTING + call], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as run:
        try:
            assert run.stdout.readline()
            yield run
        finally:
            run.kill()


def copies(db):
    return [file.name for file in locate(db).side.glob("*.duckdb*")]


@pytest.fixture
def news(tmp_path):
    session = Transcript("new")
    session.prompt("Count the zeppelins")
    session.bash("ls hangar")
    return session.save(tmp_path / "news")


def test_readers_answer_during_a_run_and_after_its_kill(cli, own_example_db, news, config_file, monkeypatch, caplog):
    db, before = own_example_db, facts(own_example_db)
    cost = cli("cost", "--json", "--db", db).stdout
    with halted(f"etl.run({str(news)!r}, {str(db)!r})"):
        assert facts(db) == before
        with monkeypatch.context() as patch:  # Each of these would have the reader bring the store up to date.
            config_file.write_text("[prices.models]\nother = { input = 1, output = 2 }")
            patch.setattr(reading, "builtin_fingerprint", lambda: "newer")
            assert cli("cost", "--json", "--db", db).stdout == cost
            config_file.unlink()
        assert "a run is upgrading" in caplog.text
    assert facts(db) == before
    assert etl.run(news, db).files_read == 0
    assert set(facts(db)) > set(before)
    assert copies(db) == []


@pytest.mark.slow
def test_the_first_run_says_so_and_keeps_its_progress(cli, example_db, tmp_path, caplog):
    db = tmp_path / "facts.duckdb"
    with halted(f"etl.run({str(EXAMPLES)!r}, {str(db)!r})"):
        assert "no finished state yet" in cli("recall", "tests", "--db", db, code=1).output
    assert etl.status(db)["totals"]["sessions"] == etl.status(example_db)["totals"]["sessions"]
    assert "cut off" in caplog.text
    assert etl.run(EXAMPLES, db).files_read == 0
    assert facts(db) == facts(example_db)


def test_a_write_copies_the_store_only_for_a_reader_and_leaves_no_copy(own_example_db, monkeypatch):
    db, before = own_example_db, facts(own_example_db)
    monkeypatch.setattr(finished, "SHORT_WRITE_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt), updates.updating(db) as change:
        change.con.execute("delete from archived.prices")
        assert copies(db) == []
        assert facts(db) == before
        assert "finished.duckdb" in copies(db)
        with pytest.raises(subprocess.CalledProcessError):  # Copying has not released the file's lock.
            subprocess.run([sys.executable, "-c", f"import duckdb; duckdb.connect({str(db)!r})"], check=True)
        raise KeyboardInterrupt
    assert copies(db) == []


def test_a_failed_run_keeps_what_it_read_and_readers_the_state_before(own_example_db, news, monkeypatch):
    db, before = own_example_db, facts(own_example_db)
    monkeypatch.setattr(updates, "refresh_sessions", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        etl.run(news, db)
    assert facts(db) == before
    with duckdb.connect(db, read_only=True) as con:
        assert con.sql("from archived.messages where text = 'Count the zeppelins'").fetchall()


def test_forget_finds_what_a_failed_run_had_stored(own_example_db, news, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(updates, "refresh_sessions", lambda *_: 1 / 0)
        etl.run(news, own_example_db)
    assert [one.session_id for one in etl.forget(matching="zeppelins", dry_run=True, db=own_example_db).sessions] == [
        "new"
    ]


def test_on_a_disk_that_is_nearly_full_the_write_gets_the_room(own_example_db, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _, real=shutil.disk_usage: real(".")._replace(free=1000))
    monkeypatch.setattr(writing, "SAVE_SECONDS", 0)
    monkeypatch.setattr(store_reading, "WRITER_WAIT_SECONDS", 0.1)
    paths = locate(own_example_db)
    with writing.locked(paths), writing.writing(paths) as (_, save_progress):
        save_progress()
        assert copies(paths.db) == []
        with pytest.raises(etl.EtlError, match="try again"):
            etl.connect(paths.db)


def test_an_agents_note_that_waits_holds_up_no_other_tool(own_example_db):
    server, answers = build(own_example_db), []

    async def call(name, **arguments):
        await server.call_tool(name, arguments)
        answers.append(name)

    async def both():
        async with anyio.create_task_group() as tasks:
            with writing.locked(locate(own_example_db)):
                tasks.start_soon(lambda: call("store", text="Zeppelins are moored in the east hangar."))
                await anyio.wait_all_tasks_blocked()
                await call("sql", query="select 1")

    anyio.run(both)
    assert answers == ["sql", "store"]


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_forgetting_that_is_cut_off_leaves_no_copy_of_what_it_forgot(own_example_db, news, ending, caplog):
    db = own_example_db
    etl.run(news, db)
    with halted(f"etl.forget(session='new', db={str(db)!r})") as run:
        assert etl.search("zeppelins", db=db)
        run.send_signal(ending)
        run.wait()
    # Either nothing was forgotten, or the copy has gone.
    assert bool(etl.search("zeppelins", db=db)) == bool(copies(db))
    assert copies(db) or "cut off" in caplog.text
    etl.forget(matching="zeppelins", db=db)
    assert copies(db) == []
    assert not [file for file in db.parent.rglob("*") if file.is_file() and b"zeppelins" in file.read_bytes()]
