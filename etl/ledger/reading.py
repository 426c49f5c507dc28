"""Opening the store for a report, with the current prices and the commits that the git hook has queued."""

import os

from duckdb import DuckDBPyConnection

from etl.config import load_config
from etl.engine.reading import connect
from etl.ledger.pending import has_version, prices_version, queued
from etl.store.paths import PathLike, locate


def current_store(db: PathLike | None) -> DuckDBPyConnection:
    paths = locate(db)
    if not queued(paths):
        con = connect(paths.db)
        if has_version(con, "prices", prices_version(load_config())):
            return con
        con.close()
    # Someone else's store, or a backup, is reported on as it stands.
    if os.access(paths.db, os.W_OK) or not paths.db.exists():
        from etl.engine.updates import updating

        with updating(paths.db):
            pass
    return connect(paths.db)
