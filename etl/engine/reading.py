"""Opening the store to read, as this version would derive it unless a run is still at that."""

import logging
import os

from duckdb import DuckDBPyConnection

from etl import memory
from etl.engine.packs import builtin_fingerprint
from etl.store.finished import is_finished
from etl.store.migrations import setting, steps
from etl.store.opening import Busy
from etl.store.paths import PathLike, StorePaths, locate
from etl.store.reading import first_run_is_going, open_store


def connect(db: PathLike | None = None, *, sandboxed: bool = False) -> DuckDBPyConnection:
    """A read-only connection to the last finished state. It never stops a run, and goes on seeing that state.

    A store from an earlier version is upgraded first. `sandboxed` bars SQL from files and from changing settings.
    """
    paths, log = locate(db), logging.getLogger("etl")
    con, format = open_store(paths)
    is_current = format == len(steps()) and setting(con, "builtin") == builtin_fingerprint()
    if not is_current and os.access(paths.db.parent, os.W_OK):
        con.close()
        # Our queries cannot run on an earlier format, so that upgrade is waited for.
        is_current = catch_up(paths, waits=0 < format < len(steps()))
        con, format = open_store(paths)
        if not format:
            con.close()
            raise first_run_is_going(paths)
        if not is_current:
            log.warning("Warning: a run is upgrading the store. Until it ends, answers are the earlier version's")
    elif is_current and not is_finished(con):
        log.warning("Warning: a run was cut off, so answers are incomplete; finish it with: etl run")
    if sandboxed:
        con.execute(f"set temp_directory = ''; set memory_limit = '{memory.share(0.4, 1000 * memory.MB)}'")
        con.execute("set enable_external_access = false; set lock_configuration = true")
    return con


def catch_up(paths: StorePaths, *, waits: bool = False) -> bool:
    """Derive what is out of date. False if another command is writing: that one does it."""
    from etl.engine.updates import updating  # It brings the readers and parsers, which a query does not need.

    try:
        with updating(paths.db, waits=waits):
            return True
    except Busy:
        if waits:
            raise
        return False
