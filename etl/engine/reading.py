"""Opening the store to read, once it is as this version would derive it."""

import os

from duckdb import DuckDBPyConnection

from etl.engine.packs import builtin_fingerprint
from etl.store.migrations import setting, steps
from etl.store.paths import PathLike, locate
from etl.store.reading import open_store


def connect(db: PathLike | None = None, *, sandboxed: bool = False) -> DuckDBPyConnection:
    """A read-only connection. It never stops a run, and goes on seeing the store as it was when opened.

    A store from an earlier version is upgraded first. `sandboxed` bars SQL from files and from changing settings.
    """
    paths = locate(db)
    con, format = open_store(paths)
    is_current = format == len(steps()) and setting(con, "builtin") == builtin_fingerprint()
    if not is_current and os.access(paths.db.parent, os.W_OK):
        from etl.engine.updates import updating  # It brings the readers and parsers, which a query does not need.

        con.close()
        with updating(paths.db):
            pass
        con, _ = open_store(paths)
    if sandboxed:
        con.execute("set temp_directory = ''; set memory_limit = '1GB'")
        con.execute("set enable_external_access = false; set lock_configuration = true")
    return con
