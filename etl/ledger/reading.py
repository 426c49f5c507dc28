"""Opening the store for a report, with the current prices and the commits that the git hook has queued."""

import os
from importlib.metadata import version
from pathlib import Path

import orjson
from duckdb import DuckDBPyConnection

from etl.config import Config, load_config
from etl.engine.reading import connect
from etl.store.paths import PathLike, StorePaths, locate


def current_store(db: PathLike | None) -> DuckDBPyConnection:
    paths = locate(db)
    if not queued(paths):
        con = connect(paths.db)
        if has_version(con, "prices", prices_version(load_config())):
            return con
        con.close()
    # Someone else's store, or a backup, is reported on as it stands.
    if os.access(paths.db, os.W_OK) or not paths.db.exists():
        from etl.engine.updates import updating  # It brings PyArrow, which a reader does not need.

        with updating(paths.db):
            pass
    return connect(paths.db)


def prices_version(config: Config) -> str:
    own = orjson.dumps(config.sections.get("prices"), str).decode()
    return f"{version('genai-prices')} {own}"


def has_version(con: DuckDBPyConnection, source: str, version: str) -> bool:
    found = con.execute("select 1 from archived.ledger_sources where source = ? and version = ?", [source, version])
    return bool(found.fetchall())


def queued(paths: StorePaths) -> list[Path]:
    """The commits that the git hook has recorded since the last run."""
    return sorted((paths.queue / "commits").glob("*.json"))
