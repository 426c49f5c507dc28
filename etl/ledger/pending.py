"""Whether prices or commits wait to enter the store. Every run and report asks, so this imports next to nothing."""

from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

import orjson

from etl.config import Config
from etl.store.paths import StorePaths

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def prices_version(config: Config) -> str:
    own = orjson.dumps(config.sections.get("prices"), str).decode()
    return f"{version('genai-prices')} {own}"


def has_version(con: "DuckDBPyConnection", source: str, version: str) -> bool:
    found = con.execute("select 1 from archived.ledger_sources where source = ? and version = ?", [source, version])
    return bool(found.fetchall())


def queued(paths: StorePaths) -> list[Path]:
    """The commits that the git hook has recorded since the last run."""
    return sorted((paths.queue / "commits").glob("*.json"))
