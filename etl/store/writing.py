"""One writer at a time: in place, or on a copy that is swapped in when a reader holds the file."""

import logging
import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection
from filelock import FileLock, Timeout

from etl import memory
from etl.errors import EtlError
from etl.store.finished import Copier, discard_copy, is_finished
from etl.store.migrations import format_of, migrate
from etl.store.opening import Busy, Held, attach, exists, explained, in_memory
from etl.store.paths import StorePaths
from etl.store.scrubbing import has_remains

RUN_WAIT_SECONDS = 1800.0
QUIET_WAIT_SECONDS = 2.0
HOLDER_WAIT_SECONDS = 20.0
SAVE_SECONDS = 60.0
MEMORY_LIMIT = memory.share(1 / 3, 500 * memory.MB)
SPARING_LIMIT = memory.share(1 / 3, 280 * memory.MB)


@contextmanager
def locked(paths: StorePaths, *, waits: bool = True) -> Iterator[None]:
    """The writers' lock. Every file made under it is private to the user."""
    lock = FileLock(paths.make_side() / "lock", mode=0o600)
    try:
        try:
            lock.acquire(timeout=QUIET_WAIT_SECONDS if waits else 0)
        except Timeout:
            if not waits:
                raise
            logging.getLogger("etl").warning("Waiting for another etl command to finish writing %s", paths.db)
            lock.acquire(timeout=RUN_WAIT_SECONDS)
    except Timeout as error:
        raise Busy(f"another etl command is still writing {paths.db}; try again when it has ended") from error
    except OSError as error:
        raise EtlError(f"cannot write in {paths.side}: {error.strerror}; choose another store with --db") from error
    mask = os.umask(0o077)
    try:
        _finish_swap(paths)
        yield
    finally:
        os.umask(mask)
        lock.release()


def wait_for_writers(paths: StorePaths) -> None:
    if paths.side.is_dir():
        with locked(paths):
            pass


@contextmanager
def writing(paths: StorePaths) -> Iterator[tuple[DuckDBPyConnection, Callable[[], None]]]:
    """The store, migrated, for a holder of the lock. What was not committed when the block ends is dropped.

    A kill drops the rest too, back to the last saving of progress. The function that comes with the store saves it if
    that is due: call it between transactions.
    """
    con, copier, saved_at = _connection(paths), Copier(paths), time.monotonic()

    def save_progress() -> None:
        nonlocal saved_at
        # Forgetting and scrubbing happen whole or not at all, so that a kill leaves no copy of what they removed.
        if not is_copy and time.monotonic() - saved_at >= SAVE_SECONDS and not has_remains(con):
            copier.copy()
            con.execute("checkpoint store")
            saved_at = time.monotonic()

    try:
        if not exists(paths.db):
            discard_copy(paths)
            attach(con, _fresh_draft(paths), read_only=False)
            con.execute("detach store")
            _swap_in(paths)
        is_copy = not _attach_in_place(con, paths)
        if is_copy:
            shutil.copyfile(paths.db, _fresh_draft(paths))
            if paths.wal.exists():
                shutil.copyfile(paths.wal, f"{paths.draft}.wal")
            # Keeps other programs from writing what the swap would then discard.
            attach(con, paths.db, read_only=True, name="original")
            attach(con, paths.draft, read_only=False)
        con.execute("use store")
        with nullcontext() if is_copy else _in_place(con, paths, copier):
            migrate(con, paths.db)
            yield con, save_progress
        con.execute("use memory")
        con.execute("checkpoint store")
        con.close()
        if is_copy:
            _swap_in(paths)
        discard_copy(paths)
    except (duckdb.Error, OSError, MemoryError) as error:
        raise explained(error, paths.db) from error
    finally:
        con.close()
        copier.close()
        _fresh_draft(paths)


@contextmanager
def _in_place(con: DuckDBPyConnection, paths: StorePaths, copier: Copier) -> Iterator[None]:
    """Closing keeps what a failed write had committed. If that is half done, readers need the state before it."""
    copier.start(con)
    try:
        yield
    except BaseException:
        with suppress(duckdb.Error):
            with suppress(duckdb.TransactionException):
                con.rollback()
            if is_finished(con) or has_remains(con):
                copier.stop()
                discard_copy(paths)
            else:
                copier.copy()
        raise
    finally:
        copier.stop()


@contextmanager
def sparing_memory(con: DuckDBPyConnection) -> Iterator[None]:
    """While workers need theirs, the writer only copies rows, and can do with a smaller cache."""
    con.execute(f"set memory_limit = '{SPARING_LIMIT}'")
    yield
    con.execute(f"set memory_limit = '{MEMORY_LIMIT}'")


def copy_store(paths: StorePaths, target: Path) -> None:
    """Copy the rows into a new file, for a holder of the lock. Deleted rows leave no bytes in it."""
    with _connection(paths) as con:
        try:
            _wait_to_read(con, paths)
            con.execute("use store")
            format_of(con, paths.db)
            attach(con, target, read_only=False, name="duplicate")
            con.execute("copy from database store to duplicate")
            con.execute("checkpoint duplicate")
        except duckdb.Error as error:
            raise explained(error, paths.db) from error


def rewrite(paths: StorePaths) -> None:
    """Replace the store with a copy of its rows, for a holder of the lock who has closed it."""
    try:
        copy_store(paths, _fresh_draft(paths))
        _swap_in(paths)
    finally:
        _fresh_draft(paths)


def _connection(paths: StorePaths) -> DuckDBPyConnection:
    memory.require(memory.TO_WRITE)
    return in_memory(
        memory_limit=MEMORY_LIMIT,
        temp_directory=str(paths.side / "spill"),
        zstd_min_string_length="64",
    )


def _attach_in_place(con: DuckDBPyConnection, paths: StorePaths) -> bool:
    """False when only readers hold the file."""
    try:
        attach(con, paths.db, read_only=False)
    except Held:
        _wait_to_read(con, paths)
        con.execute("detach store")
        try:
            attach(con, paths.db, read_only=False)
        except Held:
            return False
    return True


def _wait_to_read(con: DuckDBPyConnection, paths: StorePaths) -> None:
    deadline = time.monotonic() + HOLDER_WAIT_SECONDS
    while True:
        try:
            return attach(con, paths.db, read_only=True)
        except Held as error:
            if time.monotonic() > deadline:
                raise Held(f"{error}, for writing. Close it there, or open it with etl.connect()") from error
            time.sleep(0.1)


def _fresh_draft(paths: StorePaths) -> Path:
    for leftover in paths.side.glob(f"{paths.draft.name}*"):
        with suppress(OSError):
            leftover.unlink()
    return paths.draft


def _swap_in(paths: StorePaths) -> None:
    with open(paths.draft, "r+b") as file:
        os.fsync(file.fileno())
    os.replace(paths.draft, paths.successor)
    _finish_swap(paths)


def _finish_swap(paths: StorePaths) -> None:
    """The old log must not meet the new file, so it goes first. After a kill, the successor's name says to go on."""
    shutil.rmtree(paths.side / "spill", ignore_errors=True)
    if paths.successor.exists():
        try:
            paths.wal.unlink(missing_ok=True)
            os.replace(paths.successor, paths.db)
        except OSError as error:
            raise EtlError(f"cannot replace {paths.db}: {error.strerror}. Close it elsewhere and run again") from error
