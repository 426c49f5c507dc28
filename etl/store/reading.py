"""Opening the store to read."""

import os
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from etl.derive.fingerprint import builtin_fingerprint
from etl.errors import EtlError
from etl.store.migrations import format_of, setting, steps
from etl.store.opening import Held, attach, exists, explained, in_memory, literal
from etl.store.paths import PathLike, StorePaths, locate

WRITER_WAIT_SECONDS = 30.0


def connect(db: PathLike | None = None, *, sandboxed: bool = False) -> DuckDBPyConnection:
    """A read-only connection. It never stops a run, and goes on seeing the store as it was when opened.

    A store from an earlier version is upgraded first. `sandboxed` bars SQL from files and from changing settings.
    """
    paths = locate(db)
    con, is_current = _open(paths)
    if not is_current and os.access(paths.db.parent, os.W_OK):
        from etl.pipeline import updating

        con.close()
        with updating(paths.db):
            pass
        con, _ = _open(paths)
    if sandboxed:
        con.execute("set temp_directory = ''; set memory_limit = '1GB'")
        con.execute("set enable_external_access = false; set lock_configuration = true")
    return con


def _open(paths: StorePaths) -> tuple[DuckDBPyConnection, bool]:
    con = in_memory()
    try:
        _attach_when_free(con, paths)
        con.execute("use store")
        with suppress(duckdb.Error):
            con.execute(f"set temp_directory = {literal(paths.side / f'spill-{os.getpid()}')}")
        is_current = format_of(con, paths.db) == len(steps()) and setting(con, "builtin") == builtin_fingerprint()
    except BaseException as error:
        con.close()
        if isinstance(error, duckdb.Error):
            raise explained(error, paths.db, is_opening=True) from error
        raise
    return con, is_current


def _attach_when_free(con: DuckDBPyConnection, paths: StorePaths) -> None:
    deadline = time.monotonic() + WRITER_WAIT_SECONDS
    while True:
        file = paths.successor if os.path.exists(paths.successor) else paths.db
        if file == paths.db and not exists(file):
            raise EtlError(f"there is no store at {paths.db} yet; make one with: etl run")
        try:
            return attach(con, file, read_only=True)
        except Held as error:
            if time.monotonic() > deadline:
                raise Held(f"{error}, which is writing to it; try again when it has ended") from error
            time.sleep(0.05)
        except EtlError:
            if os.path.exists(file):
                raise


def rows(
    con: DuckDBPyConnection, sql: str, params: Sequence[Any] | Mapping[str, Any] | None = None
) -> list[dict[str, Any]]:
    result = con.execute(sql, params)
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]
